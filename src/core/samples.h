#pragma once

#include <cstdint>

#include "core/curves.h"
#include "core/plane.h"

namespace vs {

// The samples of one curve. There are at most kMaxSamples, so an int counts them.
template <class Real>
struct Samples {
  const Real* x = nullptr;
  const Real* y = nullptr;
  int count = 0;

  VS_INLINE Point<Real> operator[](int i) const { return {x[i], y[i]}; }
};

inline Samples<double> samples_of(const Curves& curves, uint64_t curve) {
  const uint64_t first = curves.first_sample(curve);
  return {curves.x.data() + first, curves.y.data() + first, static_cast<int>(curves.sample_count(curve))};
}

}  // namespace vs
