// The mean or a quantile of the samples' distances to the other curve. A warp takes a tile of 32 samples, one
// in each lane. The lanes first sift 32 segments against the tile's box, and then each measures its sample to
// those that are left.
#include <algorithm>
#include <array>
#include <vector>

#include "core/buffer.h"
#include "core/curves/sample_reduction.h"
#include "kernels/curves/long_pairs.cuh"
#include "kernels/curves/targets.cuh"

namespace vs::gpu {
namespace {

// From the samples of a to b, or with `backward` from those of b to a.
template <SpaceKind kSpace>
class Direction {
 public:
  VS_DEVICE Direction(const Chunk& chunk, PairIndex pair, bool backward)
      : samples_(chunk.curve<double, kSpace>(backward ? chunk.b : chunk.a, backward ? pair.b : pair.a, pair)),
        target_(target_of(chunk, backward ? chunk.a : chunk.b, backward ? pair.a : pair.b, pair)),
        vertices_only_(chunk.metric.vertices_only) {}

  [[nodiscard]] VS_DEVICE int samples() const { return samples_.count; }
  [[nodiscard]] VS_DEVICE int segments() const { return target_.count; }

  // Lowers `nearest` to the squared distance from sample `tile + lane()`, or from the last, to the segments
  // from `begin` to `end`.
  [[nodiscard]] VS_DEVICE double measure(int tile, int begin, int end, double nearest) const {
    const Point<double, kSpace> p = samples_[min(tile + lane(), samples_.count - 1)];
    Box<double, kSpace> box{};
    VS_UNROLL for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) {
      box.low[axis] = fold_lanes(p[axis], [](double a, double b) { return lesser(a, b); });
      box.high[axis] = fold_lanes(p[axis], [](double a, double b) { return greater(a, b); });
    }
    // The search begins near the tile and goes round, so that most segments meet a tight bound.
    const int seed = segment_near(0.5 * (box.low + box.high), begin, end);
    nearest = lesser(nearest, distance_to(p, seed));
    const int blocks = (end - begin + kWarp - 1) / kWarp;
    for (int step = 0, block = (seed - begin) / kWarp; step < blocks; ++step, ++block) {
      const int first = begin + (block < blocks ? block : block - blocks) * kWarp;
      const Segment<double, kSpace> own = segment(min(first + lane(), end - 1));
      const Box<double, kSpace> around{lesser(own.from, own.to), greater(own.from, own.to)};
      const double gap = squared_gap(
          box,
          kSpace == kSphere ? widened(around, bulge<kSpace>(squared_distance(own.from, own.to))) : around);
      const int reach = greatest_lane(leading_bits(nearest));
      unsigned open = lanes_where(first + lane() < end && leading_bits(gap) <= reach);
      for (; open != 0; open &= open - 1)
        nearest = lesser(nearest, distance_to(p, first + lowest_lane(open)));
    }
    return nearest;
  }

 private:
  using Target = SegmentTarget<double, kSpace>;

  static VS_DEVICE Target target_of(const Chunk& chunk, const DeviceCurves& side, uint32_t curve,
                                    PairIndex pair) {
    return Target::of(chunk.curve<double, kSpace>(side, curve, pair), side, curve);
  }

  [[nodiscard]] VS_DEVICE Segment<double, kSpace> segment(int i) const {
    return vertices_only_ ? Segment<double, kSpace>{target_.samples[i], target_.samples[i]} : target_[i];
  }

  [[nodiscard]] VS_DEVICE double distance_to(Point<double, kSpace> p, int i) const {
    return vertices_only_ ? squared_distance(p, target_.samples[i]) : squared_distance(p, target_[i]);
  }

  [[nodiscard]] VS_DEVICE int segment_near(Point<double, kSpace> p, int begin, int end) const {
    double least = kInfinity<double>;
    int where = begin;
    for (int i = begin + lane(); i < end; i += kWarp) {
      const double distance = squared_distance(p, segment(i).from);
      where = distance < least ? i : where;
      least = lesser(distance, least);
    }
    return from_lane(where, lane_of_least(least));
  }

