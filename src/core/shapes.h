// Points, segments and boxes, and their arithmetic for one lane.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

#ifdef __CUDACC__
#define VS_INLINE __host__ __device__ __forceinline__
#else
#define VS_INLINE inline __attribute__((always_inline))
#endif

// Unrolls a short loop, which keeps the arrays that it indexes in registers.
#ifdef __CUDA_ARCH__
#define VS_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define VS_UNROLL
#else
#define VS_UNROLL _Pragma("GCC unroll 8")
#endif

namespace vs {

template <std::floating_point Real>
constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

// A space is named by its number of axes. On the sphere a point is a unit vector, a segment is a great-circle
// arc, and a squared distance is that of the chord, which grows with the angle.
constexpr int kPlane = 2;
constexpr int kSphere = 3;

// Calls `action` with the number of axes as a compile-time constant.
template <class Action>
decltype(auto) with_axes(int axes, Action action) {
  if (axes == kSphere) return action(std::integral_constant<int, kSphere>{});
  return action(std::integral_constant<int, kPlane>{});
}

template <class V, int kAxes = kPlane>
struct Point {
  V x;
  V y;

  VS_INLINE V& operator[](int axis) { return axis == 0 ? x : y; }
  VS_INLINE const V& operator[](int axis) const { return axis == 0 ? x : y; }
};

template <class V>
struct Point<V, kSphere> {
  V x;
  V y;
  V z;

  VS_INLINE V& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  VS_INLINE const V& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

template <class V, int kAxes = kPlane>
struct Segment {
  Point<V, kAxes> from;
  Point<V, kAxes> to;
};

template <class V, int kAxes = kPlane>
struct Box {
  Point<V, kAxes> low;
  Point<V, kAxes> high;
};

// Where the perpendicular from a point meets a segment, if it does so between the ends.
template <class V, int kAxes, class Condition>
struct Foot {
  Point<V, kAxes> point;
  Condition exists;
};

// No coordinate is NaN, so these need not pay for fmin() and fmax()'s care of it.
VS_INLINE double lesser(double a, double b) { return a < b ? a : b; }
VS_INLINE double greater(double a, double b) { return a > b ? a : b; }
// Only cards compute in binary32, where these are single instructions.
VS_INLINE float lesser(float a, float b) { return fminf(a, b); }
VS_INLINE float greater(float a, float b) { return fmaxf(a, b); }

VS_INLINE bool both(bool a, bool b) { return a && b; }
VS_INLINE bool any(bool a) { return a; }
VS_INLINE double square_root(double value) { return sqrt(value); }

template <std::floating_point Real>
VS_INLINE Real choose(bool condition, Real yes, Real no) {
  return condition ? yes : no;
}

template <std::floating_point Real>
VS_INLINE Real zero_like(Real /*value*/) {
  return 0;
}

VS_INLINE double constant_like(double /*value*/, double constant) { return constant; }

#define VS_LANES std::floating_point
#include "core/shapes-inl.h"
#undef VS_LANES

template <int kAxes, class Real>
VS_INLINE Point<Real, kAxes> on_every_axis(Real value) {
  Point<Real, kAxes> p{};
  VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) p[axis] = value;
  return p;
}

template <class Real, int kAxes = kPlane>
VS_INLINE Box<Real, kAxes> empty_box() {
  return {on_every_axis<kAxes>(kInfinity<Real>), on_every_axis<kAxes>(-kInfinity<Real>)};
}

template <class Real, int kAxes>
VS_INLINE Box<Real, kAxes> joint_box(Box<Real, kAxes> a, Box<Real, kAxes> b) {
  return {lesser(a.low, b.low), greater(a.high, b.high)};
}

template <int kAxes>
VS_INLINE Box<double, kAxes> widened(Box<double, kAxes> box, double margin) {
  return {box.low - on_every_axis<kAxes>(margin), box.high + on_every_axis<kAxes>(margin)};
}

// The size of the largest coordinate in the box.
template <int kAxes>
VS_INLINE double magnitude(Box<double, kAxes> box) {
  double size = 0;
  VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) size =
      greater(size, greater(-box.low[axis], box.high[axis]));
  return size;
}

}  // namespace vs
