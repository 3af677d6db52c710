// The searches of a PointTree from one point, written once for every engine. It is included like
// core/points/query_point-inl.h.

#include "core/points/point_walk-inl.h"
#include "core/points/query_point-inl.h"

constexpr unsigned kLaneBits = (1U << kLanes) - 1;

template <int kAxes, class WorkCounter>
class NeighborSearch {
 public:
  VS_INLINE NeighborSearch(const QueryPoint<kAxes>& query, const Neighborhood& wanted, WorkCounter& work)
      : query_(query),
        tree_(query.tree()),
        wanted_(wanted),
        work_(work),
        is_filtered_(wanted.filter.grouping == Grouping::kAcross ||
                     wanted.filter.excluded_begin < wanted.filter.excluded_end) {}

  // Calls visit(position, scores, lanes) for vectors of points from `position` on; `lanes` are the
  // neighbours, and may be none.
  template <class Visit>
  VS_INLINE void for_each_vector(Visit visit) {
    InOrder<false> strategy{*this};
    traverse(strategy, visit);
  }

  // Calls visit(position, distance) for each neighbour.
  template <class Visit>
  VS_INLINE void for_each(Visit visit) {
    for_each_vector(OneByOne<Visit>{query_, visit});
  }

  // The sum of the neighbours' weights, or a part of it that is above `enough`.
  VS_INLINE int64_t weight(int64_t enough = kAnyWeight) {
    InOrder<true> strategy{*this};
    Weighing points{*this};
    TreeWalk walk(tree_, tree_.positions_for(wanted_));
    while (strategy.taken + points.sum <= enough && walk.find_leaf(strategy, work_, query_.cost_of_step()))
      scan(walk, points);
    return strategy.taken + points.sum;
  }

  // A total is sure if every neighbour that weight() added up is known to have at most this score. With one
  // lane the check is left out, and no total is sure.
  VS_INLINE void set_sure_limit(double score) { sure_limit_ = score; }
  [[nodiscard]] VS_INLINE bool is_total_sure() const { return kLanes > 1 && beyond_sure_limit_ == 0; }

  // Offers a ResultSet, or its like, at least the neighbours that it will keep.
  template <class Keeper>
  VS_INLINE void rank(Keeper& keeper) {
    NearestFirst<Keeper> strategy{*this, keeper};
    OneByOne<NearestFirst<Keeper>&> points{query_, strategy};
    traverse(strategy, points);
  }

 private:
  template <class Visit>
  struct OneByOne {
    const QueryPoint<kAxes>& query;
    Visit visit;

    VS_INLINE void operator()(uint32_t position, Vector scores, unsigned lanes) {
      std::array<double, kLanes> values;
      store(scores, values.data());
      for (; lanes != 0; lanes &= lanes - 1) {
        const int i = kLanes == 1 ? 0 : lowest_bit(lanes);
        visit(position + i, query.distance_of(values[i]));
      }
    }
  };

  struct Weighing {
    NeighborSearch& search;
    int64_t sum = 0;

    VS_INLINE void operator()(uint32_t position, Vector scores, unsigned lanes) {
      const PointTree& tree = search.tree_;
      search.check_sure_limit(scores, lanes);
      if (tree.weights != nullptr) {
        sum += sum_of_lanes(tree.weights + position, lanes);
      } else {
        sum += kLanes == 1 ? lanes : count_bits(lanes);
      }
    }
  };

  // Visits nodes from first to last. With kWeighs, a node that holds only neighbours adds its weight
  // unopened.
  template <bool kWeighs>
  struct InOrder {
    NeighborSearch& search;
    int64_t taken = 0;

