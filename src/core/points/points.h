// Points of up to eight dimensions, and the ways to measure between them.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace vs {

constexpr int kMaxDimensions = 8;

struct Points {
  std::span<const double> coordinates;  // point after point
  uint32_t dimensions = 2;

  [[nodiscard]] uint64_t size() const { return coordinates.size() / dimensions; }
};

enum class Metric : uint8_t { kL2, kL1, kLinf };

struct Space {
  Metric metric = Metric::kL2;
  std::array<double, kMaxDimensions> period{};  // an axis wraps where this is positive
};

// For each point, the sum of the weights of the other points within `max_distance`.
struct CountJob {
  using Result = int64_t;

  Points points;
  Space space;
  std::span<const int64_t> weights;  // not negative, and their sum fits; none means that all are 1
  double max_distance = 0;
  bool exclude_coincident = false;

  [[nodiscard]] uint64_t result_count() const { return points.size(); }
};

}  // namespace vs
