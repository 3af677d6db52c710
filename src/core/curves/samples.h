#pragma once

#include <cstdint>

#include "core/curves/curves.h"
#include "core/shapes.h"

namespace vs {

// The samples of one curve. There are at most kMaxSamples, so an int counts them.
template <class Real, int kAxes = kPlane>
struct Samples {
  Point<const Real*, kAxes> axes{};
  int count = 0;

  VS_INLINE Point<Real, kAxes> operator[](int i) const {
    Point<Real, kAxes> p{};
    VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) p[axis] = axes[axis][i];
    return p;
  }

  [[nodiscard]] VS_INLINE Samples slice(uint64_t first, int length) const {
    Samples part{axes, length};
    VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) part.axes[axis] += first;
    return part;
  }
};

template <int kAxes = kPlane>
Samples<double, kAxes> samples_of(const Curves& curves, uint64_t curve) {
  Samples<double, kAxes> all;
  VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) all.axes[axis] = curves.coordinates(axis).data();
  return all.slice(curves.first_sample(curve), static_cast<int>(curves.sample_count(curve)));
}

}  // namespace vs
