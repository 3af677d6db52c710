// Where a join only feeds counts, and the groups depend on at most one of its sides, one row can stand for
// all the pairs of a row of that side. The node then gets a last column with their number, and the counts
// become its sums. That is done to the finished plan, so the planner still chooses the one that it would
// have.
#pragma once

namespace vs::pg {

void install_counting();

// Only the plans that have a node are searched.
void note_planned_node();

}  // namespace vs::pg
