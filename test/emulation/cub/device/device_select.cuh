// Emulation: the CUB calls that the kernels make, by the standard library.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>

// NOLINTBEGIN: the names and signatures are CUB's
namespace cub {

struct DeviceSelect {
  template <class T>
  static cudaError_t If(void* scratch, size_t&, T* values, uint64_t* kept, size_t count, auto keep,
                        cudaStream_t) {
    if (scratch != nullptr)
      *kept = std::remove_if(values, values + count, [&](const T& v) { return !keep(v); }) - values;
    return cudaSuccess;
  }
};

}  // namespace cub
// NOLINTEND
