// CLUE for values that have no index of points: shapes, curves and tracks.
#pragma once

#include <cstdint>
#include <span>

#include "core/clue/clue_job.h"
#include "core/clusters/self_join.h"

namespace vs {

// The coordinates of each row, which break ties between equal densities.
struct TieCoordinates {
  std::span<const double> values;
  std::span<const uint64_t> starts;  // and the end of the last

  [[nodiscard]] std::span<const double> of(uint32_t row) const {
    return values.subspan(starts[row], starts[row + 1] - starts[row]);
  }
};

// The weights are as in a ClueJob.
void find_clue_clusters(SelfJoin& join, const ClueRules& rules, std::span<const double> weights,
                        const TieCoordinates& coordinates, std::span<ClueResult> results);

}  // namespace vs
