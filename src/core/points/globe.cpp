#include "core/points/globe.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.h"
#include "core/plane.h"

namespace vs {
namespace {

using std::numbers::pi;

// Below a millimetre the chord is the distance, far beyond the last bit.
constexpr double kFlatChord = 1e-3;

struct Direction {
  double sine;
  double cosine;
};

// Exact at multiples of 90 degrees, and the same for angles that differ by 360.
Direction direction_of(double degrees) {
  int quadrant = 0;
  const double angle = std::remquo(degrees, 90.0, &quadrant) * (pi / 180);
  const double sine = std::sin(angle);
  const double cosine = std::cos(angle);
  const std::array<double, 4> turned{sine, cosine, -sine, -cosine};
  return {turned[quadrant & 3], turned[(quadrant + 1) & 3]};
}

double chord_of_arc(double arc, double radius) {
  return 2 * radius * std::sin(std::min(arc / (2 * radius), pi));
}

Geocentric opposite(const Geocentric& position) { return {-position[0], -position[1], -position[2]}; }

double square(double value) { return value * value; }

}  // namespace

Globe::Globe(Ellipsoid shape)
    : shape_(shape),
      flattening_((shape.major - shape.minor) / shape.major),
      tightest_radius_(square(shape.minor) / shape.major),
      widest_radius_(square(shape.major) / shape.minor),
      slack_((2e-14 + std::pow(flattening_, 7) / 10) * shape.major),
      exact_chord_(kFlatChord - 3 * slack_) {
  geod_init(&geodesic_, shape.major, flattening_);
  geod_inverse(&geodesic_, -90, 0, 90, 0, &longest_distance_, nullptr, nullptr);
  longest_distance_ += slack_;
  ambiguous_chord_ = chord_of_arc(longest_distance_, tightest_radius_) - slack_;
}

Geocentric Globe::position_of(double longitude, double latitude) const {
  const Direction east = direction_of(longitude);
  const Direction north = direction_of(latitude);
  const double outward = shape_.major * north.cosine;
  const double upward = shape_.minor * north.sine;
  const double length = std::sqrt(square(outward) + square(upward));
  const double from_axis = shape_.major * (outward / length);
  return {from_axis * east.cosine, from_axis * east.sine, shape_.minor * (upward / length)};
}

double Globe::distance(const Site& a, const Site& b) const {
  const double chord = chord_between(a.position, b.position);
  if (chord < kFlatChord) return chord;
  if (flattening_ == 0)
    return 2 * shape_.major * std::atan2(chord, chord_between(a.position, opposite(b.position)));
  double length = 0;
  geod_inverse(&geodesic_, a.latitude, a.longitude, b.latitude, b.longitude, &length, nullptr, nullptr);
  return length;
}

bool Globe::needs_geodesic(double chord) const { return chord >= kFlatChord && flattening_ != 0; }

// On an oblate ellipsoid a geodesic is a shortest path for 180 degrees of the auxiliary sphere (Karney 2013,
// "Algorithms for geodesics"), and a radian there is never shorter than the minor axis.
Landmark Globe::landmark(const Site& probe, const Site& end) const {
  double length = 0;
  double azimuth = 0;
  const double degrees =
      geod_geninverse(&geodesic_, probe.latitude, probe.longitude, end.latitude, end.longitude, &length,
                      nullptr, &azimuth, nullptr, nullptr, nullptr, nullptr);
  const Direction east = direction_of(end.longitude);
  const Direction north = direction_of(end.latitude);
  const Direction way = direction_of(azimuth);
  const double inward = way.cosine * north.sine;
  return {end.position,
          length,
          {-inward * east.cosine - way.sine * east.sine, -inward * east.sine + way.sine * east.cosine,
           way.cosine * north.cosine},
          std::max(180 - degrees, 0.0) * (pi / 180) * shape_.minor};
}

// The triangle inequality, through the farthest point to which the landmark's path is a shortest one.
double Globe::least_distance(const Landmark& landmark, const GeocentricBox& box) const {
  return landmark.distance + landmark.ahead - greatest_distance_from(landmark, landmark.ahead, box);
}

double Globe::greatest_distance(const Landmark& landmark, const GeocentricBox& box) const {
  return greatest_distance_from(landmark, -landmark.distance, box);
}

// Bounds the distances from the point that lies L = `along` past the landmark on its path. Let a position be
// at the offset v from the landmark, and at the distance s, which is at most `detour` times |v|. On a convex
// surface the plane's law of cosines is an upper bound (Toponogov's theorem), and the path to the position
// leaves its tangent by at most s² / 2r, where r is the tightest radius. So the squared distance is at most
// L² - 2L heading·v + (1 + |L| / r) s², which grows with the chord from one centre.
double Globe::greatest_distance_from(const Landmark& landmark, double along, const GeocentricBox& box) const {
  const double sine = box.farthest_chord(landmark.position) / (2 * tightest_radius_);
  const double detour = sine < 0.5 ? 1 + square(sine) / 4 : pi / 2 * shape_.major / shape_.minor;
  const double factor = square(detour) * (1 + std::abs(along) / tightest_radius_);
  Geocentric centre = landmark.position;
  for (int axis = 0; axis < 3; ++axis) centre[axis] += along / factor * landmark.heading[axis];
  return std::sqrt(factor * square(box.farthest_chord(centre)) + square(along) * (1 - 1 / factor)) + slack_;
}

// Stretching the ellipsoid into its outer sphere lengthens a path by at most major / minor. Lambert's formula
// ("The distance between two widely separated points on the surface of the earth", 1942) corrects the arc
// there to first order in the flattening f. The next term is below 1.25 f² angle² / sin(angle) radii, so it
// grows towards the antipode, where the series fails.
Globe::Bounds Globe::bounds(const Site& a, const Site& b) const {
  const double stretch = shape_.major / shape_.minor;
  const Geocentric u{a.position[0], a.position[1], a.position[2] * stretch};
  const Geocentric v{b.position[0], b.position[1], b.position[2] * stretch};
  const double difference = chord_between(u, v);
  const double sum = chord_between(u, opposite(v));
  const double angle = 2 * std::atan2(difference, sum);
  Bounds known{shape_.minor * angle, shape_.major * angle};
  if (std::min(difference, sum) > kFlatChord) {
    const double sine = difference * sum / (2 * square(shape_.major));
    const double correction =
        (angle - sine) * square((u[2] + v[2]) / sum) + (angle + sine) * square((u[2] - v[2]) / difference);
    const double estimate = shape_.major * (angle - flattening_ / 2 * correction);
    const double error = 4 * shape_.major * square(flattening_ * angle) / sine;
    known = {std::max(known.least, estimate - error), std::min(known.greatest, estimate + error)};
  }
  return {known.least - slack_, known.greatest + slack_};
}

// The triangle inequality, through `member`.
Globe::Bounds Globe::bounds(const Site& probe, const Site& member, const GeocentricBox& box) const {
  const double radius = greatest_distance(box.farthest_chord(member.position)) + slack_;
  const Bounds known = bounds(probe, member);
  return {known.least - radius, known.greatest + radius};
}

bool Globe::is_opposite(const Geocentric& probe, const GeocentricBox& box) const {
  return box.farthest_chord(opposite(probe)) < shape_.minor;
}

// Opposite points are the longest distance apart, so the triangle inequality holds through the antipode.
double Globe::least_distance(const Geocentric& probe, const GeocentricBox& box) const {
  if (!is_opposite(probe, box)) return least_distance(box.nearest_chord(probe));
  return longest_distance_ - 2 * slack_ - greatest_distance(box.farthest_chord(opposite(probe)));
}

// The inverse of outer_chord(), by the first terms of the arcsine's series where they are enough.
double Globe::least_distance(double chord) const {
  if (chord < exact_chord_) return chord;
  const double sine = (chord - slack_) / (2 * widest_radius_);
  return 2 * widest_radius_ * (sine < 0x1p-10 ? sine + sine * square(sine) / 6 : std::asin(sine)) - slack_;
}

// The inverse of inner_chord().
double Globe::greatest_distance(double chord) const {
  if (chord < exact_chord_) return chord;
  if (chord >= ambiguous_chord_) return kInfinity<double>;
  const double diameter = 2 * tightest_radius_;
  return diameter * std::asin(std::min((chord + slack_) / diameter, 1.0)) + slack_;
}

// A geodesic bends no more than the tightest circle, so its ends are at least as far apart (Schur's theorem).
double Globe::inner_chord(double distance) const {
  if (distance < exact_chord_) return distance;
  if (distance >= longest_distance_) return kInfinity<double>;
  return std::clamp(chord_of_arc(distance - slack_, tightest_radius_) - slack_, 0.0,
                    std::max(ambiguous_chord_, 0.0));
}

// The ellipsoid holds the spindle that arcs of the widest circle form between two points, and no way around
// the spindle is shorter than those arcs.
double Globe::outer_chord(double distance) const {
  if (distance < exact_chord_) return distance;
  if (distance >= longest_distance_) return kInfinity<double>;
  return chord_of_arc(distance + slack_, widest_radius_) + slack_;
}

bool Globe::has_thick_shell(double distance) const {
  constexpr double kThick = 1e-5;
  const double inner = inner_chord(distance);
  return inner > 1 && outer_chord(distance) > inner * (1 + kThick);
}

namespace {

Index positions_of(const Globe& globe, std::span<const double> degrees, const Call& call) {
  Index arrays;
  Buffer<double>& positions = arrays.keep(Buffer<double>(call.memory, degrees.size() / 2 * 3));
  arrays.add(positions);
  constexpr uint64_t kGrain = 1024;
  constexpr uint64_t kCostOfPosition = 100;
  parallel_for(call, degrees.size() / 2, kGrain,
               [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
                 interrupts.spend(kCostOfPosition * range.size());
                 for (uint64_t i = range.begin; i < range.end; ++i) {
                   const Geocentric position = globe.position_of(degrees[2 * i], degrees[2 * i + 1]);
                   std::copy(position.begin(), position.end(), &positions[3 * i]);
                 }
               });
  return arrays;
}

}  // namespace

Sites::Sites(const Globe& globe, const Points& degrees, const Call& call, SharedSide* shared)
    : degrees_(degrees.coordinates),
      arrays_(built_once(shared, SharedSide::kPositions, call,
                         [&](const Call& building) { return positions_of(globe, degrees_, building); })) {}

GeocentricBox Sites::box(InterruptCheck& interrupts) const {
  GeocentricBox box{(*this)[0].position, (*this)[0].position};
  for (size_t first = 0; first < positions_.size(); first += 3) {
    interrupts.spend(4);
    for (int axis = 0; axis < 3; ++axis) {
      box.low[axis] = lesser(positions_[first + axis], box.low[axis]);
      box.high[axis] = greater(positions_[first + axis], box.high[axis]);
    }
  }
  return box;
}

}  // namespace vs
