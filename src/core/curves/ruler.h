// From the squared distances that the engines compare to the distances that users see, and back.
#pragma once

#include <cmath>

#include "core/threshold.h"

namespace vs {

struct Ruler {
  double radius = 0;  // of the sphere; 0 in the plane

  // It never falls as `squared` rises, and every engine gets the same bits.
  [[nodiscard]] VS_INLINE double distance(double squared) const {
    return radius == 0 ? sqrt(squared) : radius * angle_of(squared);
  }

  // `squared <= squared_limit(r)` is exactly `distance(squared) <= r`.
  [[nodiscard]] VS_INLINE double squared_limit(double max_distance) const {
    if (radius == 0) return vs::squared_limit(max_distance);
    if (max_distance >= distance(kSquaredDiameter)) return kInfinity<double>;
    const double chord = 2 * sin(max_distance / radius / 2);
    return last_within(max_distance, chord * chord, [this](double squared) { return distance(squared); });
  }

  // On the sphere: never above distance(), and equal to it where that could decide against `reach`. Elsewhere
  // it is several times cheaper.
  [[nodiscard]] VS_INLINE double least_arc(double squared, double reach) const {
    constexpr double kShort = 0x1p-10;  // below this, the estimate is off by less than twice the margin
    constexpr double kMargin = 0x1p-26;
    constexpr double kNearUnderflow = 1e-290;
    const double estimate = radius * sqrt(squared) * (1 - kMargin + squared * (1.0 / 24));
    const bool is_clear = estimate > reach || (squared < kShort && estimate * (1 + 2 * kMargin) < reach);
    if (squared == 0 || (is_clear && squared > kNearUnderflow)) return estimate;
    return distance(squared);
  }

 private:
  static constexpr double kSquaredDiameter = 4;

  // Halves the angle until the arcsine's series is short. Libraries' arcsines differ and need not be
  // monotonic, whereas here every rounded step is.
  static VS_INLINE double angle_of(double squared_chord) {
    constexpr int kHalvings = 3;
    double squared = lesser(squared_chord, kSquaredDiameter);
    for (int i = 0; i < kHalvings; ++i) squared /= 2 + sqrt(kSquaredDiameter - squared);
    return (1 << kHalvings) * sqrt(squared) * arc_over_chord<1>(squared);
  }

  template <int kTerm>
  static VS_INLINE double arc_over_chord(double squared_chord) {
    constexpr int kTerms = 11;
    if constexpr (kTerm > kTerms) {
      return 1;
    } else {
      constexpr double kRatio = (2.0 * kTerm - 1) * (2 * kTerm - 1) / (8 * kTerm * (2 * kTerm + 1));
      return 1 + kRatio * squared_chord * arc_over_chord<kTerm + 1>(squared_chord);
    }
  }
};

}  // namespace vs
