#include "cpu/shapes/nearby_pieces.h"

#include <algorithm>
#include <optional>

#include "cpu/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/shapes/nearby_pieces.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vs::HWY_NAMESPACE {
namespace {

// Each builds on those before it, so they stand apart and are not sorted.
#include "core/shapes/searches-inl.h"

#include "cpu/shapes/rough_distance-inl.h"

#include "cpu/shapes/point_group-inl.h"

constexpr int kGroup = SortingFinder::kGroup;

template <SpaceKind kSpace>
using GroupBoxes = Box<ProbeGroup::Values, kSpace>;

template <SpaceKind kSpace>
VS_INLINE unsigned probes_near(const GroupBoxes<kSpace>& probes, const ProbeGroup& group,
                               Box<double, kSpace> box) {
  unsigned near = 0;
  VS_UNROLL for (int k = 0; k < kGroup; k += kLanes) {
    const Vector gaps = squared_box_gap(splat_box(box), {load(probes.low, k), load(probes.high, k)});
    near |= lane_bits(gaps <= load(&group.reach[k])) << k;
  }
  return near;
}

// The box is around these points.
VS_INLINE Box<double> box_of_points(const Point<ProbeGroup::Values>& points, unsigned lanes) {
  Box<double> box = empty_box<double, kPlane>();
  for (; lanes != 0; lanes &= lanes - 1) {
    const Point<double> p{points.x[lowest_bit(lanes)], points.y[lowest_bit(lanes)]};
    box = joint_box(box, {p, p});
  }
  return box;
}

template <SpaceKind kSpace>
VS_INLINE void add_piece(NearbyPieces<kSpace>& nearby, uint32_t piece, Box<double, kSpace> box,
                         Sifted probes) {
  const uint32_t node = piece / kFanOut;
  put(nearby.nodes[1 + node], piece % kFanOut, box);
  put(nearby.nodes[0], node, piece % kFanOut == 0 ? box : joint_box(box, child_box(nearby.nodes[0], node)));
  for (unsigned lanes = probes.sure | probes.open; lanes != 0; lanes &= lanes - 1) {
    Shortlist& list = nearby.shortlists[lowest_bit(lanes)];
    list.pieces |= uint64_t{1} << piece;
    list.sure |= uint64_t{probes.sure >> lowest_bit(lanes) & 1} << piece;
  }
}

template <SpaceKind kSpace>
bool gather_in(const ShapeIndex<kSpace>& index, double magnitude, const ShapeSet<kSpace>& a,
               const ProbeGroup& group, NearbyPieces<kSpace>& nearby, InterruptCheck& interrupts) {
  constexpr uint32_t kMostSeen = 2 * NearbyPieces<kSpace>::kMost;
  InterruptCounter counter{interrupts};
  GroupBoxes<kSpace> boxes;
  Footprint<kSpace> all{empty_box<double, kSpace>()};
  bool are_points = group.sifts;
  for (size_t i = 0; i < kGroup; ++i) {
    const ShapeView<kSpace> probe(a, group.probes[std::min(i, group.probes.size() - 1)]);
    const Box<double, kSpace> box = (nearby.footprints[i] = footprint_of(probe, counter)).box;
    VS_UNROLL for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) {
      boxes.low[axis][i] = box.low[axis];
      boxes.high[axis][i] = box.high[axis];
    }
    all.box = joint_box(all.box, box);
    are_points &= probe.vertices().count == 1 && probe.role(0) == kOpen;
  }
  std::optional<PointGroup> points;
  if constexpr (kSpace == kPlane) {
    if (are_points) points.emplace(boxes.low, group, magnitude);
  }

  nearby.shortlists = {};
  const double reach = std::ranges::max(group.reach);
  uint32_t count = 0;
  uint32_t seen = 0;
  unsigned wanted = (1U << group.probes.size()) - 1;
  for (NearWalk<kSpace, false> walk(index.tree, all); wanted != 0 && walk.next_leaf(reach, counter);) {
    if (count == nearby.kMost || ++seen > kMostSeen) return false;
    const Box<double, kSpace> box = walk.box();
    const uint32_t row = index.rows[walk.leaf()];
    Sifted near{0, probes_near(boxes, group, box) & wanted};
    if (near.open == 0) continue;
    if constexpr (kSpace == kPlane) {
      if (points)
        near = points->sift(near.open, box_of_points(boxes.low, near.open), {index.shapes, row}, counter);
    }
    if ((near.sure | near.open) == 0) continue;
    if (group.needs_one) wanted &= ~near.sure;
    nearby.rows[count] = row;
    add_piece(nearby, count++, box, near);
  }
  // Rows lie in memory as they came, so each test would wait for its own.
  for (uint32_t piece = 0; !are_points && piece < count; ++piece) {
    const Samples<double, kSpace> vertices = ShapeView<kSpace>(index.shapes, nearby.rows[piece]).vertices();
    VS_UNROLL for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) {
      __builtin_prefetch(vertices.axes[axis]);
      __builtin_prefetch(vertices.axes[axis] + kFanOut);
    }
  }
  nearby.rows_below.fill(*index.rows_below);
  nearby.index = index;
  nearby.index.tree = {&nearby.nodes[count > kFanOut ? 0 : 1], count};
  nearby.index.rows_below = nearby.rows_below.data();
  nearby.index.rows = nearby.rows.data();
  return true;
}

VS_NAME_EACH_SURFACE(gather_in);

}  // namespace
}  // namespace vs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vs {

VS_EXPORT_EACH_SURFACE(gather_in)

template <SpaceKind kSpace>
bool gather_nearby(const ShapeIndex<kSpace>& index, double magnitude, const ShapeSet<kSpace>& a,
                   const ProbeGroup& group, NearbyPieces<kSpace>& nearby, InterruptCheck& interrupts) {
  return gather_in_on_target<kSpace>()(index, magnitude, a, group, nearby, interrupts);
}

template decltype(gather_nearby<kPlane>) gather_nearby<kPlane>;
template decltype(gather_nearby<kSphere>) gather_nearby<kSphere>;

}  // namespace vs
#endif
