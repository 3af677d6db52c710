// From Hopper on, CUB lets the kernels of a merge sort overlap. In CUDA 12.9 and 13.0 one of them reads its
// partitions before it waits for the kernel that writes them (NVIDIA/cccl#5456), so beside other streams the
// sort can fault or go wrong. Those releases ignore the public switch for the overlap, and need their own
// unset.
#define CCCL_DISABLE_PDL
#if __has_include(<cuda/std/__cccl/cuda_capabilities.h>)
#include <cuda/std/__cccl/cuda_capabilities.h>

#include <cub/version.cuh>
#if CUB_VERSION <= 300001
#undef _CCCL_HAS_PDL
#define _CCCL_HAS_PDL 0
#endif
#endif

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "kernels/library.cuh"

namespace vs::gpu {
namespace {

// CUB is called twice: first to ask how much scratch space it needs.
template <class Algorithm>
void with_scratch(const Stream& stream, Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  const DeviceArray<std::byte> scratch(stream, bytes + 1);
  check(algorithm(scratch.data(), bytes));
}

template <class T>
void settle(const Stream& stream, cub::DoubleBuffer<T>& sorted, std::span<T> home) {
  if (sorted.Current() == home.data()) return;
  check(
      cudaMemcpyAsync(home.data(), sorted.Current(), home.size_bytes(), cudaMemcpyDefault, stream.handle()));
}

struct ComesBefore {
  VS_INLINE bool operator()(const Match& first, const Match& second) const {
    return comes_before(first, second);
  }
};

struct IsFinite {
  VS_INLINE bool operator()(const Match& match) const { return match.distance < kInfinity<double>; }
};

}  // namespace

void exclusive_sum(const Stream& stream, std::span<uint64_t> values) {
  with_scratch(stream, [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(), static_cast<uint32_t>(values.size()),
                                         stream.handle());
  });
}

void sort_by_key(const Stream& stream, std::span<uint64_t> keys, std::span<uint32_t> values, int bits) {
  const DeviceArray<uint64_t> spare_keys(stream, keys.size());
  const DeviceArray<uint32_t> spare_values(stream, values.size());
  cub::DoubleBuffer<uint64_t> both_keys(keys.data(), spare_keys.data());
  cub::DoubleBuffer<uint32_t> both_values(values.data(), spare_values.data());
  with_scratch(stream, [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values,
                                           static_cast<uint32_t>(keys.size()), 0, bits, stream.handle());
  });
  settle(stream, both_keys, keys);
  settle(stream, both_values, values);
}

void sort_matches(const Stream& stream, std::span<Match> matches) {
  with_scratch(stream, [&](void* scratch, size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(scratch, bytes, matches.data(),
                                          static_cast<uint32_t>(matches.size()), ComesBefore{},
                                          stream.handle());
  });
}

uint64_t remove_infinite(const Stream& stream, std::span<Match> matches) {
  const DeviceArray<uint64_t> kept(stream, 1);
  with_scratch(stream, [&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, matches.data(), kept.data(),
                                 static_cast<int64_t>(matches.size()), IsFinite{}, stream.handle());
  });
  uint64_t count = 0;
  stream.copy(&count, kept.data(), sizeof count);
  return count;
}

}  // namespace vs::gpu
