#pragma once

#include <cmath>

#include "core/plane.h"

namespace vs {

// Thresholds test the distance as it is returned. `squared <= squared_limit(r)` is exactly `sqrt(squared) <=
// r`, which `squared <= r * r` is not: several squares have the same rounded root.
VS_INLINE double squared_limit(double distance) {
  double limit = distance * distance;
  while (sqrt(limit) > distance) limit = nextafter(limit, 0.0);
  while (limit < kInfinity<double> && sqrt(nextafter(limit, kInfinity<double>)) <= distance) {
    limit = nextafter(limit, kInfinity<double>);
  }
  return limit;
}

}  // namespace vs
