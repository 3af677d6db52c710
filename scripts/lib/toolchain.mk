# Reads PGXS and settles the compiler. What is missing stops make with one line that names it.

ifeq ($(shell command -v $(PG_CONFIG)),)
$(error $(PG_CONFIG) is missing: install PostgreSQL's development package, or set PG_CONFIG)
endif

PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifeq ($(and $(PGXS),$(wildcard $(shell $(PG_CONFIG) --includedir-server 2>/dev/null)/postgres.h)),)
$(error PostgreSQL's server headers are missing: install postgresql-server-dev-N, where N is the server's version)
endif

SERVER_RELEASE := $(word 2,$(shell $(PG_CONFIG) --version))
ifeq ($(shell printf '15\n$(SERVER_RELEASE)\n' | sort -V | head -n 1),$(SERVER_RELEASE))
$(error PostgreSQL 15 or later is needed, and $(PG_CONFIG) is of $(SERVER_RELEASE): set PG_CONFIG)
endif

include $(PGXS)

# A server that was built elsewhere, as conda-forge's are, names a compiler that is not here.
CXX := $(if $(shell command -v $(firstword $(CXX))),$(CXX),g++)

ifneq ($(filter-out clean distclean uninstall dist,$(or $(MAKECMDGOALS),all)),)
FOUND := $(shell $(CXX) -std=c++20 -E -P -x c++ scripts/lib/toolchain.probe 2>/dev/null)
$(if $(filter compiler,$(FOUND)),,$(error a C++20 compiler is missing: install g++ 12 or later, or set CXX))
$(if $(filter highway,$(FOUND)),,$(error Highway is missing: install libhwy-dev))
$(if $(filter proj,$(FOUND)),,$(error PROJ is missing: install libproj-dev))
endif
