// Runs a grid one warp after another, with a fiber for each lane.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
struct dim3 {
  unsigned x, y, z;
};

inline thread_local dim3 threadIdx;
inline thread_local dim3 blockIdx;
// NOLINTEND(readability-identifier-naming)

namespace vs::emulation {

using LaneValues = std::array<uint64_t, 32>;

void run_grid(unsigned blocks, unsigned threads_in_block, const std::function<void()>& kernel);

// Waits until every lane of the warp has given its value. Aborts if one leaves the kernel instead.
const LaneValues& exchange(uint64_t value);

}  // namespace vs::emulation