    VS_INLINE unsigned narrow(uint32_t block, unsigned nodes) {
      unsigned near = 0;
      unsigned inside = 0;
      VS_UNROLL
      for (int i = 0; i < kSiblings; i += kLanes) {
        const Interval<Vector> bounds = search.query_.bounds(block, i);
        near |= search.in_range(bounds.low, bounds.high) << i;
        if constexpr (kWeighs) {
          const unsigned lanes = search.in_range(bounds.high, bounds.low);
          search.check_sure_limit(bounds.high, lanes);
          inside |= lanes << i;
        }
      }
      nodes &= near;
      for (inside &= nodes; inside != 0; inside &= inside - 1) {
        const NodeSummary& summary = search.tree_.summaries[block * kSiblings + lowest_bit(inside)];
        if (!summary.has_all_for(search.wanted_.filter)) continue;
        taken += summary.weight;
        nodes ^= inside & -inside;
      }
      if constexpr (kLanes > 1 && !kWeighs) search.prefetch_leaves(block, nodes);
      return nodes;
    }

    VS_INLINE int pick(uint32_t block, unsigned& nodes) {
      const int child = lowest_bit(nodes);
      nodes &= nodes - 1;
      return search.admits_none(search.tree_.summaries[block * kSiblings + child]) ? -1 : child;
    }
  };

  // Visits the nearest node first (Roussopoulos, Kelley and Vincent, "Nearest neighbor queries", 1995). The
  // bounds are computed again at each pick, which is cheaper than keeping a stack of them.
  template <class Keeper>
  struct NearestFirst {
    NeighborSearch& search;
    Keeper& keeper;

    VS_INLINE unsigned narrow(uint32_t /*block*/, unsigned nodes) { return nodes; }

    VS_INLINE int pick(uint32_t block, unsigned& nodes) {
      int child = -1;
      double least = kInfinity<double>;
      unsigned near = 0;
      VS_UNROLL
      for (int i = 0; i < kSiblings; i += kLanes) {
        if ((nodes >> i & kLaneBits) == 0) continue;
        const Interval<Vector> bounds = search.query_.bounds(block, i);
        unsigned lanes = lane_bits(bounds.low <= splat(search.wanted_.limit)) & nodes >> i;
        near |= lanes << i;
        std::array<double, kLanes> values;
        store(bounds.low, values.data());
        for (; lanes != 0; lanes &= lanes - 1) {
          const int lane_index = kLanes == 1 ? 0 : lowest_bit(lanes);
          const bool is_nearer = child < 0 || values[lane_index] < least ||
                                 (values[lane_index] == least && starts_before(block, i + lane_index, child));
          child = is_nearer ? i + lane_index : child;
          least = is_nearer ? values[lane_index] : least;
        }
      }
      nodes = child < 0 ? 0 : near ^ 1U << child;
      return child < 0 || is_hopeless(block, child, least) ? -1 : child;
    }

    [[nodiscard]] VS_INLINE bool starts_before(uint32_t block, int child, int other) const {
      const NodeSummary* const children = search.tree_.summaries + size_t{block} * kSiblings;
      return children[child].first_tie_rank < children[other].first_tie_rank;
    }

    // Among many duplicates of one point, only the tie ranks tell nodes apart.
    [[nodiscard]] VS_INLINE bool is_hopeless(uint32_t block, int child, double least) const {
      if (search.wanted_.exclude_coincident && least == 0) {
        const Vector greatest = search.query_.bounds(block, child / kLanes * kLanes).high;
        if ((lane_bits(splat(0.0) < greatest) >> child % kLanes & 1) == 0) return true;
      }
      const NodeSummary& summary = search.tree_.summaries[block * kSiblings + child];
      return search.admits_none(summary) || (summary.first_tie_rank >= keeper.last_tie_rank() &&
                                             search.query_.distance_of(least) >= keeper.reach());
    }

    VS_INLINE void operator()(uint32_t position, double distance) {
      keeper.offer(distance, search.tree_.tie_ranks[position]);
      search.wanted_.limit = lesser(search.query_.loose_limit_of(keeper.reach()), search.wanted_.limit);
    }
  };

  VS_INLINE void check_sure_limit(Vector scores, unsigned lanes) {
    if constexpr (kLanes > 1) beyond_sure_limit_ |= lanes & lane_bits(splat(sure_limit_) < scores);
  }

