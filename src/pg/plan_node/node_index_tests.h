#pragma once

#include "pg/plan_node/node_cost.h"

namespace vs::pg {

// The box tests that index scans for the predicate would make, as expressions of its arguments. They keep a
// bad row from the pairs that are far from it, so the node makes them too before it calls the predicate.
// Server code, which may ereport().
List* index_tests(const NodeCandidate& candidate);

}  // namespace vs::pg
