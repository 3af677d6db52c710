// What the engines' Hausdorff searches have in common.
#pragma once

#include <cmath>

#include "core/plane.h"

namespace vs {

// Below every squared distance and every settling_distance().
constexpr double kSettled = -1;

// A sample whose squared distance to a vertex of the target is at most this cannot be farther than `farthest`
// from the target's segments. The foot on a segment is rounded, so it may be a little worse than the vertex:
// by a few units in the last place of the coordinates, or by what underflows.
VS_INLINE double settling_distance(double farthest, double target_magnitude) {
  const double distance = sqrt(farthest);
  const double safe = distance - (0x1p-46 * (distance + target_magnitude) + 1e-150);
  return safe > 0 ? safe * safe : kSettled / 2;
}

template <class Real>
VS_INLINE Point<Real> nearer_end(Point<Real> p, Segment<Real> s) {
  return squared_distance(p, s.from) < squared_distance(p, s.to) ? s.from : s.to;
}

}  // namespace vs
