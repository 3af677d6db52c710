// A thread takes one pair, and gives up after so much work, since a launch cannot be cancelled. The pairs
// that are left get a second round with far more. The host takes those few that would keep one thread busy
// for longer still, and on the sphere the geodesics between the nearest points.
#include <algorithm>
#include <limits>

#include "core/buffer.h"
#include "core/parallel.h"
#include "core/shapes/one_lane_searches.h"
#include "kernels/listed_pairs.cuh"
#include "kernels/shapes/shape_pairs.cuh"

namespace vs::gpu {
namespace {

template <SpaceKind kSpace>
struct Round {
  ShapeSet<kSpace> a;
  ShapeSet<kSpace> b;
  DistanceScale<kSpace> scale;
  Match* pairs;
  NearestPoints<kSpace>* nearest;  // for each pair, on the sphere
  const uint32_t* chosen;          // null for all
  int work;
  uint32_t* left;  // their number, and then the pairs
};

template <SpaceKind kSpace, class Counter>
VS_INLINE NearestPoints<kSpace> nearest_points_of(const Match& pair, const ShapeSet<kSpace>& a,
                                                  const ShapeSet<kSpace>& b, DistanceScale<kSpace> scale,
                                                  Counter& counter) {
  const ShapeView<kSpace> first(a, pair.a);
  return one_lane::nearest_points(first, one_lane::footprint_of(first, counter), {b, pair.b},
                                  scale.cutoff_for(pair.distance), counter);
}

template <SpaceKind kSpace>
__global__ void __launch_bounds__(kThreadsInBlock, kLeastBlocks)
    test_pairs(const __grid_constant__ Round<kSpace> round, Range range) {
  const uint64_t task = range.begin + thread_index();
  if (task >= range.end) return;
  const uint32_t i = round.chosen != nullptr ? round.chosen[task] : static_cast<uint32_t>(task);
  Match& pair = round.pairs[i];
  if (pair.distance == kSkipped) {
    pair.distance = kInfinity<double>;
    if constexpr (kSpace == kSphere) round.nearest[i].squared = kSkipped;
    return;
  }
  if (ShapeView<kSpace>(round.a, pair.a).part_count() == 0 ||
      ShapeView<kSpace>(round.b, pair.b).part_count() == 0) {
    pair.distance = std::numeric_limits<double>::quiet_NaN();
    if constexpr (kSpace == kSphere) round.nearest[i].squared = kSkipped;
    return;
  }
  LimitedCounter counter{round.work};
  const NearestPoints<kSpace> nearest = nearest_points_of(pair, round.a, round.b, round.scale, counter);
  if (counter.ran_out()) {
    round.left[1 + atomicAdd(round.left, 1U)] = i;
  } else if constexpr (kSpace == kSphere) {
    round.nearest[i] = nearest;
  } else {
    pair.distance = distance_of(nearest);
  }
}

// Returns the number of pairs that are left.
template <SpaceKind kSpace>
uint32_t run_round(const Stream& stream, const Round<kSpace>& round, uint64_t count, double share_done) {
  set_bytes(stream, round.left, 1, 0);
  const uint64_t at_once = 1 + work_in_launch(stream.card()) / round.work;
  for (uint64_t first = 0; first < count; first += at_once) {
    const Range range{first, std::min(count, first + at_once)};
    stream.launch(test_pairs<kSpace>, warps_for(range.size()), round, range);
    stream.finish(share_done);
  }
  uint32_t left = 0;
  stream.copy(&left, round.left, sizeof left);
  return left;
}

template <class T>
Buffer<T> fetched(const Stream& stream, const T* values, size_t count) {
  Buffer<T> copy(stream.call().memory, count);
  stream.copy(copy.data(), values, count * sizeof(T));
  return copy;
}

template <SpaceKind kSpace>
void measure_some(const Stream& stream, const ShapeDistance& measure, const MirroredShapes<kSpace>& a,
                  const MirroredShapes<kSpace>& b, std::span<Match> pairs, double share_done) {
  constexpr int kFirstWork = 1 << 11;
  constexpr int kSecondWork = 1 << 16;
  const DeviceArray<NearestPoints<kSpace>> links(stream, kSpace == kSphere ? pairs.size() : 0);
  const DeviceArray<uint32_t> first_left(stream, 1 + pairs.size());
  Round<kSpace> round{a.on_card, b.on_card,  measure.scale<kSpace>(), pairs.data(), links.data(),
                      nullptr,   kFirstWork, first_left.data()};
  uint32_t left = run_round(stream, round, pairs.size(), share_done);
  const DeviceArray<uint32_t> second_left(stream, 1 + left);
  round.chosen = first_left.data() + 1;
  round.work = kSecondWork;
  round.left = second_left.data();
  if (left > 0) left = run_round(stream, round, left, share_done);
  if (left == 0 && kSpace == kPlane) return;

  const SubMonitor aside(stream.call(), share_done, share_done);
  Buffer<Match> results = fetched(stream, pairs.data(), pairs.size());
  Buffer<NearestPoints<kSpace>> nearest = fetched(stream, links.data(), links.size());
  const Buffer<uint32_t> long_ones = fetched(stream, second_left.data() + 1, left);
  parallel_for(aside.call, left, 1, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
    InterruptCounter counter{interrupts};
    const uint32_t i = long_ones[range.begin];
    const NearestPoints<kSpace> found =
        nearest_points_of(results[i], a.on_host.set, b.on_host.set, round.scale, counter);
    if constexpr (kSpace == kSphere) {
      nearest[i] = found;
    } else {
      results[i].distance = distance_of(found);
    }
  });
  parallel_for(aside.call, nearest.size(), 128, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
    for (uint64_t i = range.begin; i < range.end; ++i) {
      if (nearest[i].squared == kSkipped) continue;
      results[i].distance = measure.of<kSpace>(a.on_host.geometries, results[i].a, b.on_host.geometries,
                                               results[i].b, interrupts, [&] { return nearest[i]; });
    }
  });
  stream.copy(pairs.data(), results.data(), pairs.size_bytes());
}

