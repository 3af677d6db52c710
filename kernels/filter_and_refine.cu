#include <algorithm>

#include "kernels/filter_and_refine.cuh"
#include "kernels/library.cuh"

namespace vs::gpu {
namespace {

// In each of these a thread takes one element.
__global__ void invert_tie_ranks(const uint32_t* tie_ranks, uint64_t count, uint32_t* rows) {
  const auto row = static_cast<uint32_t>(thread_index());
  if (row < count) rows[tie_ranks != nullptr ? tie_ranks[row] : row] = row;
}

__global__ void begin_limits(Match* limits, uint64_t count, ProbeRules rules) {
  const auto probe = static_cast<uint32_t>(thread_index());
  if (probe < count) limits[probe] = {probe, kAnyTieRank, rules.limit(probe)};
}

__global__ void clear_seeds(KeepSeeds seeds, uint64_t count) {
  if (thread_index() >= count) return;
  const auto probe = static_cast<uint32_t>(seeds.first_probe + thread_index() / seeds.heap_size);
  seeds.heaps[thread_index()] = {probe, kAnyTieRank, kNoMatch};
}

// The seeds are measured and sorted. The k-th that may be ranked becomes its probe's limit.
__global__ void tighten_limits(const Match* seeds, uint64_t count, ProbeRules rules, Match* limits) {
  const uint64_t i = thread_index();
  if (i >= count || i + 1 < rules.k) return;
  const Match seed = seeds[i];
  const auto is_ranked = [&](const Match& other) {
    return other.a == seed.a && !(rules.exclude_coincident && other.distance == 0);
  };
  const uint64_t first = i + 1 - rules.k;
  if (!is_ranked(seeds[first]) || (first > 0 && is_ranked(seeds[first - 1]))) return;
  if (seed.distance <= rules.limit(seed.a)) limits[seed.a] = {seed.a, seed.b + 1, seed.distance};
}

}  // namespace

RowsByTieRank::RowsByTieRank(const JoinJob& job, const Stream& stream) : DeviceArray(stream, job.size()) {
  const DeviceArray<uint32_t> tie_ranks(stream, job.tie_ranks);
  stream.launch(invert_tie_ranks, warps_for(job.size()), tie_ranks.data(), job.size(), data());
}

void FilterAndRefine::count(const Search& search, const ProbeRules& rules, uint64_t* counts) {
  const auto& a = std::get<Geometries>(search.a);
  set_probes(a, rules);
  Match* const limits = limits_.emplace(stream_, a.size()).data();
  stream_.launch(begin_limits, warps_for(a.size()), limits, a.size(), rules);
  limit_by_seeds(rules);
  set_bytes(stream_, counts, a.size(), 0);
  visit({0, a.size()}, CountCandidates{limits, counts}, 0);
  stream_.call().report.used_gpu = true;
}

Searcher::Order FilterAndRefine::write(const ProbeRules& /*rules*/, const Slots& slots) {
  const Range range{slots.first_probe, slots.end_probe};
  const double share_done = static_cast<double>(range.begin) / static_cast<double>(limits_->size());
  const DeviceArray<uint64_t> written(stream_, range.size());
  set_bytes(stream_, written.data(), written.size(), 0);
  visit(range, WriteCandidates{limits_->data(), written.data(), slots}, share_done);
  measure({slots.matches, slots.size}, limits_->data(), share_done);
  return Order::kAny;
}

// A bound ranks rows only roughly, so there are more seeds than k. With so many that they are a good part
// of side b, they would save nothing.
void FilterAndRefine::limit_by_seeds(const ProbeRules& rules) {
  constexpr uint64_t kSpareSeeds = 8;
  constexpr uint64_t kMostSeeds = 1 << 23;
  const uint64_t heap_size = 2 * rules.k + kSpareSeeds;
  if (2 * heap_size > rows_.size()) return;
  const uint64_t room = std::min(kMostSeeds, stream_.card().memory.available() / 8 / sizeof(Match));
  const uint64_t at_once = std::max<uint64_t>(room / heap_size, 1);
  for (uint64_t first = 0; first < limits_->size(); first += at_once) {
    const Range range{first, std::min(first + at_once, limits_->size())};
    const DeviceArray<Match> heaps(stream_, range.size() * heap_size);
    const KeepSeeds keep{limits_->data(), heaps.data(), heap_size, static_cast<uint32_t>(first)};
    stream_.launch(clear_seeds, warps_for(heaps.size()), keep, heaps.size());
    visit(range, keep, 0);
    const std::span<Match> seeds(heaps.data(), remove_infinite(stream_, {heaps.data(), heaps.size()}));
    if (seeds.empty()) continue;
    measure(seeds, limits_->data(), 0);
    sort_matches(stream_, seeds);
    stream_.launch(tighten_limits, warps_for(seeds.size()), seeds.data(), seeds.size(), rules,
                   limits_->data());
  }
}

}  // namespace vs::gpu
