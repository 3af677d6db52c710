#include "client/estimates.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/protocol/wire.h"
#include "core/shared_side.h"

namespace vs {
namespace {

constexpr Seconds kRoundTrips{400e-6};
constexpr Seconds kStartAndJoin{70e-6};  // of one thread
constexpr uint64_t kShortCurve = 512;    // the kernels prune longer ones little or not at all

Seconds times(uint64_t count, Seconds each) { return static_cast<double>(count) * each; }

// Work that threads share evenly, unless it is over before parallel_for() brings them in.
Seconds shared_time(Seconds work, int threads) {
  constexpr Seconds kDoneAlone{130e-6};
  return work < kDoneAlone ? work : work / threads + (threads - 1) * kStartAndJoin;
}

// Building waits for fresh memory and has serial steps, so threads help it less.
Seconds building_time(Seconds work, int threads) { return work / std::sqrt(threads); }

Seconds indexing_time(const Points& points, int threads) {
  constexpr Seconds kPoint{200e-9};
  return building_time(times(points.size(), kPoint), threads);
}

Seconds tiling_time(const Descriptors& descriptors, int threads) {
  constexpr Seconds kWord{8e-9};
  return building_time(times(descriptors.words.size(), kWord), threads);
}

Seconds segment_tree_time(const Geometries& curves, const Metric& metric, int threads) {
  constexpr Seconds kSample{30e-9};
  if (metric.is_coupling()) return {};
  return building_time(times(curves.total_samples(), kSample), threads);
}

// The points of multipoints are sorted in space, and then searched for one by one.
Seconds loose_parts_work(const Geometries& curves, const Metric& metric) {
  constexpr Seconds kPartAtOneLevel{40e-9};
  const uint64_t parts = curves.geometry_starts.back() - curves.geometry_starts.front();
  if (metric.is_coupling() || parts <= curves.size()) return {};
  return times((parts - curves.size()) * std::bit_width(parts / curves.size()), kPartAtOneLevel);
}

// The trees of shapes are built on the host for either engine.
Seconds shape_trees_time(const Geometries& shapes, int threads) {
  constexpr Seconds kVertex{3e-9};
  return building_time(
      times(shapes.total_samples() - std::min(shapes.total_samples(), shapes.size()), kVertex), threads);
}

Seconds shape_index_time(const Geometries& shapes, int threads) {
  constexpr Seconds kRow{100e-9};
  return shape_trees_time(shapes, threads) + building_time(times(shapes.size(), kRow), threads);
}

// Tracks are estimated as shapes are: the host builds their index, and a thread of the card takes one pair.
bool is_like_shapes(const Metric& metric) {
  return metric.is_between_nearest_points() || metric.is_in_time();
}

const Geometries* shapes_of(const JoinJob& job) {
  const auto* const b = std::get_if<Geometries>(&job.b);
  return b != nullptr && is_like_shapes(std::get<Metric>(job.measure)) ? b : nullptr;
}

// Geodesics take most of the time of a pair that needs one.
double geodesics_share(const Metric& metric, double max_distance) {
  return metric.is_between_nearest_points() && metric.space.kind() == kSphere && max_distance > 0 ? 0.8 : 0;
}

// The time for bytes to pass through the arena and over the bus.
Seconds transfer_time(uint64_t bytes) {
  constexpr Seconds kByte{0.25e-9};
  return kRoundTrips + times(bytes, kByte);
}

Seconds sending_time(const Request& request) { return transfer_time(encode<Request>(request).arena_end); }

// A coupling grid cannot be crossed faster than one row or column after another.
Seconds crossing_time(const Geometries& a, const Geometries& b, const Metric& metric) {
  constexpr Seconds kRow{300e-9};
  return metric.is_coupling() ? times(a.longest() + b.longest(), kRow) : Seconds{};
}

// A few long pairs leave most of the card idle, and a search for the farthest sample then takes as long as
// one pass through each.
Seconds searching_time(const CurveJob& job) {
  constexpr Seconds kSample{125e-9};
  const bool searches = !job.metric.is_coupling();
  return searches ? times(job.a.longest() + job.b.longest(), kSample) : Seconds{};
}

}  // namespace

// Searches wait for memory as much as for arithmetic, so even a card with slow doubles is worth a good many
// cores.
Seconds GpuEstimate::time_on(const Device& card, Seconds cpu_time, int threads) const {
  constexpr double kRateOfACore = 0.1e12;
  constexpr double kLeastCores = 16;
  if (operations) return fixed + Seconds(*operations / card.binary64_rate);
  return fixed + share_on_host * cpu_time +
         cpu_time * threads / (kLeastCores + card.binary64_rate / kRateOfACore);
}

Seconds trial_time(int threads) {
  constexpr Seconds kAlone{0.3e-3};
  return kAlone + (threads - 1) * kStartAndJoin;
}

// The search for the farthest sample lets a long curve cost no more than one of a hundred samples or so. A
// coupling has to pass every sample.
Seconds least_cpu_time(const CurveJob& job, uint64_t results, int threads) {
  constexpr Seconds kPair{20e-9};
  constexpr Seconds kSample{1.5e-9};
  if (is_like_shapes(job.metric)) return shared_time(times(results, kPair), threads);
  const auto samples = [&](const Geometries& side) {
    const uint64_t mean = side.total_samples() / std::max<uint64_t>(side.size(), 1);
    return !job.metric.is_coupling() ? std::min<uint64_t>(mean, 128) : mean;
  };
  const Seconds work = times(results, kPair + times(samples(job.a) + samples(job.b), kSample)) +
                       loose_parts_work(job.a, job.metric) + loose_parts_work(job.b, job.metric);
  const Seconds measuring = shared_time(work, static_cast<int>(std::clamp<uint64_t>(results, 1, threads)));
  if (!job.is_matrix() || std::min(job.a.size(), job.b.size()) == 1) return measuring;
  return measuring + segment_tree_time(job.a, job.metric, threads) +
         segment_tree_time(job.b, job.metric, threads);
}

// CLUE indexes the points, and then sorts them by rank.
Seconds least_cpu_time(const ClueJob& job, uint64_t /*results*/, int threads) {
  return 2 * indexing_time(job.points, threads);
}

GpuEstimate gpu_estimate(const CurveJob& job, uint64_t results) {
  if (is_like_shapes(job.metric)) {
    // A pair is one thread's work, so a few leave the card idle.
    constexpr uint64_t kFewPairs = 1 << 12;
    return {.fixed = sending_time(Open{job}) + transfer_time(results * sizeof(Match)) +
                     shape_trees_time(job.a, 1) + shape_trees_time(job.b, 1),
            .share_on_host = results < kFewPairs ? 1 : geodesics_share(job.metric, kInfinity<double>)};
  }
  const Seconds fixed = sending_time(Open{job}) + transfer_time(results * sizeof(double)) +
                        crossing_time(job.a, job.b, job.metric);
  const double cells_in_pair = job.cell_count() / static_cast<double>(job.pair_count());
  if (cells_in_pair <= kShortCurve * kShortCurve) return {fixed};
  return {fixed + searching_time(job), static_cast<double>(results) * cells_in_pair * kCostOfCell};
}

GpuEstimate gpu_estimate(const ClueJob& job, uint64_t results) {
  constexpr Seconds kWaitsBetweenSteps{1e-3};
  return {sending_time(Open{job}) + transfer_time(results * sizeof(ClueResult)) + kWaitsBetweenSteps};
}

// The service builds the same tree of curves. It counts here since a join that moves later builds it twice.
Seconds cpu_opening_time(const JoinJob& job, int threads) {
  constexpr Seconds kCurveInTree{1.5e-6};
  if (const auto* const points = std::get_if<Points>(&job.b)) return indexing_time(*points, threads);
  if (const auto* const descriptors = std::get_if<Descriptors>(&job.b))
    return tiling_time(*descriptors, threads);
  if (const Geometries* const shapes = shapes_of(job)) return shape_index_time(*shapes, threads);
  const auto& curves = std::get<Geometries>(job.b);
  return times(curves.size(), kCurveInTree) +
         segment_tree_time(curves, std::get<Metric>(job.measure), threads);
}

Seconds gpu_opening_time(const JoinJob& job) {
  // The service pins the arenas of the processes one after another.
  constexpr Seconds kForEachProcess{6e-3};
  const int others = job.shared != nullptr ? job.shared->processes() - 1 : 0;
  const Geometries* const shapes = shapes_of(job);
  return sending_time(Open{job}) + others * kForEachProcess +
         (shapes != nullptr ? shape_index_time(*shapes, 1) : Seconds{});
}

// Only descriptors are compared all against all. Totals may take whole nodes, and then cost next to nothing.
Seconds least_cpu_time(const JoinJob& job, const Search& search, int threads) {
  constexpr Seconds kSearch{200e-9};
  constexpr Seconds kWord{0.06e-9};
  const auto* const b = std::get_if<Descriptors>(&job.b);
  const uint64_t words = b != nullptr && job.grouping != Grouping::kWithin ? b->words.size() : 0;
  return shared_time(
      times(size_of(search.a), times(search.wants_totals() ? 0 : 1, kSearch) + times(words, kWord)), threads);
}

GpuEstimate gpu_estimate(const JoinJob& job, const Search& search) {
  constexpr Seconds kTilesOfLongPairs{3e-3};
  const Seconds sending =
      sending_time(BeginSearch::of(search)) +
      (search.wants_totals() ? transfer_time(size_of(search.a) * sizeof(Match)) - kRoundTrips : Seconds{});
  const auto* const a = std::get_if<Geometries>(&search.a);
  if (a == nullptr) return {sending};
  if (shapes_of(job) != nullptr) {
    constexpr Seconds kWaitsBetweenSteps{1e-3};
    return {.fixed = sending + shape_trees_time(*a, 1) + kWaitsBetweenSteps,
            .share_on_host = geodesics_share(std::get<Metric>(job.measure), search.max_distance)};
  }
  const auto& b = std::get<Geometries>(job.b);
  const bool has_long_pairs = std::max(a->longest(), b.longest()) > kShortCurve;
  return {sending + crossing_time(*a, b, std::get<Metric>(job.measure)) +
          (has_long_pairs ? kTilesOfLongPairs : Seconds{})};
}

}  // namespace vs