template <SpaceKind kSpace>
class ShapeRun final : public ListedPairsRun {
 public:
  ShapeRun(const Card& card, const CurveJob& job, const Call& call)
      : ListedPairsRun(card, job, call), measure_(job.metric.space), a_(stream_, job.a), b_(stream_, job.b) {}

 private:
  void measure_listed(std::span<Match> pairs, double share_done) override {
    measure_pairs(stream_, measure_, a_.view(), b_.view(), pairs, share_done);
  }

  ShapeDistance measure_;
  DeviceShapes<kSpace> a_;
  DeviceShapes<kSpace> b_;
};

}  // namespace

template <SpaceKind kSpace>
void measure_pairs(const Stream& stream, const ShapeDistance& measure, const MirroredShapes<kSpace>& a,
                   const MirroredShapes<kSpace>& b, std::span<Match> pairs, double share_done) {
  const uint64_t at_once = pairs_at_once(stream);
  for (uint64_t first = 0; first < pairs.size(); first += at_once) {
    measure_some(stream, measure, a, b, pairs.subspan(first, std::min(at_once, pairs.size() - first)),
                 share_done);
  }
}

template void measure_pairs(const Stream&, const ShapeDistance&, const MirroredShapes<kPlane>&,
                            const MirroredShapes<kPlane>&, std::span<Match>, double);
template void measure_pairs(const Stream&, const ShapeDistance&, const MirroredShapes<kSphere>&,
                            const MirroredShapes<kSphere>&, std::span<Match>, double);

std::unique_ptr<CurveRun> open_shape_run(const Card& card, const CurveJob& job, const Call& call) {
  return with_surface(job.metric.space, [&](auto space) -> std::unique_ptr<CurveRun> {
    return std::make_unique<ShapeRun<space>>(card, job, call);
  });
}

}  // namespace vs::gpu
