#pragma once

#include "core/clusters/row_forest.h"
#include "core/clusters/self_join.h"

namespace vs {

// DBSCAN of flat points without an engine. It unites the core rows, and links each border row to its core
// row. Returns false, and leaves the links undefined, if the points are not in the Euclidean plane or need
// more than a few distances each.
bool link_on_grid(SelfJoin& join, double eps, uint32_t min_points, RowForest& forest);

}  // namespace vs
