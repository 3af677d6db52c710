// What the planner tells the executor about a VibeSpatialJoin. Its children are the outer side and the inner,
// and its scan tuple is their columns in that order.
#pragma once

#include "pg/plan_node/node_predicate.h"

extern "C" {
#include <nodes/extensible.h>
}

namespace vs::pg {

constexpr const char* kNodeName = "VibeSpatialJoin";

// The places in custom_private, each of an Integer.
enum NodeFact {
  kPredicate,
  kOuterArgument,  // 0 or 1: which of the predicate's values is of the outer side
  kIndexTests,     // how many there are
};

// custom_exprs is the index tests, the predicate, and then the conditions that a nested loop would test after
// it. Those that it would test before are the plan's qual.

const CustomScanMethods& node_scan_methods();

// Offers the node to the planner from now on.
void install_node_planning();

}  // namespace vs::pg
