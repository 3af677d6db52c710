// The planar formulas on Highway vectors, and the loads that feed them. Included once for each target.
#if defined(VS_CPU_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VS_CPU_LANES_INL_H
#undef VS_CPU_LANES_INL_H
#else
#define VS_CPU_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>

#include "core/plane.h"
#include "core/samples.h"

HWY_BEFORE_NAMESPACE();
namespace vs::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr Tag kTag;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kTag));

using vs::greater;
using vs::lesser;

VS_INLINE Vector lesser(Vector a, Vector b) { return hn::Min(a, b); }
VS_INLINE Vector greater(Vector a, Vector b) { return hn::Max(a, b); }
VS_INLINE Mask both(Mask a, Mask b) { return hn::And(a, b); }
VS_INLINE bool any(Mask a) { return !hn::AllFalse(kTag, a); }
VS_INLINE Vector choose(Mask condition, Vector yes, Vector no) { return hn::IfThenElse(condition, yes, no); }
VS_INLINE Vector zero_like(Vector /*value*/) { return hn::Zero(kTag); }

#define VS_LANES std::same_as<Vector>
#include "core/plane-inl.h"
#undef VS_LANES

VS_INLINE Vector splat(double value) { return hn::Set(kTag, value); }
VS_INLINE Point<Vector> splat(Point<double> p) { return {splat(p.x), splat(p.y)}; }
VS_INLINE Segment<Vector> splat(Segment<double> s) { return {splat(s.from), splat(s.to)}; }

VS_INLINE Vector load(const double* values) { return hn::LoadU(kTag, values); }
VS_INLINE void store(Vector v, double* values) { hn::StoreU(v, kTag, values); }

// May overshoot either end by Curves::kPadding.
VS_INLINE Point<Vector> load(const Samples<double>& samples, int i) {
  return {load(samples.x + i), load(samples.y + i)};
}

VS_INLINE Mask first_lanes(int count) {
  return hn::FirstN(kTag, static_cast<size_t>(HWY_MIN(count, kLanes)));
}
VS_INLINE double least_lane(Vector v) { return hn::GetLane(hn::MinOfLanes(kTag, v)); }
VS_INLINE double greatest_lane(Vector v) { return hn::GetLane(hn::MaxOfLanes(kTag, v)); }

VS_INLINE unsigned lane_bits(Mask mask) {
  std::array<uint8_t, 8> bits{};
  hn::StoreMaskBits(kTag, mask, bits.data());
  return bits[0];
}

// Some lane must have it.
VS_INLINE int lane_with(Vector v, double value) {
  return static_cast<int>(hn::FindFirstTrue(kTag, hn::Eq(v, splat(value))));
}

}  // namespace vs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
