// The candidates of a join of shapes. A thread walks the index for one probe and one range of leaves. After
// so much work it notes the next leaf, and goes on from there in the next launch.
#include <algorithm>
#include <optional>

#include "core/shapes/one_lane_searches.h"
#include "core/shapes/shape_index_build.h"
#include "kernels/filter_and_refine.cuh"
#include "kernels/library.cuh"
#include "kernels/shapes/shape_pairs.cuh"
#include "kernels/shapes/shape_search.cuh"

namespace vs::gpu {
namespace {

template <SpaceKind kSpace>
struct ShapeWalks {
  ShapeIndex<kSpace> index;
  ShapeSet<kSpace> probes;
  const Box<double, kSpace>* boxes;  // of the probes; null if all are points
  ProbeRules rules;
  bool has_pieces;
  uint32_t first_probe;
  uint64_t count;
  uint32_t ranges;  // for each probe
  int work;
  uint32_t* next_leaves;
};

// A walk that tightens its limit only looks for seeds, and so need not be finished.
template <SpaceKind kSpace, class Visitor>
__global__ void __launch_bounds__(kThreadsInBlock, kLeastBlocks)
    walk_index(const __grid_constant__ ShapeWalks<kSpace> walks, bool is_first, Visitor visitor,
               int* unfinished) {
  if (thread_index() >= walks.count) return;
  const uint64_t leaves = walks.index.tree.leaves;
  const uint64_t range = thread_index() % walks.ranges;
  const Range own{is_first ? leaves * range / walks.ranges : walks.next_leaves[thread_index()],
                  leaves * (range + 1) / walks.ranges};
  walks.next_leaves[thread_index()] = static_cast<uint32_t>(own.end);
  if (own.begin == own.end) return;

  const auto probe = static_cast<uint32_t>(walks.first_probe + thread_index() / walks.ranges);
  const ShapeView<kSpace> shape(walks.probes, probe);
  const Footprint<kSpace> footprint = one_lane::footprint_in(
      walks.boxes != nullptr ? walks.boxes[probe] : one_lane::box_of(shape.vertices()), shape);
  const ProbeFilter filter = walks.rules.filter(probe);
  one_lane::CandidateWalk<kSpace, Visitor::kTightens> walk(walks.index, shape, footprint, filter, own);
  LimitedCounter counter{walks.work};
  Match limit = visitor.limit(probe);
  Cutoff cutoff = walks.index.scale.cutoff_for(limit.distance);
  while (walk.next(limit, cutoff, counter)) {
    if constexpr (Visitor::kTightens) {
      if (walks.has_pieces && (!counter.spend(visitor.heap_size) || visitor.holds(walk.best_case())))
        continue;
    }
    visitor.take(walk.best_case());
    if (!Visitor::kTightens) continue;
    limit = visitor.limit(probe);
    cutoff = walks.index.scale.cutoff_for(limit.distance);
  }
  if (Visitor::kTightens || walk.resume_at() == own.end) return;
  walks.next_leaves[thread_index()] = walk.resume_at();
  *unfinished = 1;
}

// In each of these a thread takes one element.
__global__ void candidates_to_pairs(Match* matches, uint64_t count, const uint32_t* rows_by_tie_rank,
                                    const Match* limits) {
  if (thread_index() >= count) return;
  Match& match = matches[thread_index()];
  match = {match.a, rows_by_tie_rank[match.b], limits[match.a].distance};
}

// The pairs are sorted.
__global__ void skip_repeats(Match* pairs, uint64_t count) {
  const uint64_t i = thread_index();
  if (i > 0 && i < count && pairs[i].a == pairs[i - 1].a && pairs[i].b == pairs[i - 1].b)
    pairs[i].distance = kSkipped;
}

__global__ void pairs_to_matches(Match* pairs, uint64_t count, const uint32_t* tie_ranks) {
  if (thread_index() < count) pairs[thread_index()].b = tie_ranks[pairs[thread_index()].b];
}

template <SpaceKind kSpace>
class ShapeSearcher final : public FilterAndRefine {
 public:
  struct Side {
    Side(const JoinJob& job, const Stream& stream)
        : rows(job, stream),
          measure(std::get<Metric>(job.measure).space),
          on_host(build_shape_index(job, stream.call())),
          copies(stream),
          index(ShapeIndex<kSpace>::read(on_host, job, measure.scale<kSpace>(), copies)),
          b{{std::get<Geometries>(job.b), ShapeIndex<kSpace>::read(on_host, job, {}, kInPlace).shapes},
            index.shapes} {}

