// Lower bounds of the distance from one curve to another, or to any of a set, in a space of kAxes axes.
// Those from boxes and ends need no margin: they round as the distances do, and rounding is monotonic.
#pragma once

#include <array>
#include <cmath>

#include "core/curves/curve_job.h"
#include "core/curves/ruler.h"

namespace vs {

template <int kAxes>
using Position = std::array<double, kAxes>;

template <int kAxes>
struct Extent {
  Position<kAxes> low;
  Position<kAxes> high;

  VS_INLINE void include(const Position<kAxes>& p) {
    for (int axis = 0; axis < kAxes; ++axis) {
      low[axis] = lesser(low[axis], p[axis]);
      high[axis] = greater(high[axis], p[axis]);
    }
  }

  // How far apart the two are along one axis.
  [[nodiscard]] VS_INLINE double gap(const Extent& other, int axis) const {
    return greater(greater(low[axis] - other.high[axis], other.low[axis] - high[axis]), 0.0);
  }

  [[nodiscard]] VS_INLINE double squared_gap(const Position<kAxes>& p) const {
    double sum = 0;
    for (int axis = 0; axis < kAxes; ++axis) sum += gap({p, p}, axis) * gap({p, p}, axis);
    return sum;
  }
};

// All within `radius` of a chord. It holds a long diagonal line tightly, which no box does.
template <int kAxes>
struct Capsule {
  // Far more than the share of a length, or of a coordinate, that rounding can cost.
  static constexpr double kMargin = 0x1p-44;

  Position<kAxes> from;
  Position<kAxes> to;
  double radius;

  [[nodiscard]] VS_INLINE double squared_distance_to_chord(const Position<kAxes>& p) const {
    double along = 0;
    double length2 = 0;
    for (int axis = 0; axis < kAxes; ++axis) {
      along += (p[axis] - from[axis]) * (to[axis] - from[axis]);
      length2 += (to[axis] - from[axis]) * (to[axis] - from[axis]);
    }
    const double t = along <= 0 ? 0 : along >= length2 ? 1 : along / length2;
    double sum = 0;
    for (int axis = 0; axis < kAxes; ++axis) {
      const double offset = (p[axis] - from[axis]) - t * (to[axis] - from[axis]);
      sum += offset * offset;
    }
    return sum;
  }

  // Of the distance from the farther of two points to anything inside. It may be negative.
  [[nodiscard]] VS_INLINE double lower_bound(const Position<kAxes>& p, const Position<kAxes>& q) const {
    return sqrt(greater(squared_distance_to_chord(p), squared_distance_to_chord(q))) * (1 - kMargin) - radius;
  }
};

// For the rounding of coordinates of this size, and for what underflows.
template <int kAxes>
VS_INLINE double margin_for(const Extent<kAxes>& box) {
  double size = 0;
  for (int axis = 0; axis < kAxes; ++axis) size = greater(size, greater(-box.low[axis], box.high[axis]));
  return Capsule<kAxes>::kMargin * size + 1e-150;
}

// What the bounds know of one curve. The capsule's chord joins its first sample to its last.
template <int kAxes>
struct Sketch {
  Extent<kAxes> box;
  Capsule<kAxes> capsule;
  double bulge;  // how far the arcs that are measured to may stray from their chords, which the above hold
};

// What they know of a set of curves.
template <int kAxes>
struct Envelope {
  Extent<kAxes> outer;  // the lowest of the boxes' low sides, and the highest of their high ones
  Extent<kAxes> inner;  // the highest low sides and the lowest high ones, which may cross
  Extent<kAxes> firsts;
  Extent<kAxes> lasts;
  Capsule<kAxes> capsule;
  double bulge;

  static VS_INLINE Envelope of(const Sketch<kAxes>& curve) {
    const Capsule<kAxes>& chord = curve.capsule;
    return {curve.box, curve.box, {chord.from, chord.from}, {chord.to, chord.to}, chord, curve.bulge};
  }
};

// Whether the measure lets the second curve stray from the first. Its own sides then bound nothing.
VS_INLINE bool is_one_sided(const CurveOptions& options) {
  return options.measure == Measure::kHausdorff ? options.directed : options.partial != Partial::kNone;
}

// Each side of `sides` has a sample on it or beyond, which lies in `box` and must reach `target`.
template <int kAxes>
VS_INLINE double squared_overhang(const Extent<kAxes>& sides, const Extent<kAxes>& box,
                                  const Extent<kAxes>& target) {
  double worst = 0;
  for (int side = 0; side < kAxes; ++side) {
    const double overhang =
        greater(greater(target.low[side] - sides.low[side], sides.high[side] - target.high[side]), 0.0);
    double sum = 0;
    for (int axis = 0; axis < kAxes; ++axis) {
      const double offset = axis == side ? overhang : box.gap(target, axis);
      sum += offset * offset;
    }
    worst = greater(worst, sum);
  }
  return worst;
}

// Every coupling joins the first samples, and unless it is partial the last ones.
template <int kAxes>
VS_INLINE double squared_end_bound(const Capsule<kAxes>& a, const Extent<kAxes>& firsts,
                                   const Extent<kAxes>& lasts, Partial partial) {
  const double start = firsts.squared_gap(a.from);
  return partial == Partial::kNone ? greater(start, lasts.squared_gap(a.to)) : start;
}

// From a bound of the squared distance to chords, one of that to their arcs.
template <int kAxes>
VS_INLINE double past_bulge(double squared, double bulge) {
  if (kAxes == kPlane || bulge == 0) return squared;
  const double distance = greater(sqrt(squared) - bulge, 0.0);
  return distance * distance;
}

// It stops improving once it is above `enough`.
template <int kAxes>
VS_INLINE double squared_lower_bound(const Sketch<kAxes>& a, const Envelope<kAxes>& b,
                                     const CurveOptions& options, double enough) {
  double squared = 0;
  if (options.measure == Measure::kFrechet && options.partial != Partial::kAny) {
    squared = squared_end_bound(a.capsule, b.firsts, b.lasts, options.partial);
    if (options.any_direction) {
      squared = lesser(squared, squared_end_bound(a.capsule, b.lasts, b.firsts, options.partial));
    }
    if (squared > enough) return squared;
  }
  squared = greater(squared, past_bulge<kAxes>(squared_overhang(a.box, a.box, b.outer), b.bulge));
  if (squared > enough) return squared;
  if (is_one_sided(options)) {
    const double aside = greater(b.capsule.lower_bound(a.capsule.from, a.capsule.to) - b.bulge, 0.0);
    return greater(squared, aside * aside);
  }
  return greater(squared, past_bulge<kAxes>(squared_overhang(b.inner, b.outer, a.box), a.bulge));
}

// Never above the distance, as it is returned, from `a` to any curve of `b`. It stops improving once it is
// beyond `reach`.
template <int kAxes>
VS_INLINE double lower_bound(const Sketch<kAxes>& a, const Envelope<kAxes>& b, const CurveOptions& options,
                             double reach) {
  if constexpr (kAxes == kPlane) {
    return sqrt(squared_lower_bound(a, b, options, reach * reach));
  } else {
    const double angle = reach / options.radius;
    return Ruler{options.radius}.least_arc(squared_lower_bound(a, b, options, angle * angle), reach);
  }
}

}  // namespace vs
