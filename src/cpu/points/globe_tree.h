#pragma once

#include <cstdint>
#include <span>

#include "core/points/globe.h"
#include "core/result_set.h"
#include "cpu/points/point_index.h"

namespace vs {

// Searches by true distances on the globe, for the questions that chords alone cannot answer. Threads may
// share one.
class GlobeTree {
 public:
  // The job's values are the positions of the sites. `rows_by_tie_rank` is empty if the job has no tie ranks.
  GlobeTree(const Globe& globe, const Sites& sites, std::span<const uint32_t> rows_by_tie_rank,
            const JoinJob& job, const Call& call);

  // Completes the results of one probe.
  void find(const Site& probe, ResultSet& results, InterruptCheck& interrupts) const;

 private:
  class Traversal;

  const Globe& globe_;
  const Sites& sites_;
  std::span<const uint32_t> rows_by_tie_rank_;
  Index index_;
  PointTree tree_ = point_tree_in(index_);
};

}  // namespace vs
