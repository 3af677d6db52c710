// The shapes of the plane, and its formulas for one lane.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>

#ifdef __CUDACC__
#define VS_INLINE __host__ __device__ __forceinline__
#else
#define VS_INLINE inline __attribute__((always_inline))
#endif

namespace vs {

template <std::floating_point Real>
constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

template <class V>
struct Point {
  V x;
  V y;
};

template <class V>
struct Segment {
  Point<V> from;
  Point<V> to;
};

template <class V>
struct Box {
  Point<V> low;
  Point<V> high;
};

// No coordinate is NaN, so these need not pay for fmin() and fmax()'s care of it.
VS_INLINE double lesser(double a, double b) { return a < b ? a : b; }
VS_INLINE double greater(double a, double b) { return a > b ? a : b; }
// Only cards compute in binary32, where these are single instructions.
VS_INLINE float lesser(float a, float b) { return fminf(a, b); }
VS_INLINE float greater(float a, float b) { return fmaxf(a, b); }

VS_INLINE bool both(bool a, bool b) { return a && b; }
VS_INLINE bool any(bool a) { return a; }

template <std::floating_point Real>
VS_INLINE Real choose(bool condition, Real yes, Real no) {
  return condition ? yes : no;
}

template <std::floating_point Real>
VS_INLINE Real zero_like(Real /*value*/) {
  return 0;
}

#define VS_LANES std::floating_point
#include "core/plane-inl.h"
#undef VS_LANES

template <class Real>
VS_INLINE Box<Real> empty_box() {
  return {{kInfinity<Real>, kInfinity<Real>}, {-kInfinity<Real>, -kInfinity<Real>}};
}

template <class Real>
VS_INLINE Box<Real> joint_box(Box<Real> a, Box<Real> b) {
  return {{lesser(a.low.x, b.low.x), lesser(a.low.y, b.low.y)},
          {greater(a.high.x, b.high.x), greater(a.high.y, b.high.y)}};
}

// The size of the largest coordinate in the box.
VS_INLINE double magnitude(Box<double> box) {
  return greater(greater(-box.low.x, box.high.x), greater(-box.low.y, box.high.y));
}

}  // namespace vs
