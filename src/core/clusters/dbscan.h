// The clusters of Ester et al., "A density-based algorithm for discovering clusters in large spatial
// databases with noise" (1996), in linear memory.
#pragma once

#include <cstdint>
#include <span>

#include "core/clusters/self_join.h"

namespace vs {

constexpr int32_t kNoise = -1;

// For points in the plane a grid may take the place of the engine. Longitudes and latitudes need kNever.
enum class UseGrid : uint8_t { kNever, kWhereItPays };

// A core row has `min_points` rows within `eps`, itself included. A border row joins its nearest core row,
// the earliest on a tie. Clusters count from 0 in the order of their first core rows.
void find_dbscan_clusters(SelfJoin& join, double eps, uint32_t min_points, UseGrid use_grid,
                          std::span<int32_t> clusters);

}  // namespace vs
