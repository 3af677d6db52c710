// Exact answers on which side of a segment a point lies, and whether two segments meet, in one form for both
// engines. A sign is computed in binary64 with a bound on its error, and exactly only within that bound
// (Shewchuk 1997, "Adaptive precision floating-point arithmetic and fast robust geometric predicates").
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/binary_parts.h"
#include "core/shapes.h"

// For what is large or cold. VS_INLINE would copy it to each call, and take minutes to compile.
#ifdef __CUDACC__
#define VS_OUTLINED __host__ __device__ __noinline__ inline
#else
#define VS_OUTLINED __attribute__((noinline)) inline
#endif

namespace vs {

using Direction3 = Point<double, kSphere>;

// A product of three doubles, as integers. Unlike an expansion of doubles, it cannot underflow.
struct ExactProduct {
  std::array<uint64_t, 3> mantissas{};
  int exponent = 0;  // the sum of the biased ones
  bool is_negative = false;
  bool is_zero = false;

  VS_INLINE void set_factor(int i, double value) {
    const BinaryParts parts(value);
    mantissas[i] = parts.mantissa;
    exponent += parts.shift + 1;
    is_negative = is_negative != (value < 0);
    is_zero = is_zero || value == 0;
  }

  // Adds it to a number in two's complement, whose lowest bit has the exponent `lowest`.
  VS_INLINE void add_to(uint64_t* sum, int words, int lowest) const {
    using Wide = unsigned __int128;
    constexpr int kWords = 4;
    const int shift = exponent - lowest;
    std::array<uint64_t, kWords> product{uint64_t{1} << shift % 64};
    for (const uint64_t mantissa : mantissas) {
      Wide carry = 0;
      for (uint64_t& word : product) {
        carry += static_cast<Wide>(word) * mantissa;
        word = static_cast<uint64_t>(carry);
        carry >>= 64;
      }
    }
    Wide carry = is_negative ? 1 : 0;
    for (int i = 0; shift / 64 + i < words; ++i) {
      const uint64_t word = i < kWords ? product[i] : 0;
      carry += static_cast<Wide>(sum[shift / 64 + i]) + (is_negative ? ~word : word);
      sum[shift / 64 + i] = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }
};

// The sign of the determinant with these rows.
VS_OUTLINED int exact_determinant_sign(Direction3 a, Direction3 b, Direction3 c) {
  constexpr int kMostExponent = 3 * 0x7FF;
  constexpr int kWordsAbove = 4;  // the greatest product's 159 bits, their shift, carries and the sign
  std::array<ExactProduct, 6> terms{};
  int lowest = kMostExponent;
  int highest = 0;
  for (int i = 0; i < 6; ++i) {
    ExactProduct& term = terms[i];
    term.is_negative = i >= 3;
    term.set_factor(0, a[i % 3]);
    term.set_factor(1, b[(i + 1 + i / 3) % 3]);
    term.set_factor(2, c[(i + 2 - i / 3) % 3]);
    if (term.is_zero) continue;
    lowest = term.exponent < lowest ? term.exponent : lowest;
    highest = term.exponent > highest ? term.exponent : highest;
  }
  if (highest == 0) return 0;

  const int words = (highest - lowest) / 64 + kWordsAbove;
  std::array<uint64_t, kMostExponent / 64 + kWordsAbove> sum;
  for (int i = 0; i < words; ++i) sum[i] = 0;
  for (const ExactProduct& term : terms) {
    if (!term.is_zero) term.add_to(sum.data(), words, lowest);
  }
  if (sum[words - 1] >> 63 != 0) return -1;
  for (int i = 0; i < words; ++i) {
    if (sum[i] != 0) return 1;
  }
  return 0;
}

template <SpaceKind kSpace>
VS_INLINE bool is_same(Point<double, kSpace> p, Point<double, kSpace> q) {
  VS_UNROLL for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) {
    if (p[axis] != q[axis]) return false;
  }
  return true;
}

// The error of a planar determinant is below this share of its products' sizes.
constexpr double kPlanarError = 0x1p-51;

// What products that underflow may add to the error of a determinant.
constexpr double kUnderflowError = 1e-300;

// 1 if p is to the left of the way from a to b, -1 if it is to the right, and 0 if the three are in line.
VS_OUTLINED int orientation(Point<double> a, Point<double> b, Point<double> p) {
  const Point<double> u = b - a;
  const Point<double> v = p - a;
  const double left = u.x * v.y;
  const double right = u.y * v.x;
  if (fabs(left - right) > kPlanarError * (fabs(left) + fabs(right)) + kUnderflowError)
    return left > right ? 1 : -1;
  // Shared vertices and level or upright segments are common, and need no arithmetic.
  if (is_same(p, b) || ((u.x == 0 || v.y == 0) && (u.y == 0 || v.x == 0))) return 0;
  return exact_determinant_sign({a.x, a.y, 1}, {b.x, b.y, 1}, {p.x, p.y, 1});
}

// The same for directions from the sphere's centre, as seen from outside.
VS_OUTLINED int orientation(Direction3 a, Direction3 b, Direction3 p) {
  const Direction3 u = b - a;
  const Direction3 v = p - a;
  double determinant = 0;
  double permanent = 0;
  VS_UNROLL for (int axis = 0; axis < 3; ++axis) {
    const double left = u[(axis + 1) % 3] * v[(axis + 2) % 3];
    const double right = u[(axis + 2) % 3] * v[(axis + 1) % 3];
    determinant += a[axis] * (left - right);
    permanent += fabs(a[axis]) * (fabs(left) + fabs(right));
  }
  if (fabs(determinant) > 0x1p-49 * permanent + kUnderflowError) return determinant > 0 ? 1 : -1;
  if (is_same(a, b) || is_same(p, a) || is_same(p, b)) return 0;
  return exact_determinant_sign(a, b, p);
}

VS_OUTLINED bool segments_meet(Segment<double> s, Segment<double> t) {
  VS_UNROLL for (int axis = 0; axis < 2; ++axis) {
    if (greater(s.from[axis], s.to[axis]) < lesser(t.from[axis], t.to[axis]) ||
        greater(t.from[axis], t.to[axis]) < lesser(s.from[axis], s.to[axis])) {
      return false;
    }
  }
  return orientation(s.from, s.to, t.from) * orientation(s.from, s.to, t.to) <= 0 &&
         orientation(t.from, t.to, s.from) * orientation(t.from, t.to, s.to) <= 0;
}

// For a direction in the arc's plane. Seen along an axis that is not in that plane, it turns from the start
// and on to the end as the arc does.
VS_OUTLINED bool is_on_arc(Direction3 p, Segment<double, kSphere> arc) {
  bool is_along_start = true;
  for (int axis = 0; axis < 3; ++axis) {
    Direction3 view{0, 0, 0};
    view[axis] = 1;
    const int turn = exact_determinant_sign(view, arc.from, arc.to);
    const int from_start = exact_determinant_sign(view, arc.from, p);
    if (turn != 0) return from_start != -turn && exact_determinant_sign(view, p, arc.to) != -turn;
    is_along_start = is_along_start && from_start == 0;
  }
  return is_along_start && dot(p, arc.from) > 0;
}

// The line in which two arcs' planes meet is a weighted sum of the ends of either, and the weights are these
// orientations. The arcs meet if the weights all have one sign.
VS_OUTLINED bool segments_meet(Segment<double, kSphere> s, Segment<double, kSphere> t) {
  const int t_to = orientation(s.from, s.to, t.from);
  const int t_from = -orientation(s.from, s.to, t.to);
  if (t_from * t_to < 0) return false;
  const int s_from = orientation(t.from, t.to, s.to);
  const int s_to = -orientation(t.from, t.to, s.from);
  const bool has_positive = t_from > 0 || t_to > 0 || s_from > 0 || s_to > 0;
  const bool has_negative = t_from < 0 || t_to < 0 || s_from < 0 || s_to < 0;
  if (has_positive || has_negative) return has_positive != has_negative;
  return is_on_arc(s.from, t) || is_on_arc(s.to, t) || is_on_arc(t.from, s) || is_on_arc(t.to, s);
}

// A way from a point to the outside of a ring. A vertex that lies on it counts for one side, so a point that
// is not on the ring is inside exactly if an odd number of segments cross.
template <SpaceKind kSpace>
struct Ray {
  // It goes to the right.
  Point<double> start;

  VS_INLINE Ray(Point<double> from, Point<double> /*vertex_of_ring*/) : start(from) {}

  [[nodiscard]] VS_INLINE bool crosses(Segment<double> s) const {
    const bool rises = s.from.y <= start.y;
    return rises != (s.to.y <= start.y) && orientation(s.from, s.to, start) == (rises ? 1 : -1);
  }
};

// It goes to the antipode of one of the ring's vertices, which is outside as the ring fits in a hemisphere.
template <>
struct Ray<kSphere> {
  Direction3 start;
  Direction3 vertex;

  VS_INLINE Ray(Direction3 from, Direction3 vertex_of_ring) : start(from), vertex(vertex_of_ring) {}

  [[nodiscard]] VS_INLINE bool crosses(Segment<double, kSphere> s) const {
    const bool rises = orientation(vertex, start, s.from) <= 0;
    if (rises == (orientation(vertex, start, s.to) <= 0)) return false;
    const int side = rises ? 1 : -1;
    return orientation(s.from, s.to, start) == side && orientation(s.from, s.to, vertex) == side;
  }
};

}  // namespace vs
