#pragma once

#include <cstdint>
#include <span>

#include "core/shapes.h"

namespace vs {

// The most samples that one geometry may have after densifying.
constexpr uint64_t kMaxSamples = 100'000'000;

// Geometries as offset buffers. A curve is a run of parts (points, lines and rings), and a part a run of
// samples, of which every `steps`th is a vertex. A curve without parts stands for NULL or EMPTY.
struct Curves {
  // Finite values stand before the first sample and after the last, so that vector loads may overshoot.
  static constexpr uint64_t kPadding = 16;

  std::span<const double> x;
  std::span<const double> y;
  // Each of these two ends with the end of its last run.
  std::span<const uint64_t> part_starts;   // into the coordinates, from kPadding
  std::span<const uint64_t> curve_starts;  // into part_starts, from 0
  uint64_t steps = 1;
  std::span<const double> z{};  // only on the sphere, where samples are unit vectors

  [[nodiscard]] int axes() const { return z.empty() ? kPlane : kSphere; }
  [[nodiscard]] std::span<const double> coordinates(int axis) const {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
  [[nodiscard]] uint64_t size() const { return curve_starts.size() - 1; }
  [[nodiscard]] uint64_t part_count(uint64_t curve) const {
    return curve_starts[curve + 1] - curve_starts[curve];
  }
  [[nodiscard]] uint64_t first_sample(uint64_t curve) const { return part_starts[curve_starts[curve]]; }
  [[nodiscard]] uint64_t sample_count(uint64_t curve) const {
    return first_sample(curve + 1) - first_sample(curve);
  }
  [[nodiscard]] uint64_t total_samples() const { return part_starts.back() - kPadding; }
  [[nodiscard]] uint64_t longest() const;
};

// Throws Cause::kCorruptData unless all offsets are as described above. For curves from another process.
void check_offsets(const Curves& curves);

}  // namespace vs