  const Samples<double, kSpace> samples_;
  const Target target_;
  const bool vertices_only_;
};

VS_DEVICE double score_of_sample(double squared, const Metric& metric) {
  return metric.is_mean() ? metric.space.distance(squared) : squared;
}

// As reduce_samples(), by a warp. The scores have room up to the next power of two. A quantile sorts them by
// the bitonic network of Batcher, "Sorting networks and their applications" (1968).
VS_DEVICE double reduce_in_warp(double* scores, int count, const Metric& metric) {
  int size = 1;
  while (size < count) size *= 2;
  for (int i = count + lane(); i < size; i += kWarp) scores[i] = metric.is_mean() ? 0 : kInfinity<double>;
  __syncwarp();
  if (metric.is_mean()) {
    for (int half = size / 2; half > 0; half /= 2) {
      for (int i = lane(); i < half; i += kWarp) scores[i] += scores[i + half];
      __syncwarp();
    }
    return scores[0] / count;
  }
  for (int sorted = 2; sorted <= size; sorted *= 2) {
    for (int apart = sorted / 2; apart > 0; apart /= 2) {
      for (int k = lane(); k < size / 2; k += kWarp) {
        const int i = 2 * k - (k & (apart - 1));
        const double first = scores[i];
        const double second = scores[i + apart];
        const bool rises = (i & sorted) == 0;
        scores[rises ? i : i + apart] = lesser(first, second);
        scores[rises ? i + apart : i] = greater(first, second);
      }
      __syncwarp();
    }
  }
  return scores[metric.rank_among(count) - 1];
}

// A warp takes one short pair, and keeps its samples' scores in shared memory. Long pairs get 0.
template <SpaceKind kSpace>
__global__ void __launch_bounds__(kThreadsInBlock) score_short_pairs(const __grid_constant__ Chunk chunk) {
  __shared__ std::array<std::array<double, kShortRows>, kWarpsInBlock> all_scores;
  if (warp_index() >= chunk.size) return;
  double* const scores = all_scores[threadIdx.x / kWarp].data();
  const PairIndex pair = chunk.pair(warp_index());
  const int n = chunk.a.headers[pair.a].samples;
  const int m = chunk.b.headers[pair.b].samples;
  const int directions = n == 0 || m == 0 || !is_short(n, m, chunk.metric) ? 0
                         : chunk.metric.directed                           ? 1
                                                                           : 2;
  double result = 0;
#pragma unroll 1
  for (int backward = 0; backward < directions; ++backward) {
    const Direction<kSpace> direction(chunk, pair, backward != 0);
    for (int tile = 0; tile < direction.samples(); tile += kWarp) {
      const double squared = direction.measure(tile, 0, direction.segments(), kInfinity<double>);
      if (tile + lane() < direction.samples()) scores[tile + lane()] = score_of_sample(squared, chunk.metric);
    }
    const double own = reduce_in_warp(scores, direction.samples(), chunk.metric);
    result = backward != 0 ? reduce_directions(result, own, chunk.metric) : own;
    __syncwarp();
  }
  if (lane() == 0) chunk.results[warp_index()] = result;
}

// A long pair in one direction.
struct LongSearch {
  uint64_t first_warp;
  uint64_t first_score;
  uint32_t pair;
  int samples;
  bool backward;
};

struct LongSearches {
  const LongSearch* tasks;
  uint32_t count;
  int stretch;  // the most segments for one warp
  double* scores;
};

// A warp takes one tile of a long pair against one stretch of the segments, and starts from what the other
// stretches have found so far.
template <SpaceKind kSpace>
__global__ void __launch_bounds__(kThreadsInBlock)
    measure_tiles(const __grid_constant__ Chunk chunk, LongSearches searches, uint64_t first_warp,
                  uint64_t end_warp) {
  const uint64_t warp = first_warp + warp_index();
  if (warp >= end_warp) return;
  const LongSearch task = task_of(warp, searches.tasks, searches.count);
  const Direction<kSpace> direction(chunk, chunk.pair(task.pair), task.backward);
  const uint64_t tiles = (task.samples + kWarp - 1) / kWarp;
  const auto tile = static_cast<int>((warp - task.first_warp) % tiles) * kWarp;
  const auto begin = static_cast<int>((warp - task.first_warp) / tiles) * searches.stretch;
  if (begin >= direction.segments()) return;
  double* const score = searches.scores + task.first_score + min(tile + lane(), task.samples - 1);
  atomic_lower(score, direction.measure(tile, begin, min(begin + searches.stretch, direction.segments()),
                                        __ldcg(score)));
}

// In each of these a thread takes one element.
__global__ void to_scores(double* squares, uint64_t count, const __grid_constant__ Metric metric) {
  if (thread_index() < count) squares[thread_index()] = score_of_sample(squares[thread_index()], metric);
}

struct PairScore {
  uint32_t pair;
  double score;
};

__global__ void store_results(const PairScore* scores, uint64_t count, double* results) {
  if (thread_index() < count) results[scores[thread_index()].pair] = scores[thread_index()].score;
}

// Measures the samples of as many long pairs at once as fit. The host reduces them, which takes linear time
// and can be cancelled at any length.
class LongPairs {
 public:
  using Kernel = void (*)(Chunk, LongSearches, uint64_t, uint64_t);

