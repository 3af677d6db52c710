// Emulation: the CUB calls that the kernels make, by the standard library.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <numeric>
#include <vector>

// NOLINTBEGIN: the names and signatures are CUB's
namespace cub {

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* first, T* second) : current(first), alternate(second) {}
  T* Current() { return current; }

  void permute(const std::vector<size_t>& order) {
    for (size_t i = 0; i < order.size(); ++i) alternate[i] = current[order[i]];
    std::swap(current, alternate);
  }

  T* current;
  T* alternate;
};

struct DeviceRadixSort {
  template <class Value>
  static cudaError_t SortPairs(void* scratch, size_t&, DoubleBuffer<uint64_t>& keys,
                               DoubleBuffer<Value>& values, size_t count, int begin_bit, int end_bit,
                               cudaStream_t) {
    if (scratch == nullptr || begin_bit == end_bit) return cudaSuccess;
    const auto digits = [&](size_t i) { return keys.current[i] >> begin_bit << (64 - end_bit + begin_bit); };
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return digits(a) < digits(b); });
    keys.permute(order);
    values.permute(order);
    return cudaSuccess;
  }
};

}  // namespace cub
// NOLINTEND
