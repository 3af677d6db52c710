#pragma once

#include <cstdint>

#include "core/curves/curves.h"

namespace vs {

// The first two have kernels, and bounds that prune a join. Of a formula nothing is assumed: it runs on the
// CPU, and a join gives it every pair.
enum class Measure : uint8_t { kHausdorff, kFrechet, kFormula };

// Gives a distance from 0 to 1e154, so that its square is finite. Several threads call it at once.
class SamplePair;
using Formula = double (*)(SamplePair& pair);

// Which run of the second curve Fréchet compares with: all of it, one from its start, or any.
enum class Partial : uint8_t { kNone, kPrefix, kAny };

struct CurveOptions {
  Measure measure = Measure::kHausdorff;
  bool directed = false;             // Hausdorff
  bool vertices_only = false;        // Hausdorff
  bool any_direction = false;        // Fréchet
  Partial partial = Partial::kNone;  // Fréchet
  bool float32 = false;              // only in the plane
  double radius = 0;                 // of the sphere that the curves lie on; 0 in the plane
  Formula formula = nullptr;
  double parameter = 0;  // the formula's own

  [[nodiscard]] bool has_kernels() const { return measure != Measure::kFormula; }
  bool operator==(const CurveOptions&) const = default;
};

enum class Pairing : uint8_t {
  kPairwise,  // pair i is a[i] with b[i]
  kMatrix,    // pair i * b.size() + j is a[i] with b[j]
};

struct CurveJob {
  using Result = double;  // a pair's distance; NaN where a curve has no parts

  Curves a;
  Curves b;
  Pairing pairing = Pairing::kPairwise;
  CurveOptions options;

  [[nodiscard]] bool is_matrix() const { return pairing == Pairing::kMatrix; }
  [[nodiscard]] uint64_t pair_count() const { return is_matrix() ? a.size() * b.size() : a.size(); }
  [[nodiscard]] uint64_t result_count() const { return pair_count(); }
  [[nodiscard]] uint64_t a_of(uint64_t pair) const { return is_matrix() ? pair / b.size() : pair; }
  [[nodiscard]] uint64_t b_of(uint64_t pair) const { return is_matrix() ? pair % b.size() : pair; }

  // The sum of samples times samples over all pairs: the work without pruning.
  [[nodiscard]] double cell_count() const;
};

}  // namespace vs
