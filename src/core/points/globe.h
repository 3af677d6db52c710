// Distances between points on an ellipsoid, and what the straight chord between two points tells of theirs.
#pragma once

#include <geodesic.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "core/buffer.h"
#include "core/call.h"
#include "core/ellipsoid.h"
#include "core/points/points.h"
#include "core/shared_side.h"

namespace vs {

// In metres from the centre. One location has one position, whatever longitude names it.
using Geocentric = std::array<double, 3>;

struct Site {
  double longitude = 0;  // in degrees
  double latitude = 0;
  Geocentric position{};
};

// The same bits as the engines' l2 distance.
inline double chord_between(const Geocentric& a, const Geocentric& b) {
  const double x = a[0] - b[0];
  const double y = a[1] - b[1];
  const double z = a[2] - b[2];
  return std::sqrt(x * x + y * y + z * z);
}

struct GeocentricBox {
  Geocentric low;
  Geocentric high;

  // Rounding is monotonic, so these bound chord_between() without a margin.
  [[nodiscard]] double nearest_chord(const Geocentric& from) const {
    const auto side = [&](int axis) { return lesser(greater(from[axis], low[axis]), high[axis]); };
    return chord_between(from, {side(0), side(1), side(2)});
  }
  [[nodiscard]] double farthest_chord(const Geocentric& from) const {
    const auto gap = [&](int axis) { return greater(from[axis] - low[axis], high[axis] - from[axis]); };
    return chord_between({}, {gap(0), gap(1), gap(2)});
  }
};

// The end of a shortest path from a probe. It bounds the probe's distances to the positions around it
// tightly, however far away the probe is.
struct Landmark {
  Geocentric position;
  double distance;
  Geocentric heading;  // the path's unit tangent at its end
  double ahead;        // how far the path can go on and still be a shortest one
};

class Globe {
 public:
  // In an InterruptCheck's units.
  static constexpr uint64_t kCostOfDistance = 1000;
  static constexpr uint64_t kCostOfBounds = 50;

  explicit Globe(Ellipsoid shape);

  [[nodiscard]] Geocentric position_of(double longitude, double latitude) const;

  // The length of the shortest path on the surface. It is 0 exactly when the chord is.
  [[nodiscard]] double distance(const Site& a, const Site& b) const;

  // Whether distance() is a geodesic from PROJ, and so costly.
  [[nodiscard]] bool needs_geodesic(double chord) const;
  // The pair must need a geodesic. The landmark has the bits of distance().
  [[nodiscard]] Landmark landmark(const Site& probe, const Site& end) const;
  // These bound the distances from a landmark's probe to the positions in a box.
  [[nodiscard]] double least_distance(const Landmark& landmark, const GeocentricBox& box) const;
  [[nodiscard]] double greatest_distance(const Landmark& landmark, const GeocentricBox& box) const;

  struct Bounds {
    double least;
    double greatest;
  };
  // Many times cheaper than the distance, and on the Earth mostly within a few hundred metres of it.
  [[nodiscard]] Bounds bounds(const Site& a, const Site& b) const;
  // Bounds the distances to the positions in a box, one of which is `member`.
  [[nodiscard]] Bounds bounds(const Site& probe, const Site& member, const GeocentricBox& box) const;

  // Whether a box lies around the probe's antipode, where chords hardly tell distances apart.
  [[nodiscard]] bool is_opposite(const Geocentric& probe, const GeocentricBox& box) const;
  // No position in the box is nearer.
  [[nodiscard]] double least_distance(const Geocentric& probe, const GeocentricBox& box) const;

  // No pair with at least this chord is nearer.
  [[nodiscard]] double least_distance(double chord) const;
  // No pair with at most this chord is farther apart.
  [[nodiscard]] double greatest_distance(double chord) const;
  // Every pair with at most this chord is within the distance.
  [[nodiscard]] double inner_chord(double distance) const;
  // No pair with a longer chord is within the distance.
  [[nodiscard]] double outer_chord(double distance) const;
  // A pair with a longer chord than this is farther apart than any pair with the given one. Where it
  // is the given one, chords are the distances.
  [[nodiscard]] double rival_chord(double chord) const { return outer_chord(greatest_distance(chord)); }
  // Whether the inner and outer chords are so far apart, as from some 700 km on the Earth, that they leave
  // many pairs undecided.
  [[nodiscard]] bool has_thick_shell(double distance) const;

 private:
  [[nodiscard]] double greatest_distance_from(const Landmark& landmark, double along,
                                              const GeocentricBox& box) const;

  Ellipsoid shape_;
  double flattening_;
  double tightest_radius_;  // of curvature, anywhere and in any direction
  double widest_radius_;
  double slack_;        // covers rounding, and what PROJ's series of the sixth order leave out
  double exact_chord_;  // below this, chords are the distances, and shorter than all other distances
  geod_geodesic geodesic_{};
  double longest_distance_ = 0;
  double ambiguous_chord_;  // from here on, a chord may belong to the longest distance
};

// Points of longitude and latitude, with the positions that the engines search among.
class Sites {
 public:
  // The points must outlive this.
  Sites(const Globe& globe, const Points& degrees, const Call& call, SharedSide* shared = nullptr);

  [[nodiscard]] uint64_t size() const { return degrees_.size() / 2; }
  [[nodiscard]] Points positions() const { return {positions_, 3}; }
  [[nodiscard]] GeocentricBox box(InterruptCheck& interrupts) const;
  Site operator[](uint64_t i) const {
    return {degrees_[2 * i],
            degrees_[2 * i + 1],
            {positions_[3 * i], positions_[3 * i + 1], positions_[3 * i + 2]}};
  }

 private:
  std::span<const double> degrees_;
  Index arrays_;
  std::span<const double> positions_ = Index::Reader(arrays_).next<double>();
};

}  // namespace vs
