#include "core/result_set.h"
#include "core/scatter.h"
#include "cpu/group_ranks.h"
#include "cpu/points/point_index.h"
#include "cpu/sorting_finder.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/points/point_search.cpp"
#include <hwy/foreach_target.h>

#include "cpu/points/point_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vs::HWY_NAMESPACE {
namespace {

#include "cpu/lane_ranks-inl.h"
// This one needs the one above.
#include "cpu/points/point_ranks-inl.h"

template <int kAxes>
void rank_group_in(const PointTree& tree, const Search& search, std::span<const uint32_t> probes,
                   GroupRanks& group) {
  const double* const coordinates = std::get<Points>(search.a).coordinates.data();
  for (size_t first = 0; first < probes.size(); first += kLanes) {
    typename PointRanks<kAxes>::Probes points;
    LaneRanks::Lanes limits;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const size_t probe = probes[std::min(first + lane, probes.size() - 1)];
      for (int axis = 0; axis < kAxes; ++axis) points[axis][lane] = coordinates[probe * kAxes + axis];
      limits[lane] = search.limit(probe) * search.limit(probe);
    }
    LaneRanks ranks(static_cast<int>(search.k), load(limits.data()), splat(0.0));
    if (PointRanks<kAxes>(tree, points, ranks).visit_block(tree.top, 0)) ranks.settle(first, group);
  }
}

// The rows are positions in the tree.
void rank_group(const PointTree& tree, const Search& search, std::span<const uint32_t> probes,
                GroupRanks& group) {
  with_axes(tree.space, [&](auto axes) {
    if constexpr (axes() != kAnySpace && kLanes > 2) rank_group_in<axes()>(tree, search, probes, group);
  });
}

template <int kAxes>
HWY_NOINLINE void find_in(const PointTree& tree, const double* point, double limit, const Search& search,
                          ResultSet& results, InterruptCheck& interrupts) {
  const QueryPoint<kAxes> query(tree, point);
  InterruptCounter work{interrupts};
  NeighborSearch neighbors(query, {limit, search.exclude_coincident, results.filter()}, work);
  if (search.wants_totals()) {
    const bool wants_sure = search.sure_distance >= 0;
    if (wants_sure) neighbors.set_sure_limit(tree.space.limit_of(search.sure_distance));
    results.add_weight(neighbors.weight());
    results.set_sure(wants_sure && neighbors.is_total_sure());
  } else if (search.k >= tree.size) {
    neighbors.for_each(
        [&](uint32_t position, double distance) { results.offer(distance, tree.tie_ranks[position]); });
  } else {
    neighbors.rank(results);
  }
}

void find_neighbors(const PointTree& tree, const double* point, double limit, const Search& search,
                    ResultSet& results, InterruptCheck& interrupts) {
  with_axes(tree.space, [&](auto axes) { find_in<axes()>(tree, point, limit, search, results, interrupts); });
}

// Sets the totals of the tree's own points. The range begins at a leaf.
template <int kAxes>
HWY_NOINLINE void count_leaves_in(const PointTree& tree, double limit, bool exclude_coincident,
                                  Range positions, Match* totals, InterruptCheck& interrupts) {
  LeafCount<kAxes> counter(tree, limit, exclude_coincident, interrupts);
  for (uint64_t begin = positions.begin; begin < positions.end; begin += kLeafPoints) {
    const uint64_t count = std::min<uint64_t>(positions.end - begin, kLeafPoints);
    const auto& sums = counter.weights(begin / kLeafPoints, (1U << count) - 1);
    for (uint64_t i = 0; i < count; ++i) {
      const uint32_t row = tree.tie_ranks[begin + i];
      const int64_t own = tree.weights == nullptr ? 1 : tree.weights[begin + i];
      totals[row] = Match::of_total(row, exclude_coincident ? sums[i] : sums[i] - own);
    }
  }
}

void count_leaves(const PointTree& tree, double limit, bool exclude_coincident, Range positions,
                  Match* totals, InterruptCheck& interrupts) {
  with_axes(tree.space, [&](auto axes) {
    count_leaves_in<axes()>(tree, limit, exclude_coincident, positions, totals, interrupts);
  });
}

}  // namespace
}  // namespace vs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vs {

HWY_EXPORT(find_neighbors);
HWY_EXPORT(rank_group);
HWY_EXPORT(count_leaves);

namespace {

class PointSearcher final : public Searcher {
 public:
  PointSearcher(const JoinJob& job, Index::Reader index, const Call& call)
      : job_(job), tree_(point_tree_in(index)), call_(call) {}

