// The best one or two matches take one sweep. Any others are counted in one sweep and written in another, up
// to a bound for each probe. With a k, a sweep before those finds a bound that few more than k rows meet: it
// splits the rows into k / 2 subsets, and takes the worst of their second best.
#include <algorithm>
#include <optional>

#include "kernels/hamming/hamming_sweep.cuh"
#include "kernels/hamming/hamming_tile.cuh"

namespace vs::gpu {
namespace {

// A thread takes one word.
__global__ void scatter_rows(const uint64_t* words, uint64_t count, uint32_t words_each,
                             const uint32_t* positions, uint64_t* rows) {
  const uint64_t i = thread_index();
  if (i < count) rows[size_t{positions[i / words_each]} * words_each + i % words_each] = words[i];
}

// In these a thread takes one probe.
__global__ void raise_bounds(const MatchCode* best, uint64_t count, uint32_t subsets, MatchCode ceiling,
                             MatchCode* bounds) {
  const uint64_t probe = thread_index();
  if (probe >= count) return;
  MatchCode bound = bounds[probe];
  for (uint32_t subset = 0; subset < subsets; ++subset)
    bound = max(bound, best[2 * (probe * subsets + subset) + 1]);
  bounds[probe] = min(bound, ceiling);
}

__global__ void write_best(const MatchCode* best, Slots slots) {
  if (thread_index() >= slots.end_probe - slots.first_probe) return;
  const auto probe = static_cast<uint32_t>(slots.first_probe + thread_index());
  for (uint64_t i = 0; i < slots.count(probe); ++i)
    slots.of(probe)[i] = match_of(probe, best[2 * size_t{probe} + i]);
}

struct DeviceDescriptors {
  DeviceDescriptors(const JoinJob& job, const Stream& stream)
      : on_host(DescriptorOrder::build(job, stream.call())),
        rows(stream, (job.size() + kStepRows) * std::get<Descriptors>(job.b).words_each),
        keys(stream, job.size() + kStepRows) {
    const auto& b = std::get<Descriptors>(job.b);
    set_bytes(stream, rows.data() + b.words.size(), size_t{kStepRows} * b.words_each, 0);
    set_bytes(stream, keys.data() + b.size(), kStepRows, 0);
    stream.copy(keys.data(), order.keys.data(), order.keys.size_bytes());

    constexpr size_t kMostBytes = size_t{64} << 20;
    const uint64_t at_once =
        1 + std::min(kMostBytes, stream.card().memory.available() / 4) / sizeof(uint64_t) / b.words_each;
    for (uint64_t first = 0; first < b.size(); first += at_once) {
      const uint64_t count = std::min(at_once, b.size() - first);
      const DeviceArray<uint64_t> words(stream, b.slice(first, count).words);
      const DeviceArray<uint32_t> positions(stream, order.positions.subspan(first, count));
      stream.launch(scatter_rows, warps_for(words.size()), words.data(), words.size(), b.words_each,
                    positions.data(), rows.data());
      stream.finish(0);
    }
  }

  Index on_host;
  Index::Reader reader{on_host};
  DescriptorOrder order = DescriptorOrder::read(reader);
  DeviceArray<uint64_t> rows;
  DeviceArray<RowKey> keys;
};

class HammingSearcher final : public Searcher {
 public:
  using Side = DeviceDescriptors;

  HammingSearcher(const Side& b, const Stream& stream) : stream_(stream), b_(b) {}

  void count(const Search& search, const ProbeRules& rules, uint64_t* counts) override {
    const auto& a = std::get<Descriptors>(search.a);
    search_ = search;
    count_ = a.size();
    work_ = {b_.rows.data(), b_.keys.data(), words_.emplace(stream_, a.words).data(), a.words_each, rules};
    const HammingSweep sweep(stream_, b_.order, work_, search, {0, count_});
    if (rules.k <= 2) {
      set_bytes(stream_, codes_.emplace(stream_, 2 * count_).data(), 2 * count_, 0xFF);
      sweep.run(KeepBestTwo{codes_->data()}, {}, 0, 1);
      stream_.launch(fill<uint64_t>, warps_for(count_), counts, count_, rules.k);
      return;
    }
    MatchCode* const bounds = codes_.emplace(stream_, count_).data();
    find_bounds(sweep, bounds);
    set_bytes(stream_, counts, count_, 0);
    sweep.run(KeepUpToBound{bounds, counts, {}}, 0, 0);
  }

  Order write(const ProbeRules& rules, const Slots& slots) override {
    const Range range{slots.first_probe, slots.end_probe};
    if (rules.k <= 2) {
      stream_.launch(write_best, warps_for(range.size()), codes_->data(), slots);
      return Order::kByRank;
    }
    const DeviceArray<uint64_t> written(stream_, count_);
    set_bytes(stream_, written.data() + range.begin, range.size(), 0);
    const auto share = [&](uint64_t probe) {
      return static_cast<double>(probe) / static_cast<double>(count_);
    };
    HammingSweep(stream_, b_.order, work_, search_, range)
        .run(KeepUpToBound{codes_->data(), written.data(), slots}, share(range.begin), share(range.end));
    return Order::kAny;
  }

 private:
  void find_bounds(const HammingSweep& sweep, MatchCode* bounds) const {
    const auto farthest =
        static_cast<uint32_t>(std::min<double>(work_.rules.max_distance, kMaxDescriptorBits));
    const MatchCode ceiling = code_of(farthest, kMaxJoinRows);
    const auto subsets = static_cast<uint32_t>((work_.rules.k + 1) / 2);
    // A subset without rows bounds nothing.
    if (uint64_t{subsets} * kStepRows > sweep.most_rows())
      return stream_.launch(fill<MatchCode>, warps_for(count_), bounds, count_, ceiling);

    constexpr size_t kMostBytes = size_t{16} << 20;
    const size_t room = std::min(kMostBytes, stream_.card().memory.available() / 4);
    const auto at_once =
        static_cast<uint32_t>(std::clamp<size_t>(room / (2 * sizeof(MatchCode)) / count_, 1, subsets));
    const DeviceArray<MatchCode> best(stream_, 2 * count_ * at_once);
    set_bytes(stream_, bounds, count_, 0);
    for (uint32_t first = 0; first < subsets; first += at_once) {
      const uint32_t taken = std::min(at_once, subsets - first);
      set_bytes(stream_, best.data(), best.size(), 0xFF);
      sweep.run(KeepBestTwo{best.data()}, {subsets, first, taken}, 0, 0);
      stream_.launch(raise_bounds, warps_for(count_), best.data(), count_, taken, ceiling, bounds);
    }
  }

  const Stream& stream_;
  const Side& b_;
  Search search_;
  uint64_t count_ = 0;
  HammingWork work_{};
  std::optional<DeviceArray<uint64_t>> words_;
  std::optional<DeviceArray<MatchCode>> codes_;  // each probe's best two, or else its bound
};

}  // namespace

std::unique_ptr<DeviceIndex> make_index(const Descriptors& /*b*/, const JoinJob& job, const Stream& stream) {
  return std::make_unique<IndexFor<HammingSearcher>>(job, stream);
}

}  // namespace vs::gpu
