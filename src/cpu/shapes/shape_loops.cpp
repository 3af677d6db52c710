#include "cpu/shapes/shape_loops.h"

#include <type_traits>

#include "cpu/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/shapes/shape_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vs::HWY_NAMESPACE {
namespace {

// Each builds on those before it, so they stand apart and are not sorted.
#include "core/shapes/searches-inl.h"

#include "cpu/lane_ranks-inl.h"

#include "cpu/shapes/rough_distance-inl.h"

#include "cpu/shapes/shape_ranks-inl.h"

void rank_points(const ShapeBatch<kPlane>& batch, double magnitude, const Search& search,
                 std::span<const uint32_t> probes, GroupRanks& group) {
  for (size_t first = 0; kLanes > 2 && first < probes.size(); first += kLanes) {
    Point<LaneRanks::Lanes> points;
    LaneRanks::Lanes limits;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const uint32_t probe = probes[std::min(first + lane, probes.size() - 1)];
      const Samples<double, kPlane> vertices = ShapeView<kPlane>(batch.a.set, probe).vertices();
      if (vertices.count > 1) return;
      points.x[lane] = vertices[0].x;
      points.y[lane] = vertices[0].y;
      limits[lane] = search.limit(probe);
    }
    LaneRanks ranks(static_cast<int>(search.k), load(limits.data()),
                    splat(4 * kStripMargin * (magnitude + 1e-135)));
    ShapeRanks walk(batch.index, points, ranks);
    if (!walk.visit_node(tree_height(batch.index.tree.leaves), 0)) continue;
    ranks.settle(first, group);
    walk.add_polygons(first, group);
  }
}

template <SpaceKind kSpace>
double distance_in(const ShapeDistance& measure, const ShapeSide<kSpace>& a, uint64_t i,
                   const ShapeSide<kSpace>& b, uint64_t j, double max_distance, InterruptCheck& interrupts) {
  InterruptCounter counter{interrupts};
  const ShapeView<kSpace> shape(a.set, i);
  const Footprint<kSpace> footprint = footprint_of(shape, counter);
  return measure.of<kSpace>(a.geometries, i, b.geometries, j, interrupts, [&] {
    return nearest_points(shape, footprint, {b.set, j}, measure.scale<kSpace>().cutoff_for(max_distance),
                          counter);
  });
}

template <SpaceKind kSpace>
void rank_in(const ShapeBatch<kSpace>& batch, const ShapeProbe<kSpace>& probe, ResultSet& results,
             InterruptCheck& interrupts) {
  const ShapeIndex<kSpace>& index = probe.nearby != nullptr ? probe.nearby->index : batch.index;
  InterruptCounter counter{interrupts};
  const ShapeView<kSpace> shape(batch.a.set, probe.number);
  const Footprint<kSpace> footprint =
      probe.nearby != nullptr ? probe.nearby->footprints[probe.in_group] : footprint_of(shape, counter);
  Cutoff cutoff = index.scale.cutoff_for(results.reach());
  const auto take = [&](uint32_t row, bool is_inside) HWY_ATTR {
    if (!probe.meets_first(row)) return true;
    const auto find = [&] { return nearest_points(shape, footprint, {index.shapes, row}, cutoff, counter); };
    const double distance = is_inside ? 0
                                      : batch.measure.template of<kSpace>(batch.a.geometries, probe.number,
                                                                          batch.b, row, interrupts, find);
    if (distance == kInfinity<double>) return true;
    results.offer(distance, index.tie_rank(row));
    if (!batch.wants_all) cutoff = index.scale.cutoff_for(results.reach());
    return true;
  };
  const auto take_all = [&]<bool kNearestFirst>(std::bool_constant<kNearestFirst>) HWY_ATTR {
    CandidateWalk<kSpace, kNearestFirst> walk(index, shape, footprint, results.filter(),
                                              {0, index.tree.leaves});
    while (walk.next({probe.number, results.last_tie_rank(), results.reach()}, cutoff, counter))
      take(walk.row(), false);
  };
  if (probe.ranked) {
    for (const uint32_t row : *probe.ranked) take(row, false);
    return;
  }
  if (!batch.wants_all) return take_all(std::true_type{});
  if (probe.nearby == nullptr) return take_all(std::false_type{});
  probe.nearby->for_each_row(probe.in_group, results.filter(), take);
}

VS_NAME_EACH_SURFACE(distance_in);
VS_NAME_EACH_SURFACE(rank_in);

}  // namespace
}  // namespace vs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vs {

VS_EXPORT_EACH_SURFACE(distance_in)
VS_EXPORT_EACH_SURFACE(rank_in)
HWY_EXPORT(rank_points);

void rank_group(const ShapeBatch<kPlane>& batch, double magnitude, const Search& search,
                std::span<const uint32_t> probes, GroupRanks& group) {
  HWY_DYNAMIC_DISPATCH(rank_points)(batch, magnitude, search, probes, group);
}

template <SpaceKind kSpace>
double shape_distance(const ShapeDistance& measure, const ShapeSide<kSpace>& a, uint64_t i,
                      const ShapeSide<kSpace>& b, uint64_t j, double max_distance,
                      InterruptCheck& interrupts) {
  return distance_in_on_target<kSpace>()(measure, a, i, b, j, max_distance, interrupts);
}

template <SpaceKind kSpace>
void rank_shapes(const ShapeBatch<kSpace>& batch, const ShapeProbe<kSpace>& probe, ResultSet& results,
                 InterruptCheck& interrupts) {
  rank_in_on_target<kSpace>()(batch, probe, results, interrupts);
}

template decltype(shape_distance<kPlane>) shape_distance<kPlane>;
template decltype(shape_distance<kSphere>) shape_distance<kSphere>;
template decltype(rank_shapes<kPlane>) rank_shapes<kPlane>;
template decltype(rank_shapes<kSphere>) rank_shapes<kSphere>;

}  // namespace vs
#endif
