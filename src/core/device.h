#pragma once

#include <cstdint>
#include <string>

namespace vs {

// What the kernels spend on one pair of samples, in binary64 operations.
constexpr double kCostOfCell = 16;

// A row of VS_Devices(). Where there is no card at all, one with index -1 says why.
struct Device {
  int index = -1;
  std::string name;
  std::string compute_capability;
  uint64_t memory_bytes = 0;
  double binary64_rate = 0;  // additions or multiplications a second, at the peak
  std::string problem;       // a sentence; empty if the card is usable
};

}  // namespace vs