  // In a tree that outgrows the cache, the leaves of a block are then waited for together.
  VS_INLINE void prefetch_leaves(uint32_t block, unsigned nodes) const {
    constexpr int kInLine = 8;
    const uint32_t first_leaf = tree_.node(0, 0);
    if (tree_.size < kPointsInCache || block * kSiblings < first_leaf) return;
    for (; nodes != 0; nodes &= nodes - 1) {
      const uint32_t leaf = block * kSiblings - first_leaf + lowest_bit(nodes);
      const double* const coordinates = tree_.leaf_axis(leaf, 0, tree_.space.dimensions);
      for (int i = 0; i < kLeafPoints * tree_.space.dimensions; i += kInLine)
        __builtin_prefetch(coordinates + i);
      __builtin_prefetch(tree_.tie_ranks + size_t{leaf} * kLeafPoints);
    }
  }

  template <class Strategy, class Visit>
  VS_INLINE void traverse(Strategy& strategy, Visit& visit) {
    TreeWalk walk(tree_, tree_.positions_for(wanted_));
    while (walk.find_leaf(strategy, work_, query_.cost_of_step())) {
      if constexpr (kLanes == 1) {
        scan_marked(walk, visit);
      } else {
        scan(walk, visit);
      }
    }
  }

  // The threads of a warp have their neighbours in different positions. If each marks its own first, they
  // make their visits together instead of in turns.
  template <class Visit>
  VS_INLINE void scan_marked(const TreeWalk& walk, Visit& visit) {
    unsigned marked = 0;
    for (int i = 0; i < kLeafPoints; i += kLanes) {
      marked |= lane_bits(query_.scores(walk.leaf(), i) <= splat(wanted_.limit)) << i;
    }
    for (marked &= walk.points(); marked != 0; marked &= marked - 1)
      scan_vector(walk, lowest_bit(marked), 1, visit);
  }

  template <class Visit>
  VS_INLINE void scan(const TreeWalk& walk, Visit& visit) {
    const unsigned points = walk.points();
    for (int i = 0; i < kLeafPoints; i += kLanes) scan_vector(walk, i, points >> i, visit);
  }

  template <class Visit>
  VS_INLINE void scan_vector(const TreeWalk& walk, int first, unsigned points, Visit& visit) {
    const uint32_t position = walk.leaf() * kLeafPoints + first;
    const Vector scores = query_.scores(walk.leaf(), first);
    const unsigned lanes = in_range(scores, scores) & points;
    visit(position, scores, is_filtered_ ? admitted(position, lanes) : lanes);
  }

  // The lanes where the first is within the limit, and the second is not excluded as coincident.
  [[nodiscard]] VS_INLINE unsigned in_range(Vector within, Vector apart) const {
    const unsigned lanes = lane_bits(within <= splat(wanted_.limit));
    return wanted_.exclude_coincident ? lanes & lane_bits(splat(0.0) < apart) : lanes;
  }

  [[nodiscard]] VS_INLINE unsigned admitted(uint32_t position, unsigned lanes) const {
    for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
      const uint32_t own = position + lowest_bit(rest);
      const bool is_admitted = wanted_.filter.admits_tie_rank(tree_.tie_ranks[own]) &&
                               (tree_.groups == nullptr || wanted_.filter.admits_group(tree_.groups[own]));
      if (!is_admitted) lanes ^= rest & -rest;
    }
    return lanes;
  }

  [[nodiscard]] VS_INLINE bool admits_none(const NodeSummary& node) const {
    return is_filtered_ && node.has_none_for(wanted_.filter);
  }

  const QueryPoint<kAxes>& query_;
  const PointTree& tree_;
  Neighborhood wanted_;
  WorkCounter& work_;
  bool is_filtered_;
  double sure_limit_ = 0;
  unsigned beyond_sure_limit_ = 0;
};
