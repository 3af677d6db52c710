#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/buffer.h"
#include "core/call.h"
#include "core/join.h"

namespace vs {

// Reduces the matches of one probe as its search asks: to the best k, or to a total. One object serves probe
// after probe.
class ResultSet {
 public:
  explicit ResultSet(Budget& budget) : kept_(budget) {}

  void begin(const JoinJob& job, const Search& search, uint32_t probe) {
    filter_ = ProbeRules::of(job, search).filter(probe);
    k_ = search.k;
    exclude_coincident_ = search.exclude_coincident;
    total_ = search.wants_totals() ? std::optional<int64_t>(0) : std::nullopt;
    weights_ = data_or_null(job.weights);
    last_ = {probe, kAnyTieRank, search.limit(probe)};
    kept_.clear();
  }

  // The caller applies the filter before it measures; offer() does not.
  [[nodiscard]] const ProbeFilter& filter() const { return filter_; }
  [[nodiscard]] bool excludes_coincident() const { return exclude_coincident_; }
  [[nodiscard]] bool wants_total() const { return total_.has_value(); }

  // No farther match can be kept. One just as far can, if its tie rank is before last_tie_rank().
  [[nodiscard]] double reach() const { return last_.distance; }
  [[nodiscard]] uint32_t last_tie_rank() const { return last_.b; }

  // Each row may be offered only once.
  void offer(double distance, uint32_t tie_rank) {
    const Match match{last_.a, tie_rank, distance};
    if (comes_before(match, last_) && !(exclude_coincident_ && distance == 0)) keep(match);
  }

  // Takes the place of offer() for a searcher that adds up the weights itself.
  void add_weight(int64_t weight) { total_ = total_.value_or(0) + weight; }
  // Says that no match in the total is farther than the search's sure_distance.
  void set_sure(bool is_sure) { is_sure_ = is_sure; }

  [[nodiscard]] size_t size() const { return kept_.size(); }

  // Appends the matches in order of rank, or the total.
  void finish(Buffer<Match>& out, InterruptCheck& interrupts);

 private:
  void keep(Match match);

  Buffer<Match> kept_;  // in order for a small k; else, once there are k, a heap with the last on top
  ProbeFilter filter_;
  uint64_t k_ = kAllMatches;
  bool exclude_coincident_ = false;
  bool is_sure_ = false;
  std::optional<int64_t> total_;
  const int64_t* weights_ = nullptr;
  Match last_{};
};

}  // namespace vs