  void begin_batch(const Search& search) override { limit_ = tree_.space.limit_of(search.max_distance); }

  // The tree's own points can go through it a leaf at a time.
  void find_totals(const Search& search, Buffer<Match>& out, const Call& call) const override {
    constexpr uint64_t kGrain = uint64_t{32} * kLeafPoints;
    if (!search.is_self || job_.grouping != Grouping::kNone) return;
    out = scatter_buffer<Match>(call, tree_.size);
    parallel_for(call, tree_.size, kGrain, [&](Range positions, int /*worker*/, InterruptCheck& interrupts) {
      interrupts.spend(positions.size());
      HWY_DYNAMIC_DISPATCH(count_leaves)
      (tree_, limit_, search.exclude_coincident, positions, out.data(), interrupts);
    });
  }

  [[nodiscard]] std::unique_ptr<Finder> make_finder() const override {
    return std::make_unique<PointFinder>(*this);
  }
  [[nodiscard]] bool keeps_finders() const override { return true; }

  [[nodiscard]] uint64_t probes_at_once(const Search& search) const override {
    // Listing all matches in a tree that fits the cache gains less by the order than it costs.
    const bool lists_all = !search.wants_totals() && search.k >= tree_.size;
    return lists_all && tree_.size < kPointsInCache ? 1 : SortingFinder::probes_at_once(search, call_);
  }

 private:
  class alignas(64) PointFinder final : public SortingFinder {
   public:
    explicit PointFinder(const PointSearcher& searcher)
        : SortingFinder(searcher.job_, searcher.extent(), searcher.call_), searcher_(searcher) {}

   private:
    void begin_group(const Search& search, std::span<const uint32_t> coming,
                     InterruptCheck& interrupts) override {
      const auto& a = std::get<Points>(search.a);
      for (size_t i = kGroup; i < std::min(2 * kGroup, coming.size()); ++i)
        __builtin_prefetch(&a.coordinates[size_t{coming[i]} * a.dimensions]);
      if (!ranks_.is_worth_trying(coming.size()) || !GroupRanks::serve(searcher_.job_, search)) return;
      interrupts.spend(256 * kGroup);
      HWY_DYNAMIC_DISPATCH(rank_group)
      (searcher_.tree_, search, coming.first(std::min(kGroup, coming.size())), ranks_);
    }

    void offer_ranked(const double* point, std::span<const uint32_t> positions, ResultSet& results) const {
      const PointTree& tree = searcher_.tree_;
      for (const uint32_t position : positions) {
        double score = 0;
        for (int axis = 0; axis < tree.space.dimensions; ++axis) {
          const double difference = tree.coordinate(position, axis) - point[axis];
          score += difference * difference;
        }
        results.offer(std::sqrt(score), tree.tie_ranks[position]);
      }
    }

    void offer_matches(const Search& search, uint32_t probe, size_t in_group, ResultSet& results,
                       InterruptCheck& interrupts) override {
      const auto& a = std::get<Points>(search.a);
      const double* const point = &a.coordinates[size_t{probe} * a.dimensions];
      if (ranks_.has(in_group)) return offer_ranked(point, ranks_.of(in_group), results);
      const double limit =
          search.own_limits.empty() ? searcher_.limit_ : searcher_.tree_.space.limit_of(search.limit(probe));
      HWY_DYNAMIC_DISPATCH(find_neighbors)
      (searcher_.tree_, point, limit, search, results, interrupts);
    }

    const PointSearcher& searcher_;
    GroupRanks ranks_;
  };

  // The box of the tree on its first three axes.
  [[nodiscard]] Box<double, k3D> extent() const {
    Box<double, k3D> box{};
    for (int axis = 0; axis < std::min(tree_.space.dimensions, 3); ++axis) {
      const double* const sides = tree_.low_sides(0, axis, tree_.space.dimensions);
      box.low[axis] = *std::min_element(sides, sides + kSiblings);
      box.high[axis] = *std::max_element(sides + kSiblings, sides + ptrdiff_t{2} * kSiblings);
    }
    return box;
  }

  const JoinJob job_;
  const PointTree tree_;
  const Call call_;
  double limit_ = 0;  // the score of the search's max_distance
};

}  // namespace

Index build_index(const Points& b, const JoinJob& job, const Call& call) {
  return build_point_index({std::get<Metric>(job.measure), b, call}, rows_of(job), call);
}

std::unique_ptr<Searcher> make_searcher(const Points& /*b*/, const JoinJob& job, Index::Reader index,
                                        const Call& call) {
  return std::make_unique<PointSearcher>(job, index, call);
}

}  // namespace vs
#endif
