#pragma once

#include <cstdint>
#include <cstring>

#include "core/shapes.h"

namespace vs {

// A finite magnitude is mantissa * 2^(shift + kLeastExponent).
struct BinaryParts {
  static constexpr int kLeastExponent = -1074;
  static constexpr int kFractionBits = 52;

  VS_INLINE explicit BinaryParts(double value) {
    const uint64_t bits = bits_of(value);
    const int biased = static_cast<int>(bits >> kFractionBits & 0x7FF);
    const uint64_t leading_one = uint64_t{1} << kFractionBits;
    mantissa = (bits & (leading_one - 1)) | (biased > 0 ? leading_one : 0);
    shift = biased > 0 ? biased - 1 : 0;
  }

  static VS_INLINE uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }

  // The `bits` bits of the magnitude from 2^exponent up.
  [[nodiscard]] VS_INLINE int64_t digit(int exponent, int bits) const {
    const int up = shift + kLeastExponent - exponent;
    if (up <= -64 || up >= 64) return 0;
    const uint64_t aligned = up >= 0 ? mantissa << up : mantissa >> -up;
    return static_cast<int64_t>(aligned & ((uint64_t{1} << bits) - 1));
  }

  uint64_t mantissa;
  int shift;
};

}  // namespace vs