    RowsByTieRank rows;
    ShapeDistance measure;
    Index on_host;
    DeviceCopies copies;
    ShapeIndex<kSpace> index;
    MirroredShapes<kSpace> b;
  };

  ShapeSearcher(const Side& side, const Stream& stream)
      : FilterAndRefine(stream, side.rows), measure_(side.measure), index_(side.index), b_(side.b) {}

 private:
  [[nodiscard]] bool has_pieces() const { return index_.tree.leaves > b_.on_host.geometries.size(); }

  void set_probes(const Geometries& a, const ProbeRules& rules) override {
    rules_ = rules;
    a_.emplace(stream_, a);
    Buffer<Box<double, kSpace>> boxes(stream_.call().memory, a.total_samples() > a.size() ? a.size() : 0);
    const SubMonitor preparing(stream_.call(), 0, 0);
    parallel_for(preparing.call, boxes.size(), 1024,
                 [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
                   InterruptCounter counter{interrupts};
                   interrupts.spend(32 * range.size());
                   for (uint64_t i = range.begin; i < range.end; ++i) {
                     boxes[i] = one_lane::box_of(ShapeView<kSpace>(a_->view().on_host.set, i), counter);
                   }
                 });
    boxes_.emplace(stream_, std::span<const Box<double, kSpace>>(boxes));
  }

  void visit(Range probes, const CandidateVisitor& visitor, double share_done) const override {
    std::visit([&](auto own) { walk(probes, own, share_done); }, visitor);
  }

  // Few probes are shared among many threads, unless the visitor tightens their limits.
  template <class Visitor>
  void walk(Range probes, Visitor visitor, double share_done) const {
    constexpr uint64_t kLeastLeaves = 64;
    constexpr uint64_t kMostWork = 1 << 16;
    const uint64_t least_work = Visitor::kTightens ? std::min(4096 + 1024 * rules_.k, 16 * kMostWork) : 2048;
    const uint64_t most_walks = std::min(1 + work_in_launch(stream_.card()) / least_work,
                                         1 + stream_.card().memory.available() / 4 / sizeof(uint32_t));
    const uint64_t wanted = Visitor::kTightens ? 0 : std::min(kThreadsToFillACard, most_walks);
    const uint64_t ranges =
        std::clamp<uint64_t>(wanted / probes.size(), 1, 1 + index_.tree.leaves / kLeastLeaves);

    for (uint64_t first = probes.begin; first < probes.end; first += most_walks) {
      const uint64_t count = std::min(most_walks, probes.end - first) * ranges;
      const DeviceArray<uint32_t> next_leaves(stream_, count);
      const uint64_t work = std::max(least_work, std::min(work_in_launch(stream_.card()) / count, kMostWork));
      const ShapeWalks<kSpace> walks{index_,
                                     a_->view().on_card,
                                     boxes_->data(),
                                     rules_,
                                     has_pieces(),
                                     static_cast<uint32_t>(first),
                                     count,
                                     static_cast<uint32_t>(ranges),
                                     static_cast<int>(work),
                                     next_leaves.data()};
      launch_until_finished(stream_, share_done, [&](bool is_first, int* unfinished) {
        stream_.launch(walk_index<kSpace, Visitor>, warps_for(count), walks, is_first, visitor, unfinished);
      });
    }
  }

  void measure(std::span<Match> candidates, const Match* limits, double share_done) const override {
    const auto launch = [&](auto kernel, auto... more) {
      stream_.launch(kernel, warps_for(candidates.size()), candidates.data(), candidates.size(), more...);
    };
    launch(candidates_to_pairs, rows_by_tie_rank(), limits);
    if (has_pieces()) {
      sort_matches(stream_, candidates);
      launch(skip_repeats);
    }
    measure_pairs(stream_, measure_, a_->view(), b_, candidates, share_done);
    if (index_.tie_ranks != nullptr) launch(pairs_to_matches, index_.tie_ranks);
  }

  const ShapeDistance& measure_;
  const ShapeIndex<kSpace>& index_;
  const MirroredShapes<kSpace>& b_;
  ProbeRules rules_{};
  std::optional<DeviceShapes<kSpace>> a_;
  std::optional<DeviceArray<Box<double, kSpace>>> boxes_;
};

}  // namespace

std::unique_ptr<DeviceIndex> make_shape_index(const JoinJob& job, const Stream& stream) {
  return with_surface(std::get<Metric>(job.measure).space, [&](auto space) -> std::unique_ptr<DeviceIndex> {
    return std::make_unique<IndexFor<ShapeSearcher<space>>>(job, stream);
  });
}

}  // namespace vs::gpu
