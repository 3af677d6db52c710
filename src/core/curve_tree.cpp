#include "core/curve_tree.h"

#include <algorithm>
#include <tuple>

namespace vs {
namespace {

constexpr uint64_t kLeafCurves = 8;
constexpr uint64_t kBetweenPolls = 1 << 14;

const double* coordinates(const Curves& curves, int axis) { return (axis == 0 ? curves.x : curves.y).data(); }

template <int kAxes>
Position<kAxes> sample_at(const Curves& curves, uint64_t sample) {
  Position<kAxes> p;
  for (int axis = 0; axis < kAxes; ++axis) p[axis] = coordinates(curves, axis)[sample];
  return p;
}

// Several running extremes, so that no comparison waits for the one before.
void widen(double& low, double& high, const double* values, uint64_t count) {
  constexpr uint64_t kWays = 4;
  std::array<double, kWays> lows{low, low, low, low};
  std::array<double, kWays> highs{high, high, high, high};
  for (; count >= kWays; count -= kWays, values += kWays) {
#pragma GCC unroll 4
    for (uint64_t way = 0; way < kWays; ++way) {
      lows[way] = lesser(lows[way], values[way]);
      highs[way] = greater(highs[way], values[way]);
    }
  }
  for (uint64_t way = 0; way < kWays; ++way) {
    low = lesser(low, way < count ? lesser(lows[way], values[way]) : lows[way]);
    high = greater(high, way < count ? greater(highs[way], values[way]) : highs[way]);
  }
}

// For the rounding of coordinates of this size, and for what underflows.
template <int kAxes>
double margin_for(const Extent<kAxes>& box) {
  double size = 0;
  for (int axis = 0; axis < kAxes; ++axis) size = greater(size, greater(-box.low[axis], box.high[axis]));
  return Capsule<kAxes>::kMargin * size + 1e-150;
}

template <int kAxes>
Sketch<kAxes> sketch_target(const Curves& curves, uint64_t curve, const CurveOptions& options, Pulse& pulse) {
  Sketch<kAxes> sketch = sketch_probe<kAxes>(curves, curve, pulse);
  Capsule<kAxes>& capsule = sketch.capsule;
  // Where direction does not count, a curve and its reverse belong in one node.
  if ((options.measure == Measure::kHausdorff || options.any_direction) && capsule.to < capsule.from) {
    std::swap(capsule.from, capsule.to);
  }
  if (!is_one_sided(options)) return sketch;
  double widest = 0;
  for (uint64_t i = curves.first_sample(curve), end = curves.first_sample(curve + 1); i < end; ++i) {
    widest = greater(widest, capsule.squared_distance_to_chord(sample_at<kAxes>(curves, i)));
    pulse.spend(4);
  }
  capsule.radius = std::sqrt(widest) + margin_for(sketch.box);
  return sketch;
}

// The tree splits by the coordinates of these points, of which the last two are the ends.
constexpr int kKeyPoints = 4;

template <int kAxes>
const Position<kAxes>& key_point(const Sketch<kAxes>& sketch, int point) {
  if (point < 2) return point == 0 ? sketch.box.low : sketch.box.high;
  return point == 2 ? sketch.capsule.from : sketch.capsule.to;
}

template <int kAxes>
using KeyExtents = std::array<Extent<kAxes>, kKeyPoints>;

// A capsule is convex, so one that holds the ends of a chord holds all of it.
template <int kAxes>
Capsule<kAxes> joint_capsule(std::span<const TreeCurve<kAxes>> curves, const Envelope<kAxes>& envelope,
                             Pulse& pulse) {
  Capsule<kAxes> joint{};
  for (int axis = 0; axis < kAxes; ++axis) {
    joint.from[axis] = (envelope.firsts.low[axis] + envelope.firsts.high[axis]) / 2;
    joint.to[axis] = (envelope.lasts.low[axis] + envelope.lasts.high[axis]) / 2;
  }
  for (const TreeCurve<kAxes>& curve : curves) {
    const Capsule<kAxes>& own = curve.sketch.capsule;
    const double aside =
        greater(joint.squared_distance_to_chord(own.from), joint.squared_distance_to_chord(own.to));
    joint.radius = greater(joint.radius, std::sqrt(aside) + own.radius);
    pulse.spend(16);
  }
  joint.radius += margin_for(envelope.outer);
  return joint;
}

// Fills in the node, but for its capsule.
template <int kAxes>
KeyExtents<kAxes> survey(std::span<const TreeCurve<kAxes>> curves, TreeNode<kAxes>& node, Pulse& pulse) {
  const TreeCurve<kAxes>& first = curves.front();
  KeyExtents<kAxes> keys;
  for (int point = 0; point < kKeyPoints; ++point) {
    keys[point] = {key_point(first.sketch, point), key_point(first.sketch, point)};
  }
  node = {{}, first.place, first.place, first.group, first.group};
  for (const TreeCurve<kAxes>& curve : curves) {
#pragma GCC unroll 4
    for (int point = 0; point < kKeyPoints; ++point) keys[point].include(key_point(curve.sketch, point));
    node.first_place = std::min(node.first_place, curve.place);
    node.last_place = std::max(node.last_place, curve.place);
    node.first_group = std::min(node.first_group, curve.group);
    node.last_group = std::max(node.last_group, curve.group);
    pulse.spend(8);
  }
  node.envelope = {{keys[0].low, keys[1].high}, {keys[0].high, keys[1].low}, keys[2], keys[3], {}};
  return keys;
}

// Halves the curves by the coordinate that varies most. Groups that never meet are parted first, and equal
// curves by their places.
template <int kAxes>
void split(std::span<TreeCurve<kAxes>> curves, uint64_t middle, std::span<const Extent<kAxes>> keys,
           Grouping grouping, Pulse& pulse) {
  const auto width = [&](int key) {
    return keys[key / kAxes].high[key % kAxes] - keys[key / kAxes].low[key % kAxes];
  };
  int widest = 0;
  for (int key = 1; key < static_cast<int>(keys.size()) * kAxes; ++key) {
    if (width(key) > width(widest)) widest = key;
  }
  const auto rank = [&](const TreeCurve<kAxes>& curve) {
    return std::tuple(grouping == Grouping::kWithin ? curve.group : 0,
                      key_point(curve.sketch, widest / kAxes)[widest % kAxes], curve.place);
  };
  std::nth_element(curves.begin(), curves.begin() + middle, curves.end(),
                   [&](const TreeCurve<kAxes>& a, const TreeCurve<kAxes>& b) {
                     pulse.spend(8);
                     return rank(a) < rank(b);
                   });
}

}  // namespace

template <int kAxes>
Sketch<kAxes> sketch_probe(const Curves& curves, uint64_t curve, Pulse& pulse) {
  const uint64_t begin = curves.first_sample(curve);
  const uint64_t end = curves.first_sample(curve + 1);
  const Position<kAxes> first = sample_at<kAxes>(curves, begin);
  Sketch<kAxes> sketch{{first, first}, {first, sample_at<kAxes>(curves, end - 1), 0}};
  for (uint64_t i = begin + 1; i < end; i += kBetweenPolls) {
    const uint64_t count = std::min(kBetweenPolls, end - i);
    for (int axis = 0; axis < kAxes; ++axis) {
      widen(sketch.box.low[axis], sketch.box.high[axis], coordinates(curves, axis) + i, count);
    }
    pulse.spend(count);
  }
  pulse.spend(16);
  return sketch;
}

template <int kAxes>
CurveTree<kAxes>::CurveTree(const JoinJob& job, const Call& call)
    : curves_(call.memory, size_of(job.b)), nodes_(call.memory) {
  int depth = 0;
  while (kLeafCurves << depth < curves_.size()) ++depth;
  nodes_.resize(size_t{2} << depth);
  nodes_[0] = {};
  view_ = {nodes_.data(), curves_.data(), curves_.size(), depth, std::get<CurveOptions>(job.measure)};
  gather_curves(job, call);

  const bool has_capsules = is_one_sided(view_.options);
  const size_t key_points = has_capsules || view_.options.measure == Measure::kFrechet ? kKeyPoints : 2;
  for (int level = 0; level <= depth; ++level) {
    const uint32_t first = uint32_t{1} << level;
    parallel_for(call, first, 1 + first / 256, [&](Range range, int /*worker*/, Pulse& pulse) {
      for (auto node = static_cast<uint32_t>(first + range.begin); node < first + range.end; ++node) {
        const Range own = view_.curves_of(node, level);
        const std::span<TreeCurve<kAxes>> members(&curves_[own.begin], own.size());
        const KeyExtents<kAxes> keys = survey<kAxes>(members, nodes_[node], pulse);
        Envelope<kAxes>& envelope = nodes_[node].envelope;
        if (has_capsules) envelope.capsule = joint_capsule<kAxes>(members, envelope, pulse);
        if (level == depth) continue;
        split<kAxes>(members, view_.curves_of(2 * node, level + 1).size(), {keys.data(), key_points},
                     job.rules.grouping, pulse);
      }
    });
  }
}

template <int kAxes>
void CurveTree<kAxes>::gather_curves(const JoinJob& job, const Call& call) {
  const auto& b = std::get<Curves>(job.b);
  parallel_for(call, b.size(), 64, [&](Range range, int /*worker*/, Pulse& pulse) {
    for (uint64_t row = range.begin; row < range.end; ++row) {
      curves_[row] = {sketch_target<kAxes>(b, row, view_.options, pulse), static_cast<uint32_t>(row),
                      job.order[row], job.groups.empty() ? 0 : job.groups[row]};
    }
  });
}

template class CurveTree<2>;
template Sketch<2> sketch_probe<2>(const Curves& curves, uint64_t curve, Pulse& pulse);

}  // namespace vs
