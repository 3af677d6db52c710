// CLUE clustering on a card. In every step and search a thread takes one point, and the points of a warp lie
// next to each other in the tree. Only the job and its results cross the bus.
#include "core/clue/clue_run.h"
#include "kernels/clue/clue.cuh"
#include "kernels/library.cuh"
#include "kernels/points/point_index.cuh"
#include "kernels/points/point_lanes.cuh"

namespace vs::gpu {
namespace one_lane {

VS_INLINE double load_tie_ranks(const uint32_t* tie_rank) { return *tie_rank; }
VS_INLINE double only_lanes(double value, unsigned lanes) { return lanes != 0 ? value : 0; }

// The exponent is an integer from -1022 to 1023.
VS_INLINE double power_of_two(double exponent) {
  const uint64_t bits = BinaryParts::bits_of(exponent + (0x1p52 + 1023)) << BinaryParts::kFractionBits;
  double power = 0;
  memcpy(&power, &bits, sizeof power);
  return power;
}

#include "core/clue/clue_search-inl.h"

}  // namespace one_lane

namespace {

template <class Step>
__global__ void take_steps(const __grid_constant__ Step step, uint64_t count) {
  if (thread_index() < count) step(static_cast<uint32_t>(thread_index()));
}

template <int kAxes, class Task>
struct SearchFrom {
  static constexpr bool kTakesSlices = Task::kTakesSlices;

  Task task;

  VS_DEVICE void operator()(uint32_t position, one_lane::Attempt& attempt) const {
    one_lane::search_from<kAxes>(position, task, attempt);
  }
};

template <class Task>
int cells_for_neighbor(const Task& /*task*/) {
  return 0;
}

int cells_for_neighbor(const clue::SumTerms& task) { return task.rules.sphere_radius > 0 ? 24 : 8; }

// An executor of core/clue/clue_run.h.
class Kernels {
 public:
  template <class T>
  using Array = DeviceArray<T>;

  Kernels(const Card& card, const ClueJob& job, const Call& call)
      : stream_(card, call), index_(stream_, {job.metric, job.points, call}, clue::rows_of(job)) {}

  [[nodiscard]] const Stream& owner() const { return stream_; }
  [[nodiscard]] const Call& call() const { return stream_.call(); }
  [[nodiscard]] const PointTree& tree() const { return index_.tree(); }

  [[nodiscard]] Array<double> fetch(std::span<const double> values) const { return {stream_, values}; }
  void copy(void* to, const void* from, size_t bytes) const { stream_.copy(to, from, bytes); }

  template <class Step>
  void each(uint64_t count, const Step& step) const {
    stream_.launch(take_steps<Step>, warps_for(count), step, count);
    stream_.finish(0);
  }

  template <class Task>
  void search(const Task& task) const {
    with_axes(tree().space, [&](auto axes) {
      one_lane::search_each(stream_, tree(), SearchFrom<decltype(axes)::value, Task>{task}, nullptr,
                            tree().size, cells_for_neighbor(task));
    });
  }

  void set_nodes(const PointTree& changed) const { set_tree_nodes(stream_, changed); }

  void sort(const Array<uint64_t>& keys, const Array<uint32_t>& values) const {
    sort_by_key(stream_, {keys.data(), keys.size()}, {values.data(), values.size()}, 64);
  }

  void exclusive_sum(const Array<uint64_t>& values) const {
    gpu::exclusive_sum(stream_, {values.data(), values.size()});
  }

 private:
  Stream stream_;
  DevicePointIndex index_;
};

}  // namespace

std::unique_ptr<ClueRun> open_clue_run(const Card& card, const ClueJob& job, const Call& call) {
  return std::make_unique<clue::Clustering<Kernels>>(job, call, card);
}

}  // namespace vs::gpu
