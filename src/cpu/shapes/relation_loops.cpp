#include "cpu/shapes/relation_loops.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "cpu/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/shapes/relation_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vs::HWY_NAMESPACE {
namespace {

// Each builds on those before it, so they stand apart and are not sorted.
#include "core/shapes/searches-inl.h"

#include "cpu/shapes/rough_distance-inl.h"

#include "cpu/shapes/point_group-inl.h"

#include "cpu/shapes/winding-inl.h"

#include "cpu/shapes/verdict-inl.h"

// For pruning, whatever some rule takes for the inside.
struct AnyRule {
  template <SpaceKind kSpace>
  static bool is_inside(Point<double, kSpace> p, const ShapeView<kSpace>& shape, LimitedCounter& counter) {
    return shape.role(0) != kOpen && (locate(p, shape, 0, counter) & (kInside | kInDoubt)) != 0;
  }
};

template <SpaceKind kSpace>
VS_OUTLINED Verdict judge_pair(Relation relation, const Limits& limits, const ShapeView<kSpace>& probe,
                               const Footprint<kSpace>& footprint, const ShapeView<kSpace>& row,
                               InterruptCounter& counter) {
  return PairVerdict<kSpace>(relation, limits, counter).of({probe, &footprint}, {row});
}

// Gives `take` the rows that are not plainly out of the shape's reach, where all rows are points. `next`
// gives a row and its position, until it is false.
template <class Next, class Take>
VS_INLINE void sift_rows(const ShapeView<kPlane>& shape, double magnitude, const Limits& limits, Next next,
                         Take take, InterruptCounter& counter) {
  ProbeGroup group{.margin = limits.margin};
  group.sure.fill(limits.sure);
  group.reach.fill(limits.reach);
  Point<ProbeGroup::Values> points{};
  const PointGroup sifter(points, group, magnitude);
  for (int count = PointGroup::kMost; count == PointGroup::kMost;) {
    std::array<uint32_t, PointGroup::kMost> rows;
    Box<double> box = empty_box<double, kPlane>();
    Point<double> p{};
    for (count = 0; count < PointGroup::kMost && next(rows[count], p); ++count) {
      points.x[count] = p.x;
      points.y[count] = p.y;
      box = joint_box(box, {p, p});
    }
    const Sifted sifted = sifter.sift((1U << count) - 1, box, shape, counter);
    for (unsigned left = sifted.sure | sifted.open; left != 0; left &= left - 1) {
      if (!take(rows[lowest_bit(left)], (sifted.sure >> lowest_bit(left) & 1) != 0)) return;
    }
  }
}

template <SpaceKind kSpace>
void relate_in(const ShapeBatch<kSpace>& batch, const RelationTest& test, const Limits& limits,
               const ShapeProbe<kSpace>& probe, uint64_t k, ResultSet& results, InterruptCheck& interrupts) {
  const ShapeIndex<kSpace>& index = batch.index;
  InterruptCounter counter{interrupts};
  const ShapeView<kSpace> shape(batch.a.set, probe.number);
  std::optional<Footprint<kSpace>> own_footprint;
  const Footprint<kSpace>& footprint = probe.nearby != nullptr
                                           ? probe.nearby->footprints[probe.in_group]
                                           : own_footprint.emplace(footprint_of(shape, counter));
  uint64_t sure = 0;
  const auto take = [&](uint32_t row, bool is_sure) HWY_ATTR {
    if (!probe.meets_first(row)) return true;
    const bool has_own = !test.row_distances.empty();
    const double distance = has_own ? test.row_distances[row] : test.distance_of(probe.number);
    const Verdict verdict =
        is_sure ? Verdict::kYes
                : judge_pair(test.relation, has_own ? limits_of(batch, test, distance) : limits, shape,
                             footprint, {index.shapes, row}, counter);
    if (verdict != Verdict::kNo)
      results.offer(verdict == Verdict::kYes ? sure_match_key(sure++) : distance, index.tie_rank(row));
    return sure < k;
  };
  // Rows must come in the same order whatever the group, and a walk may skip a row's first piece.
  const bool may_skip =
      !probe.last_turns.empty() && is_much_larger(squared_diagonal(footprint.box), limits.reach);
  if (probe.nearby != nullptr && !may_skip)
    return probe.nearby->for_each_row(probe.in_group, results.filter(), take);
  CandidateWalk<kSpace, false, AnyRule> walk(index, shape, footprint, results.filter(),
                                             {0, index.tree.leaves});
  const auto next = [&]() HWY_ATTR {
    return walk.next({probe.number, kAnyTieRank, kInfinity<double>}, {limits.reach}, counter);
  };
  if constexpr (kSpace == kPlane) {
    if (sifts_rows(batch, test)) {
      const auto next_point = [&](uint32_t& row, Point<double>& position) HWY_ATTR {
        if (!next()) return false;
        row = walk.row();
        position = walk.box().low;
        return true;
      };
      return sift_rows(shape, magnitude(footprint.box), limits, next_point, take, counter);
    }
  }
  while (next() && take(walk.row(), false)) continue;
}

VS_NAME_EACH_SURFACE(relate_in);

}  // namespace
}  // namespace vs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vs {

VS_EXPORT_EACH_SURFACE(relate_in)

template <SpaceKind kSpace>
void relate_shapes(const ShapeBatch<kSpace>& batch, const RelationTest& test, const Limits& limits,
                   const ShapeProbe<kSpace>& probe, uint64_t k, ResultSet& results,
                   InterruptCheck& interrupts) {
  relate_in_on_target<kSpace>()(batch, test, limits, probe, k, results, interrupts);
}

template decltype(relate_shapes<kPlane>) relate_shapes<kPlane>;
template decltype(relate_shapes<kSphere>) relate_shapes<kSphere>;

}  // namespace vs
#endif
