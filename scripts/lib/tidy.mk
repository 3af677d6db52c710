# Runs clang-tidy with the Makefile's own flags; read it after the Makefile. `tidy/FILE` checks one file.

TIDY_SOURCES := $(shell find examples src kernels test -name '*.cpp' -o -name '*.cu')

# clang-tidy cannot parse recent CUDA headers, so kernels are checked as plain C++ against the emulation.
# Highway's targets all share one text, so one of them is enough.
TIDY_FLAGS = -x c++ $(filter-out -MD -MP,$(VS_FLAGS)) $(VERSION_FLAGS) $(EMULATION_FLAGS) -DHWY_COMPILE_ONLY_STATIC \
  -fno-caret-diagnostics
tidy/examples/% tidy/src/pg/% tidy/test/server/%: TIDY_FLAGS += $(SERVER_FLAGS)

tidy: $(addprefix tidy/,$(TIDY_SOURCES))

tidy/%: FORCE
	clang-tidy --quiet $* -- $(TIDY_FLAGS)

.PHONY: tidy
