#pragma once

#include <cmath>

#include "core/plane.h"

namespace vs {

// The largest square whose `root` is at most `distance`, from an estimate that is a few units in the last
// place off. The root must never fall.
template <class Root>
VS_INLINE double last_within(double distance, double estimate, Root root) {
  double limit = estimate;
  while (root(limit) > distance) limit = nextafter(limit, 0.0);
  while (limit < kInfinity<double> && root(nextafter(limit, kInfinity<double>)) <= distance) {
    limit = nextafter(limit, kInfinity<double>);
  }
  return limit;
}

// Thresholds test the distance as it is returned. `squared <= squared_limit(r)` is exactly `sqrt(squared) <=
// r`, which `squared <= r * r` is not: several squares have the same rounded root.
VS_INLINE double squared_limit(double distance) {
  return last_within(distance, distance * distance, [](double squared) { return sqrt(squared); });
}

}  // namespace vs
