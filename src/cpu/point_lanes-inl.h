// The searches of a PointTree on Highway vectors. Included once for each target.
#if defined(VS_CPU_POINT_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VS_CPU_POINT_LANES_INL_H
#undef VS_CPU_POINT_LANES_INL_H
#else
#define VS_CPU_POINT_LANES_INL_H
#endif

#include "core/call.h"
#include "core/point_tree.h"
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vs::HWY_NAMESPACE {

#include "core/point_search-inl.h"

// On the CPU a search is never given up, but its pulse may throw.
struct PulseMeter {
  Pulse& pulse;

  VS_INLINE bool spend(uint32_t work) {
    pulse.spend(work);
    return true;
  }
};

}  // namespace vs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
