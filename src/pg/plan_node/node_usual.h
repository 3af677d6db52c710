// What the state of the usual join tells about the work that is to come.
#pragma once

#include <optional>

#include "pg/plan_node/node_state.h"

namespace vs::pg {

double estimate_inner_rows(const NodeState& node);

// A hash join that has spilled to disk only files most of its outer rows, and joins them after the last.
bool has_spilled(const NodeState& node);

// The least that a hash or merge join takes for an outer row, by how often the keys repeat in a sample of the
// inner side. It reads a few outer rows into the queue.
Seconds estimate_row_time(NodeState& node, RowQueue& queue);

// Whether it is a nested loop that goes through all inner rows for each outer row, whatever that is like.
bool loops_over_all_inner(const NodeState& node);

// The least that such a loop takes for an outer row, by the inner rows that are known to exist. 0 for any
// other usual join.
Seconds least_row_time(const NodeState& node);

// The part of the outer table's pages that its scan has handed out to the processes of a parallel plan. It is
// 0 in another plan, and nothing for another kind of outer side.
std::optional<double> part_handed_out(const NodeState& node);

// Makes some thousands of the inner rows known. Call only between two outer rows.
void count_first_inner_rows(NodeState& node);

}  // namespace vs::pg
