#include "core/clue/clue_plan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/one_lane.h"

namespace vs {
namespace {

using namespace one_lane;

#include "core/clue/sphere_arc-inl.h"

// The longest chord whose arc is within the distance. The library's sine is only where the search starts.
double chord_within(double distance, double radius) {
  if (distance >= arc_over(2 * radius, radius)) return kInfinity<double>;
  constexpr double kShort = 0x1p-30;
  const double estimate =
      distance < kShort * radius ? distance : 2 * radius * std::sin(distance / (2 * radius));
  return last_within(distance, estimate, [&](double chord) { return arc_over(chord, radius); });
}

}  // namespace

Reach reach_of(double distance, const ClueRules& rules, const PointSpace& space) {
  const double straight = rules.sphere_radius > 0 ? chord_within(distance, rules.sphere_radius) : distance;
  return {straight, space.limit_of(straight)};
}

WeightDigits::WeightDigits(const ClueJob& job, const Call& call) {
  constexpr int kWord = 64;
  constexpr int kWords = 33;
  constexpr std::array kUnit{1.0};
  std::array<uint64_t, kWords> used{};
  InterruptCheck interrupts(call.monitor);
  for (const double weight : job.weights.empty() ? kUnit : job.weights) {
    interrupts.spend(2);
    const BinaryParts parts(weight);
    used[parts.shift / kWord] |= parts.mantissa << parts.shift % kWord;
    used[parts.shift / kWord + 1] |= parts.mantissa >> 1 >> (kWord - 1 - parts.shift % kWord);
  }

  const int bits = kWord - 1 - static_cast<int>(std::bit_width(job.points.size()));
  for (int word = 0; word < kWords; ++word) {
    for (uint64_t rest = used[word]; rest != 0; rest &= rest - 1) {
      const int exponent = word * kWord + std::countr_zero(rest) + BinaryParts::kLeastExponent;
      if (digits.empty() || exponent >= digits.back().exponent + bits) digits.push_back({exponent, bits});
      ceiling = exponent + 1;
    }
  }
}

}  // namespace vs
