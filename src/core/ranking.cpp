#include "core/ranking.h"

namespace vs {
namespace {

constexpr auto kByRank = [](const Match& first, const Match& second) {
  return first.distance != second.distance ? first.distance < second.distance : first.b < second.b;
};

}  // namespace

void Ranking::keep(const Match& match) {
  if (kept_.size() < k_) {
    kept_.push_back(match);
    if (kept_.size() < k_) return;
    std::make_heap(kept_.begin(), kept_.end(), kByRank);
  } else {
    std::pop_heap(kept_.begin(), kept_.end(), kByRank);
    kept_.back() = match;
    std::push_heap(kept_.begin(), kept_.end(), kByRank);
  }
  last_ = kept_[0];
}

void Ranking::finish(Buffer<Match>& out, Pulse& pulse) {
  constexpr size_t kSortedBetweenPolls = 1 << 14;
  if (kept_.size() <= kSortedBetweenPolls) {
    std::sort(kept_.begin(), kept_.end(), kByRank);
  } else {
    std::sort(kept_.begin(), kept_.end(), [&](const Match& first, const Match& second) {
      pulse.spend(4);
      return kByRank(first, second);
    });
  }
  pulse.spend(16 + 32 * kept_.size());
  const size_t before = out.size();
  out.resize(before + kept_.size());
  std::copy(kept_.begin(), kept_.end(), out.begin() + before);
}

}  // namespace vs
