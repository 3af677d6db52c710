#include <algorithm>
#include <optional>

#include "core/buffer.h"
#include "kernels/curves/curve_search.cuh"
#include "kernels/library.cuh"
#include "kernels/shapes/shape_search.cuh"
#include "kernels/tracks/track_search.cuh"

namespace vs::gpu {
namespace {

// A thread takes one slot.
__global__ void drop_by_distance(Slots slots, ProbeRules rules) {
  if (thread_index() >= slots.size) return;
  Match& match = slots.matches[thread_index()];
  if (match.distance > rules.limit(match.a) || (rules.exclude_coincident && match.distance == 0))
    match.distance = kNoMatch;
}

__global__ void drop_beyond_k(Slots slots, uint64_t k) {
  if (thread_index() >= slots.size) return;
  Match* const match = slots.matches + thread_index();
  if (static_cast<uint64_t>(match - slots.of(match->a)) >= k) match->distance = kNoMatch;
}

// A thread takes one match.
__global__ void add_weights(const Match* matches, uint64_t count, const int64_t* weights, uint64_t* totals) {
  if (thread_index() >= count) return;
  const Match match = matches[thread_index()];
  atomicAdd(reinterpret_cast<unsigned long long*>(totals + match.a),
            static_cast<unsigned long long>(weights != nullptr ? weights[match.b] : 1));
}

// A thread takes one probe, and does as Match::of_total().
__global__ void list_totals(const uint64_t* totals, uint64_t count, Match* matches) {
  const auto probe = static_cast<uint32_t>(thread_index());
  if (probe < count) matches[probe] = {probe, 0, __longlong_as_double(static_cast<long long>(totals[probe]))};
}

std::unique_ptr<DeviceIndex> index_of(const JoinJob& job, const Stream& stream) {
  return std::visit([&](const auto& b) { return make_index(b, job, stream); }, job.b);
}

class GpuJoinRun final : public JoinRun {
 public:
  // Without an index it builds its own.
  GpuJoinRun(const Card& card, const JoinJob& job, const DeviceIndex* index, const Call& call)
      : stream_(card, call),
        own_index_(index == nullptr ? index_of(job, stream_) : nullptr),
        searcher_((index != nullptr ? *index : *own_index_).make_searcher(stream_)),
        job_(job) {}

  void search(const Search& search) override {
    rules_ = ProbeRules::of(job_, search);
    rules_.k = std::min(search.k, job_.size());
    rules_.groups = groups_.emplace(stream_, search.groups).data();
    rules_.excluded = excluded_.emplace(stream_, search.excluded).data();
    rules_.own_limits = own_limits_.emplace(stream_, search.own_limits).data();
    matches_.reset();
    starts_.clear();
    next_probe_ = 0;
    fetched_ = found_ = 0;
    if (size_of(search.a) == 0) return;
    if (search.wants_totals()) return find_totals(search);
    count_slots(search);
  }

  std::span<const Match> next() override {
    constexpr uint64_t kPiece = 1 << 20;
    while (fetched_ == found_) {
      if (!has_slots_left()) return {};
      find_matches();
    }
    piece_.resize(std::min(kPiece, found_ - fetched_));
    stream_.copy(piece_.data(), matches_->data() + fetched_, piece_.size() * sizeof(Match));
    fetched_ += piece_.size();
    return piece_;
  }

 private:
  void count_slots(const Search& search) {
    const uint64_t count = size_of(search.a);
    uint64_t* const starts = device_starts_.emplace(stream_, count + 1).data();
    searcher_->count(search, rules_, starts);
    set_bytes(stream_, starts + count, 1, 0);
    exclusive_sum(stream_, {starts, count + 1});
    starts_.resize(count + 1);
    stream_.copy(starts_.data(), starts, starts_.size() * sizeof(uint64_t));
  }

  [[nodiscard]] bool has_slots_left() const {
    return !starts_.empty() && starts_[next_probe_] != starts_.back();
  }

  // The matches are added up on the card, and only the totals are fetched.
  void find_totals(const Search& search) {
    const DeviceArray<uint64_t> totals(stream_, size_of(search.a));
    if (!searcher_->find_totals(search, rules_, totals.data())) {
      const DeviceArray<int64_t> weights(stream_, job_.weights);
      set_bytes(stream_, totals.data(), totals.size(), 0);
      for (count_slots(search); has_slots_left();) {
        find_matches();
        stream_.launch(add_weights, warps_for(found_), matches_->data(), found_, weights.data(),
                       totals.data());
      }
    }
    found_ = totals.size();
    stream_.launch(list_totals, warps_for(found_), totals.data(), found_,
                   matches_.emplace(stream_, found_).data());
  }

  // Finds the matches of as many probes as fit, and of at least one.
  void find_matches() {
    constexpr uint64_t kMostSlots = 1 << 23;
    stream_.finish(static_cast<double>(next_probe_) / static_cast<double>(starts_.size() - 1));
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

    const Searcher::Order order = searcher_->write(rules_, slots);
    stream_.launch(drop_by_distance, warps_for(size), slots, rules_);
    if (order == Searcher::Order::kAny) sort_matches(stream_, {slots.matches, size});
    if (rules_.k < job_.size()) stream_.launch(drop_beyond_k, warps_for(size), slots, rules_.k);
    found_ = remove_infinite(stream_, {slots.matches, size});
  }

  Stream stream_;
  const std::unique_ptr<DeviceIndex> own_index_;
  const std::unique_ptr<Searcher> searcher_;
  const JoinJob job_;
  ProbeRules rules_{};
  std::optional<DeviceArray<uint32_t>> groups_;
  std::optional<DeviceArray<uint32_t>> excluded_;
  std::optional<DeviceArray<double>> own_limits_;
  std::optional<DeviceArray<uint64_t>> device_starts_;
  std::optional<DeviceArray<Match>> matches_;
  Buffer<uint64_t> starts_{stream_.call().memory};
  Buffer<Match> piece_{stream_.call().memory};
  uint32_t next_probe_ = 0;
  uint64_t found_ = 0;
  uint64_t fetched_ = 0;
};

// Its stream only builds and frees it. Other streams may read it once that has finished.
class GpuJoinIndex final : public JoinIndex {
 public:
  GpuJoinIndex(const Card& card, const JoinJob& job, const Call& call)
      : job_(job), stream_(card, call), index_(index_of(job_, stream_)) {
    stream_.finish(0);
  }

  [[nodiscard]] std::unique_ptr<JoinRun> open(const Call& call) const override {
    return std::make_unique<GpuJoinRun>(stream_.card(), job_, index_.get(), call);
  }

 private:
  const JoinJob job_;
  const Stream stream_;
  const std::unique_ptr<DeviceIndex> index_;
};

}  // namespace

std::unique_ptr<DeviceIndex> make_index(const Geometries& /*b*/, const JoinJob& job, const Stream& stream) {
  const auto& metric = std::get<Metric>(job.measure);
  if (metric.is_between_nearest_points()) return make_shape_index(job, stream);
  return metric.is_in_time() ? make_track_index(job, stream) : make_curve_index(job, stream);
}

std::unique_ptr<JoinIndex> build_join_index(const Card& card, const JoinJob& job, const Call& call) {
  return std::make_unique<GpuJoinIndex>(card, job, call);
}

std::unique_ptr<JoinRun> open_join_run(const Card& card, const JoinJob& job, const Call& call) {
  return std::make_unique<GpuJoinRun>(card, job, nullptr, call);
}

}  // namespace vs::gpu
