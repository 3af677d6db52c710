#include <algorithm>
#include <optional>

#include "core/buffer.h"
#include "kernels/join_search.cuh"
#include "kernels/library.cuh"

namespace vs::gpu {
namespace {

// A thread takes one slot.
__global__ void drop_by_distance(Slots slots, JoinRules rules) {
  if (thread_index() >= slots.size) return;
  double& distance = slots.matches[thread_index()].distance;
  if (distance > rules.max_distance || (rules.exclude_coincident && distance == 0)) distance = kNoMatch;
}

__global__ void drop_beyond_k(Slots slots, uint64_t k) {
  if (thread_index() >= slots.size) return;
  Match* const match = slots.matches + thread_index();
  if (static_cast<uint64_t>(match - slots.of(match->a)) >= k) match->distance = kNoMatch;
}

class GpuJoinRun final : public JoinRun {
 public:
  GpuJoinRun(const Card& card, const JoinJob& job, const Call& call, const MakeSearch& make)
      : stream_(card, call),
        search_(make(stream_)),
        b_rows_(size_of(job.b)),
        rules_{job.rules, 0, nullptr, nullptr} {}

  void probe(const Probes& probes) override {
    const uint64_t count = size_of(probes.a);
    rules_.k = std::min(probes.k, b_rows_);
    rules_.groups = groups_.emplace(stream_, probes.groups).data();
    rules_.excluded = excluded_.emplace(stream_, probes.excluded).data();
    uint64_t* const starts = device_starts_.emplace(stream_, count + 1).data();
    if (count > 0) search_->count(probes, rules_, starts);
    check(cudaMemsetAsync(starts + count, 0, sizeof *starts, stream_.handle()));
    exclusive_sum(stream_, {starts, count + 1});
    starts_.resize(count + 1);
    stream_.copy(starts_.data(), starts, starts_.size() * sizeof(uint64_t));
    next_probe_ = 0;
    matches_.reset();
    fetched_ = found_ = 0;
  }

  std::span<const Match> next() override {
    constexpr uint64_t kPiece = 1 << 20;
    while (fetched_ == found_) {
      if (starts_[next_probe_] == starts_.back()) return {};
      stream_.finish(static_cast<double>(next_probe_) / static_cast<double>(starts_.size() - 1));
      find_matches();
    }
    piece_.resize(std::min(kPiece, found_ - fetched_));
    stream_.copy(piece_.data(), matches_->data() + fetched_, piece_.size() * sizeof(Match));
    fetched_ += piece_.size();
    return piece_;
  }

 private:
  // For the probes whose slots fit, and at least one.
  void find_matches() {
    constexpr uint64_t kMostSlots = 1 << 23;
    matches_.reset();
    const uint64_t most = std::min(kMostSlots, stream_.card().memory.available() / 8 / sizeof(Match));
    const uint64_t first_slot = starts_[next_probe_];
    const uint64_t* const end =
        std::upper_bound(&starts_[next_probe_ + 1], starts_.end(), first_slot + most) - 1;
    const auto end_probe = std::max(next_probe_ + 1, static_cast<uint32_t>(end - starts_.data()));
    const uint64_t size = starts_[end_probe] - first_slot;
    const Slots slots{device_starts_->data(), matches_.emplace(stream_, size).data(), next_probe_, end_probe,
                      size};
    next_probe_ = end_probe;
    fetched_ = found_ = 0;
    if (size == 0) return;

    const JoinSearch::Order order = search_->write(rules_, slots);
    stream_.launch(drop_by_distance, warps_for(size), slots, rules_.join);
    if (order == JoinSearch::Order::kAny) sort_matches(stream_, {slots.matches, size});
    if (rules_.k < b_rows_) stream_.launch(drop_beyond_k, warps_for(size), slots, rules_.k);
    found_ = remove_infinite(stream_, {slots.matches, size});
  }

  Stream stream_;
  const std::unique_ptr<JoinSearch> search_;
  const uint64_t b_rows_;
  ProbeRules rules_;
  std::optional<DeviceArray<uint32_t>> groups_;
  std::optional<DeviceArray<uint32_t>> excluded_;
  std::optional<DeviceArray<uint64_t>> device_starts_;
  std::optional<DeviceArray<Match>> matches_;
  Buffer<uint64_t> starts_{stream_.call().memory};
  Buffer<Match> piece_{stream_.call().memory};
  uint32_t next_probe_ = 0;
  uint64_t found_ = 0;
  uint64_t fetched_ = 0;
};

}  // namespace

std::unique_ptr<JoinRun> run_join_search(const Card& card, const JoinJob& job, const Call& call,
                                         const MakeSearch& make) {
  return std::make_unique<GpuJoinRun>(card, job, call, make);
}

}  // namespace vs::gpu