  LongPairs(const ChunkWork& work, Kernel kernel) : work_(work), kernel_(kernel) {}

  void add(uint32_t pair, int n, int m) {
    if (scores_ + n + m > room_) flush();
    add_direction(pair, false, n, m);
    if (!metric().directed) add_direction(pair, true, m, n);
  }

  void flush() {
    if (tasks_.empty()) return;
    Buffer<double> scores(stream_.call().memory, scores_);
    measure(scores);
    SubMonitor reducing(stream_.call(), share_done(1), share_done(1));
    InterruptCheck interrupts(reducing);
    std::vector<PairScore> results;
    for (const LongSearch& task : tasks_) {
      const double own =
          reduce_samples(std::span(&scores[task.first_score], task.samples), metric(), interrupts);
      if (task.backward) {
        results.back().score = reduce_directions(results.back().score, own, metric());
      } else {
        results.push_back({task.pair, own});
      }
    }
    const DeviceArray<PairScore> uploaded(stream_, results);
    stream_.launch(store_results, warps_for(results.size()), uploaded.data(), results.size(),
                   work_.chunk.results);
    tasks_.clear();
    warps_ = scores_ = 0;
  }

 private:
  static constexpr uint64_t kMostScores = 1 << 22;

  [[nodiscard]] const Metric& metric() const { return work_.chunk.metric; }

  // Of the measure() call, given that of the present tasks.
  [[nodiscard]] double share_done(double share) const {
    const double pairs = tasks_.front().pair + share * (tasks_.back().pair + 1 - tasks_.front().pair);
    return work_.share_before + work_.share * pairs / work_.chunk.size;
  }

  // A target has at most as many segments as samples.
  void add_direction(uint32_t pair, bool backward, int samples, int targets) {
    tasks_.push_back({warps_, scores_, pair, samples, backward});
    warps_ += warps_for(samples) * ((targets + stretch_ - 1) / stretch_);
    scores_ += samples;
  }

  void measure(std::span<double> on_host) const {
    const DeviceArray<LongSearch> tasks(stream_, tasks_);
    const DeviceArray<double> scores(stream_, scores_);
    stream_.launch(fill<double>, warps_for(scores_), scores.data(), scores_, kInfinity<double>);
    const LongSearches searches{tasks.data(), static_cast<uint32_t>(tasks.size()), stretch_, scores.data()};
    const uint64_t warps_in_launch = 1 + stream_.card().cells_in_launch / kWarp / stretch_;
    for (uint64_t first = 0; first < warps_; first += warps_in_launch) {
      stream_.finish(share_done(static_cast<double>(first) / static_cast<double>(warps_)));
      const uint64_t end = std::min(warps_, first + warps_in_launch);
      stream_.launch(kernel_, end - first, work_.chunk, searches, first, end);
    }
    stream_.launch(to_scores, warps_for(scores_), scores.data(), scores_, metric());
    stream_.copy(on_host.data(), scores.data(), on_host.size_bytes());
  }

  const ChunkWork& work_;
  const Kernel kernel_;
  const Stream& stream_ = work_.stream;
  // So long that the warps which fill the card take one launch, even where nothing prunes.
  const int stretch_ = static_cast<int>(std::clamp<uint64_t>(
      stream_.card().cells_in_launch / kWarp / stream_.card().warps_to_fill, kShortRows, 1 << 15));
  const uint64_t room_ =
      std::min(kMostScores, std::min(stream_.card().memory.available(), stream_.call().memory.available()) /
                                4 / sizeof(double));
  std::vector<LongSearch> tasks_;
  uint64_t warps_ = 0;
  uint64_t scores_ = 0;
};

}  // namespace

void launch_nearest_distances(const ChunkWork& work) {
  with_space(work.chunk.metric.space.kind(), [&](auto space) {
    work.stream.launch(score_short_pairs<space>, work.chunk.size, work.chunk);
    LongPairs pairs(work, measure_tiles<space>);
    for_each_long_pair(work, [&](uint32_t pair, int n, int m) { pairs.add(pair, n, m); });
    pairs.flush();
  });
}

}  // namespace vs::gpu
