#include "core/result_set.h"

#include <utility>

namespace vs {
namespace {

constexpr size_t kSortedBetweenPolls = 1 << 14;

constexpr auto kByRank = [](const Match& first, const Match& second) {
  return first.distance != second.distance ? first.distance < second.distance : first.b < second.b;
};

// Up to this k the matches are kept in order, which is quicker than a heap.
constexpr uint64_t kFewMatches = 32;

// Overwrites the last match.
void insert_in_order(Buffer<Match>& matches, Match match) {
  Match* hole = &matches.back();
  for (; hole != matches.begin() && kByRank(match, hole[-1]); --hole) *hole = hole[-1];
  *hole = match;
}

}  // namespace

void ResultSet::keep(Match match) {
  if (total_) return add_weight(weights_ != nullptr ? weights_[match.b] : 1);
  if (k_ <= kFewMatches) {
    if (kept_.size() < k_) kept_.resize(kept_.size() + 1);
    insert_in_order(kept_, match);
    if (kept_.size() == k_) last_ = kept_.back();
    return;
  }
  if (kept_.size() < k_) {
    kept_.push_back(match);
    // Making a large heap at once would take too long between two polls.
    const bool is_large = k_ > kSortedBetweenPolls && k_ != kAllMatches;
    if (is_large) std::push_heap(kept_.begin(), kept_.end(), kByRank);
    if (kept_.size() < k_) return;
    if (!is_large) std::make_heap(kept_.begin(), kept_.end(), kByRank);
  } else {
    std::pop_heap(kept_.begin(), kept_.end(), kByRank);
    kept_.back() = match;
    std::push_heap(kept_.begin(), kept_.end(), kByRank);
  }
  last_ = kept_[0];
}

void ResultSet::finish(Buffer<Match>& out, InterruptCheck& interrupts) {
  if (total_) return out.push_back(Match::of_total(last_.a, *total_, std::exchange(is_sure_, false)));
  if (kept_.size() > kSortedBetweenPolls) {
    std::sort(kept_.begin(), kept_.end(), [&](const Match& first, const Match& second) {
      interrupts.spend(4);
      return kByRank(first, second);
    });
  } else if (k_ > kFewMatches) {
    std::sort(kept_.begin(), kept_.end(), kByRank);
  }
  interrupts.spend(16);
  const size_t before = out.size();
  out.resize(before + kept_.size());
  for (size_t done = 0; done < kept_.size(); done += kSortedBetweenPolls) {
    const size_t count = std::min(kept_.size() - done, kSortedBetweenPolls);
    std::copy_n(&kept_[done], count, &out[before + done]);
    interrupts.spend(32 * count);
  }
}

}  // namespace vs
