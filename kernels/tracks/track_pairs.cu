// A thread sweeps one slice of a pair: a range of the longer track's chains, against all of the other. Few
// pairs are cut into many slices.
#include <limits>

#include "core/tracks/time_sweep.h"
#include "core/work_counter.h"
#include "kernels/listed_pairs.cuh"
#include "kernels/tracks/track_pairs.cuh"

namespace vs::gpu {
namespace {

struct Sweeps {
  TrackPairs task;
  Match* pairs;  // with the least squared distances so far
  uint64_t count;
  uint32_t slices;  // of each pair
  int work;
  TimeSweep* states;
};

VS_DEVICE TimeSweep first_state(const TrackPairs& task, const Match& pair, uint64_t slice, uint64_t slices) {
  TimeSweep sweep{task.a.chains_of(pair.a),
                  task.b.chains_of(task.rows != nullptr ? task.rows[pair.b] : pair.b)};
  Range& longer = sweep.of_a.size() >= sweep.of_b.size() ? sweep.of_a : sweep.of_b;
  longer = {longer.begin + longer.size() * slice / slices,
            longer.begin + longer.size() * (slice + 1) / slices};
  return sweep;
}

__global__ void __launch_bounds__(kThreadsInBlock)
    sweep_slices(const __grid_constant__ Sweeps sweeps, bool is_first, int* unfinished) {
  if (thread_index() >= sweeps.count) return;
  const TrackPairs& task = sweeps.task;
  Match& pair = sweeps.pairs[thread_index() / sweeps.slices];
  TimeSweep sweep = is_first ? first_state(task, pair, thread_index() % sweeps.slices, sweeps.slices)
                             : sweeps.states[thread_index()];
  if (!sweep.is_done()) {
    const double limit =
        task.limits != nullptr ? task.space.squared_limit(task.limits[pair.a].distance) : kInfinity<double>;
    // Other slices lower it meanwhile. Whichever value is read, it only saves work.
    const double known = *static_cast<volatile double*>(&pair.distance);
    LimitedCounter counter{sweeps.work};
    atomic_lower(&pair.distance, sweep.least_squared(task.a, task.b, lesser(known, limit), counter));
  }
  sweeps.states[thread_index()] = sweep;
  if (!sweep.is_done()) *unfinished = 1;
}

// In each of these a thread takes one pair.
__global__ void clear_distances(Match* pairs, uint64_t count) {
  if (thread_index() < count) pairs[thread_index()].distance = kInfinity<double>;
}

__global__ void squares_to_distances(Match* pairs, uint64_t count, Space space, double if_apart) {
  if (thread_index() >= count) return;
  double& distance = pairs[thread_index()].distance;
  distance = distance < kInfinity<double> ? space.distance(distance) : if_apart;
}

class TrackRun final : public ListedPairsRun {
 public:
  TrackRun(const Card& card, const CurveJob& job, const Call& call)
      : ListedPairsRun(card, job, call),
        space_(job.metric.space),
        a_(stream_, job.a, space_),
        b_(stream_, job.b, space_) {}

 private:
  void measure_listed(std::span<Match> pairs, double share_done) override {
    const TrackPairs task{a_.on_card, b_.on_card, space_,
                          nullptr,    nullptr,    std::numeric_limits<double>::quiet_NaN()};
    measure_track_pairs(stream_, task, pairs, share_done);
  }

  const Space space_;
  const DeviceTracks a_;
  const DeviceTracks b_;
};

}  // namespace

void measure_track_pairs(const Stream& stream, const TrackPairs& task, std::span<Match> pairs,
                         double share_done) {
  constexpr uint64_t kMostSlices = 1 << 10;
  const uint64_t most = PausingThreads::most_at_once(stream.card(), sizeof(TimeSweep));
  const uint64_t threads_to_fill = std::min<uint64_t>(most, uint64_t{stream.card().warps_to_fill} * kWarp);
  stream.launch(clear_distances, warps_for(pairs.size()), pairs.data(), pairs.size());
  for (uint64_t first = 0; first < pairs.size(); first += most) {
    const uint64_t count = std::min(most, pairs.size() - first);
    const auto slices = static_cast<uint32_t>(std::clamp<uint64_t>(threads_to_fill / count, 1, kMostSlices));
    const DeviceArray<TimeSweep> states(stream, count * slices);
    const Sweeps sweeps{task,
                        pairs.data() + first,
                        states.size(),
                        slices,
                        PausingThreads::work_for_each(stream.card(), states.size()),
                        states.data()};
    launch_until_finished(stream, share_done, [&](bool is_first, int* unfinished) {
      stream.launch(sweep_slices, warps_for(sweeps.count), sweeps, is_first, unfinished);
    });
  }
  stream.launch(squares_to_distances, warps_for(pairs.size()), pairs.data(), pairs.size(), task.space,
                task.if_apart);
}

std::unique_ptr<CurveRun> open_track_run(const Card& card, const CurveJob& job, const Call& call) {
  return std::make_unique<TrackRun>(card, job, call);
}

}  // namespace vs::gpu
