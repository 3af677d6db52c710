// What the node costs, and whether it beats the usual plans.
#pragma once

#include "pg/plan_node/node_predicate.h"

extern "C" {
#include <nodes/pathnodes.h>
}

namespace vs::pg {

// A join whose conditions include a predicate that the node can run.
struct NodeCandidate {
  PlannerInfo* root;
  RelOptInfo* join;
  RelOptInfo* outer;
  RelOptInfo* inner;
  RestrictInfo* condition;
  List* others;  // the other RestrictInfos
  Predicate predicate;
  int outer_argument;
  double selectivity;  // of the predicate alone
};

// Sets the path's costs from those of its two children, for one process that has `threads` threads.
void cost_node(const NodeCandidate& candidate, const Path& outer, const Path& inner, int threads, Path& path);

// PostGIS declares ST_DWithin hundreds of times dearer than it is on points, so by the planner's figures the
// node would win every time. This sets it against a nested loop, with or without an index, at the real price.
bool beats_nested_loops(const NodeCandidate& candidate, const Path& node);

}  // namespace vs::pg
