// What the 32 lanes of a warp do together. All lanes must make each of these calls.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "core/plane.h"

#define VS_DEVICE __device__ __forceinline__

namespace vs::gpu {

constexpr int kWarp = 32;
constexpr int kWarpsInBlock = 4;
constexpr int kThreadsInBlock = kWarp * kWarpsInBlock;
constexpr unsigned kAllLanes = 0xFFFFFFFF;

VS_DEVICE int lane() { return static_cast<int>(threadIdx.x % kWarp); }
VS_DEVICE uint32_t warp_index() { return blockIdx.x * kWarpsInBlock + threadIdx.x / kWarp; }
VS_DEVICE uint64_t thread_index() { return uint64_t{blockIdx.x} * kThreadsInBlock + threadIdx.x; }

// The warps that give `threads` threads.
constexpr uint64_t warps_for(uint64_t threads) { return (threads + kWarp - 1) / kWarp; }

template <class T>
VS_DEVICE T from_lane(T value, int source) {
  return __shfl_sync(kAllLanes, value, source);
}

// Lane 0 gets its own.
template <class T>
VS_DEVICE T from_previous_lane(T value) {
  return __shfl_up_sync(kAllLanes, value, 1);
}

VS_DEVICE unsigned lanes_where(bool condition) { return __ballot_sync(kAllLanes, condition); }
VS_DEVICE int lowest_lane(unsigned lanes) { return __ffs(static_cast<int>(lanes)) - 1; }

template <class T, class Combine>
VS_DEVICE T fold_lanes(T value, Combine combine) {
#pragma unroll
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

VS_DEVICE int greatest_lane(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kAllLanes, value);
#else
  return fold_lanes(value, [](int a, int b) { return a > b ? a : b; });
#endif
}

// Squared distances are never negative, so they order as their bit patterns do. These are the leading 32.
VS_DEVICE int leading_bits(double distance) { return __double2hiint(distance); }
VS_DEVICE int leading_bits(float distance) { return __float_as_int(distance); }

// The lowest lane with the least of the distances, which are not negative.
template <class Real>
VS_DEVICE int lane_of_least(Real distance) {
  const int bits = -leading_bits(distance);
  const unsigned tied = lanes_where(bits == greatest_lane(bits));
  if (sizeof(Real) == sizeof(int) || (tied & (tied - 1)) == 0) return lowest_lane(tied);
  return lowest_lane(
      lanes_where(distance == fold_lanes(distance, [](Real a, Real b) { return lesser(a, b); })));
}

template <class Real>
VS_DEVICE Real least_lane(Real distance) {
  return from_lane(distance, lane_of_least(distance));
}

// For distances, which are not negative. Any one lane may call these.
VS_DEVICE void atomic_lower(double* target, double distance) {
  atomicMin(reinterpret_cast<long long*>(target), __double_as_longlong(distance));
}

VS_DEVICE void atomic_raise(double* target, double distance) {
  atomicMax(reinterpret_cast<long long*>(target), __double_as_longlong(distance));
}

}  // namespace vs::gpu
