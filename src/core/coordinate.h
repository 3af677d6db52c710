#pragma once

#include <cmath>

#include "core/error.h"

namespace vs {

// Squared distances of such coordinates stay finite.
constexpr double kMaxCoordinate = 1e150;

[[noreturn]] inline void refuse_coordinate(double value) {
  throw BadValue(Cause::kOutOfRange, "coordinate is not finite, or too large",
                 concat("has a coordinate of ", std::isnan(value) ? std::abs(value) : value, "."),
                 "Coordinates must be finite and at most 1e150 in size. Filter out or repair the value.");
}

inline double checked_coordinate(double value) {
  if (!(std::abs(value) <= kMaxCoordinate)) refuse_coordinate(value);
  return value;
}

}  // namespace vs
