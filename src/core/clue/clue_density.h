// The first stage of CLUE, on any executor of core/clue/clue_run.h. All of its sums are of integers, so their
// order does not matter.
//
// The neighbours at which the kernel has its full amplitude are all of them under the flat kernel, and else
// those in the same place. Their weights are counted exactly, digit by digit, and whole nodes of the tree at
// a time. Each other neighbour gives a term, which is rounded to a fixed point far below the point's density.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "core/clue/clue_plan.h"
#include "core/points/point_tree.h"

namespace vs::clue {

// A number as fraction * 2^exponent, so that a product overflows or underflows only if its result does.
struct Scaled {
  explicit Scaled(double value) { fraction = std::frexp(value, &exponent); }

  double fraction = 0;
  int exponent = 0;
};

// Here and below, arrays are by position in the tree unless they say otherwise.
struct GatherWeights {
  PointTree tree;
  const double* by_row;  // null if all are 1
  double* weights;       // to the end of the last leaf
  double* densities;

  VS_INLINE void operator()(uint32_t position) const {
    const bool is_point = position < tree.size;
    weights[position] = is_point && by_row != nullptr ? by_row[tree.tie_ranks[position]] : 1;
    if (is_point) densities[position] = 0;
  }
};

struct SetDigits {
  const double* weights;
  WeightDigit digit;
  int64_t* digits;

  VS_INLINE void operator()(uint32_t position) const {
    digits[position] = BinaryParts(weights[position]).digit(digit.exponent, digit.bits);
  }
};

// A search for the sum of the tree's weights within a limit, the point's own too.
struct CountWeights {
  static constexpr bool kTakesSlices = true;

  PointTree tree;
  double limit;
  uint64_t* counts;
};

struct AddCounts {
  const uint64_t* counts;
  const int64_t* digits;  // null if all are 1
  Scaled unit;
  double* densities;

  VS_INLINE void operator()(uint32_t position) const {
    const uint64_t others = counts[position] - (digits != nullptr ? digits[position] : 1);
    densities[position] += ldexp(static_cast<double>(others) * unit.fraction, unit.exponent);
  }
};

struct AddOwnWeight {
  const double* weights;
  double* densities;

  VS_INLINE void operator()(uint32_t position) const { densities[position] += weights[position]; }
};

// A sum of terms up to 2^ceiling, in signed limbs that carry nothing over to each other.
struct TermSum {
  static constexpr int kLimbs = 4;

  std::array<uint64_t, kLimbs> limbs;  // from the highest
  double greatest_term;
  int ceiling;
  bool is_settled;
};

struct LimbWidth {
  explicit LimbWidth(uint32_t points)
      : headroom(static_cast<int>(std::bit_width(points))), bits(std::min(52 - headroom, 48)) {}

  int headroom;  // for the number of terms
  int bits;      // so few that a double adds up limbs exactly
};

struct BeginSums {
  int ceiling;
  TermSum* sums;

  VS_INLINE void operator()(uint32_t position) const { sums[position] = {{}, 0, ceiling, false}; }
};

// A search for the terms of the neighbours that do not coincide with the point.
struct SumTerms {
  static constexpr bool kTakesSlices = true;

  PointTree tree;
  double limit;
  ClueRules rules;
  Scaled amplitude;
  LimbWidth width;
  const double* weights;
  TermSum* sums;
};

// Takes a sum if what was rounded away cannot reach 2^-46 of the density. Else the sum is to be done again
// under its own greatest term, which always is fine enough.
struct SettleSums {
  LimbWidth width;
  TermSum* sums;
  double* densities;

  VS_INLINE void operator()(uint32_t position) const {
    constexpr int kSureBits = 45;
    TermSum& sum = sums[position];
    if (sum.is_settled) return;
    const int unit = sum.ceiling - TermSum::kLimbs * width.bits;
    const double least_density = greater(sum.greatest_term, densities[position]);
    sum.is_settled = sum.greatest_term == 0 || least_density >= ldexp(1.0, unit + width.headroom + kSureBits);
    if (!sum.is_settled) {
      frexp(sum.greatest_term, &sum.ceiling);
      return;
    }
    double total = 0;
    for (int i = TermSum::kLimbs - 1; i >= 0; --i) {
      total = ldexp(total + static_cast<double>(static_cast<int64_t>(sum.limbs[i])), -width.bits);
    }
    densities[position] +=
        sum.greatest_term < kInfinity<double> ? ldexp(total, sum.ceiling) : kInfinity<double>;
  }
};

template <class Executor>
class DensityStage {
 public:
  DensityStage(Executor& executor, const ClueJob& job, double* densities)
      : executor_(executor),
        job_(job),
        tree_(executor.tree()),
        plan_(job, executor.call()),
        amplitude_(job.rules.kernel.amplitude),
        weights_(executor.owner(), size_t{tree_.nodes_on(0)} * kLeafPoints),
        densities_(densities) {}

  // Takes the work up to the share `end`.
  void run(double end) {
    gather_weights();
    const double limit = reach_of(job_.rules.density_radius, job_.rules, tree_.space).limit;
    const bool is_flat = job_.rules.kernel.shape == KernelShape::kFlat;
    count_weights(is_flat ? limit : 0, is_flat ? end : end / 16);
    executor_.each(tree_.size, AddOwnWeight{weights_.data(), densities_});
    if (!is_flat) sum_terms(limit, end);
  }

 private:
  template <class T>
  using Array = typename Executor::template Array<T>;

  void gather_weights() {
    const auto by_row = executor_.fetch(job_.weights);
    executor_.each(weights_.size(), GatherWeights{tree_, job_.weights.empty() ? nullptr : by_row.data(),
                                                  weights_.data(), densities_});
  }

  void count_weights(double limit, double end) {
    Array<uint64_t> counts(executor_.owner(), tree_.size);
    Array<int64_t> digits(executor_.owner(), job_.weights.empty() ? 0 : weights_.size());
    PointTree weighted = tree_;
    weighted.weights = digits.data();
    double done = 0;
    for (const WeightDigit digit : plan_.digits) {
      if (weighted.weights != nullptr) {
        executor_.each(digits.size(), SetDigits{weights_.data(), digit, digits.data()});
        executor_.set_nodes(weighted);
      }
      executor_.search(CountWeights{weighted, limit, counts.data()},
                       end * ++done / static_cast<double>(plan_.digits.size()));
      Scaled unit = amplitude_;
      unit.exponent += digit.exponent;
      executor_.each(tree_.size, AddCounts{counts.data(), digits.data(), unit, densities_});
    }
  }

  // The first try is under the greatest term that there could be.
  void sum_terms(double limit, double end) {
    using Limits = std::numeric_limits<double>;
    const int ceiling =
        std::clamp(plan_.ceiling + amplitude_.exponent, Limits::min_exponent, Limits::max_exponent);
    const LimbWidth width(tree_.size);
    Array<TermSum> sums(executor_.owner(), tree_.size);
    executor_.each(tree_.size, BeginSums{ceiling, sums.data()});
    for (const double share : {0.99 * end, end}) {
      executor_.search(SumTerms{tree_, limit, job_.rules, amplitude_, width, weights_.data(), sums.data()},
                       share);
      executor_.each(tree_.size, SettleSums{width, sums.data(), densities_});
    }
  }

  Executor& executor_;
  const ClueJob& job_;
  const PointTree& tree_;
  WeightDigits plan_;
  Scaled amplitude_;
  Array<double> weights_;
  double* densities_;
};

}  // namespace vs::clue
