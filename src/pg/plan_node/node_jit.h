// PostGIS declares its functions so dear that they alone would have a query compiled by JIT. That takes
// longer than an engine's whole work, and does not make them faster. So a query with one of our nodes is
// compiled only if the rest of it is dear enough. This is server code, for when a node begins.
#pragma once

#include <utility>

#include "pg/server.h"

extern "C" {
#include <jit/jit.h>
#include <nodes/execnodes.h>
}

namespace vs::pg {

// `own` is the part of the plan's cost that the node stands for.
void spare_compiling(EState& query, Cost own);

// The same for all the query's searches for the nearest rows, however often it runs them.
void spare_compiling_for_nearest(EState& query);

// Runs `prepare` in the query's memory, and compiles none of the expressions that it makes.
template <class Prepare>
void without_compiling(EState& query, Prepare prepare) {
  const int jit_flags = std::exchange(query.es_jit_flags, PGJIT_NONE);
  MemoryContext outer = MemoryContextSwitchTo(query.es_query_cxt);
  prepare();
  MemoryContextSwitchTo(outer);
  query.es_jit_flags = jit_flags;
}

// ExecInitNode() for a plan that may never run.
PlanState* begin_uncompiled(Plan* plan, EState& query, int flags);

}  // namespace vs::pg
