// The searches among shapes with one number in place of a vector: for the card's threads, and for building.
#pragma once

#include "core/one_lane.h"
#include "core/shapes/searches.h"

namespace vs::one_lane {

template <SpaceKind kSpace>
VS_INLINE Point<double, kSpace> load(const Samples<double, kSpace>& samples, int i) {
  return samples[i];
}

template <SpaceKind kSpace>
VS_INLINE Point<double, kSpace> load(const Point<NodeValues, kSpace>& points, int i) {
  Point<double, kSpace> p{};
  VS_UNROLL for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) p[axis] = points[axis][i];
  return p;
}

#include "core/shapes/searches-inl.h"

}  // namespace vs::one_lane
