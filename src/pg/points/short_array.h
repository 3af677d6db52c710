#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/points/points.h"
#include "pg/server.h"

namespace vs::pg {

// A float8[] with a value for each axis.
class ShortArray {
 public:
  // Throws BadValue unless it has one dimension, no NULL, and from 1 to kMaxDimensions values.
  explicit ShortArray(Datum datum);

  [[nodiscard]] std::span<const double> values() const { return {values_.data(), size_}; }

 private:
  std::array<double, kMaxDimensions> values_{};
  uint32_t size_ = 0;
};

}  // namespace vs::pg
