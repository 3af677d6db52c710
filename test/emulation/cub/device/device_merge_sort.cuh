// Emulation: the CUB calls that the kernels make, by the standard library.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>

// NOLINTBEGIN: the names and signatures are CUB's
namespace cub {

struct DeviceMergeSort {
  template <class T>
  static cudaError_t SortKeys(void* scratch, size_t&, T* keys, size_t count, auto less, cudaStream_t) {
    if (scratch != nullptr) std::sort(keys, keys + count, less);
    return cudaSuccess;
  }
};

}  // namespace cub
// NOLINTEND
