// Emulation: the CUB calls that the kernels make, by the standard library.
#pragma once

#include <cuda_runtime.h>

#include <numeric>

// NOLINTBEGIN: the names and signatures are CUB's
namespace cub {

struct DeviceScan {
  template <class T>
  static cudaError_t ExclusiveSum(void* scratch, size_t&, T* values, size_t count, cudaStream_t) {
    if (scratch != nullptr) std::exclusive_scan(values, values + count, values, T{});
    return cudaSuccess;
  }
};

}  // namespace cub
// NOLINTEND
