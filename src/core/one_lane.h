// One number in place of a vector, so that what is written for lanes also serves a thread of the card, and
// scalar code.
#pragma once

#include "core/shapes.h"

namespace vs::one_lane {

using Vector = double;
using Mask = bool;
constexpr int kLanes = 1;

template <class Value>
VS_INLINE Value splat(Value value) {
  return value;
}

VS_INLINE double load(const double* values) { return *values; }
VS_INLINE void store(double value, double* values) { *values = value; }
VS_INLINE bool first_lanes(int count) { return count > 0; }
VS_INLINE unsigned lane_bits(bool mask) { return mask ? 1 : 0; }
VS_INLINE double least_lane(double value) { return value; }

}  // namespace vs::one_lane
