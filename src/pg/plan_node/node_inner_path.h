#pragma once

#include <optional>

#include "pg/server.h"

extern "C" {
#include <nodes/pathnodes.h>
}

namespace vs::pg {

// Where the node gets all of the inner side, with the rows that the usual join sees.
struct WholeInner {
  Path* second_path;  // null if the usual join's own child can be read again
  List* left_out;     // the side's own conditions that the second path does not test
  Path* share_path;   // the same rows, shared out among a parallel plan's processes; may be null
};

// The rest is server code, which may ereport().

// Whether a table's condition may fail, or take any time, on rows that an index scan never comes to. Those of
// row security must be tested first, whatever they are.
bool is_risky(const PlannerInfo& root, const RestrictInfo& condition);

// A copy of the table, for a path with other conditions and columns than its own.
RelOptInfo* with_conditions(PlannerInfo* root, const RelOptInfo& table, List* conditions,
                            PathTarget* columns);

// Nothing if there is no way.
std::optional<WholeInner> find_whole_inner(PlannerInfo* root, const JoinPath& usual);

}  // namespace vs::pg
