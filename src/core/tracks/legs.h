// How two tracks move against each other between fixes, for both engines. Swapping the two only changes the
// signs of differences, and so no distance. In the plane Z is 0.
#pragma once

#include "core/shapes.h"

namespace vs {

using Position = Point<double, k3D>;

// A steady move from one fix to the next. At a fix on its own, both ends are the same.
struct Leg {
  // On the unit sphere, 10 km on the Earth. Up to here a steady pace along the chord is one along the arc,
  // and a squared distance is a parabola in time, both to about a millimetre.
  static constexpr double kShortChord = 1.6e-3;

  Position from;
  Position to;
  double start;
  double end;

  // The share of the way at `later` after time `m`. Their sum would lose digits where M is large.
  [[nodiscard]] VS_INLINE double share_at(double m, double later) const {
    return m < end ? ((m - start) + later) / (end - start) : 1;
  }

  // In flat space a position is last_fix() plus since_last_fix().
  [[nodiscard]] VS_INLINE Position last_fix(double share) const {
    return {share < 1 ? from.x : to.x, share < 1 ? from.y : to.y, share < 1 ? from.z : to.z};
  }
  [[nodiscard]] VS_INLINE Position since_last_fix(double share) const {
    return (share < 1 ? share : 0) * (to - from);
  }

  [[nodiscard]] VS_INLINE bool is_long() const {
    return squared_distance(from, to) > kShortChord * kShortChord;
  }

  [[nodiscard]] VS_INLINE Position on_arc(double share) const {
    if (share <= 0 || share >= 1) return share <= 0 ? from : to;
    Position direction = from + share * (to - from);
    if (is_long()) {
      const double angle = angle_of(squared_distance(from, to));
      direction = sine((1 - share) * angle) * from + sine(share * angle) * to;
    }
    return (1 / sqrt(dot(direction, direction))) * direction;
  }

 private:
  // The Taylor series, for angles up to pi. Libraries round sin() differently.
  static VS_INLINE double sine(double angle) {
    constexpr int kTerms = 14;
    double series = 1;
    for (int k = kTerms; k > 0; --k) series = 1 - series * (angle * angle / (2 * k * (2 * k + 1)));
    return angle * series;
  }
};

template <bool kOnSphere>
struct LegPair {
  Leg a;
  Leg b;

  // From b to a. At a fix it has the same bits from the legs before and after.
  [[nodiscard]] VS_INLINE Position separation(double m, double later = 0) const {
    const double s = a.share_at(m, later);
    const double t = b.share_at(m, later);
    if (kOnSphere) return a.on_arc(s) - b.on_arc(t);
    // Differences come first, so that the error does not grow with the distance from the origin.
    return (a.last_fix(s) - b.last_fix(t)) + (a.since_last_fix(s) - b.since_last_fix(t));
  }

  // The number of stretches into which a duration is cut, so that neither track moves far along an arc in
  // one.
  [[nodiscard]] VS_INLINE int stretches_in(double duration) const {
    constexpr int kMost = 64;
    if (!kOnSphere || !(a.is_long() || b.is_long())) return 1;
    const auto way = [duration](const Leg& leg) {
      return sqrt(squared_distance(leg.from, leg.to)) * fabs(duration / (leg.end - leg.start));
    };
    const double wanted = greater(way(a), way(b)) / Leg::kShortChord;
    return wanted < kMost ? static_cast<int>(wanted) + 1 : kMost;
  }
};

struct Moment {
  double share;    // of a stretch
  double squared;  // the distance then
};

// A time in which neither track passes a fix. Its moments are shares from 0 to 1.
template <bool kOnSphere>
struct Stretch {
  const LegPair<kOnSphere>& legs;
  double start;
  double end;
  Position first;  // the separations at those two
  Position last;

  [[nodiscard]] VS_INLINE double squared_at(double share) const {
    const Position between =
        kOnSphere ? legs.separation(start, share * (end - start)) : first + share * (last - first);
    return dot(between, between);
  }

  // Where the parabola of the squared distance is lowest, within the stretch or not. 0 if it has no such
  // place.
  [[nodiscard]] VS_INLINE double vertex() const {
    if (kOnSphere) {
      const double bend = 2 * (dot(first, first) + dot(last, last) - 2 * squared_at(0.5));
      return bend > 0 ? (bend + dot(first, first) - dot(last, last)) / (2 * bend) : 0;
    }
    const double bend = squared_distance(first, last);
    return bend > 0 ? dot(first, first - last) / bend : 0;
  }

  // The first moment of least distance.
  [[nodiscard]] VS_INLINE Moment nearest() const {
    Moment best{0, dot(first, first)};
    if (const double share = vertex(); share > 0 && share < 1) {
      if (const double squared = squared_at(share); squared < best.squared) best = {share, squared};
    }
    return dot(last, last) < best.squared ? Moment{1, dot(last, last)} : best;
  }
};

}  // namespace vs
