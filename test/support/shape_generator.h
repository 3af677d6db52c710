#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>
#include <utility>

#include "test/support/shape.h"

namespace vs::test {

// How the two shapes of a pair relate. Each family defeats some shortcut that an engine might take.
enum class Family : uint8_t {
  kSimilar,     // two noisy recordings of one route
  kOpposite,    // the same, with the second driven backwards
  kUneven,      // one crowds its fixes at the start of the route, the other at its end
  kExcerpt,     // the first covers only a stretch of the second's route
  kUnrelated,   // two routes in one area
  kFarApart,    // two routes much farther apart than they are long
  kParked,      // noise around one place
  kScribble,    // long strokes all over one square
  kSpiral,      // two interleaved spirals
  kGlitch,      // similar, but for one wild fix
  kStops,       // similar, with long runs of repeated vertices in different places
  kIdentical,   // the same vertices, as far as both go
  kLattice,     // a few small integers, so that most distances tie
  kMultipoint,  // every part is a point
  kManyParts,   // similar, cut into lines and points and shuffled
  kCoarse,      // similar, at 1e15, where coordinates round to eighths
  kRemote,      // similar, at 1e149
  kVast,        // a scribble out to the largest coordinate allowed
  kTiny,        // similar, at a scale of 1e-160, where squares underflow
};

inline constexpr std::array<std::string_view, 19> kFamilyNames = {
    "Similar",   "Opposite", "Uneven", "Excerpt", "Unrelated", "FarApart", "Parked",
    "Scribble",  "Spiral",   "Glitch", "Stops",   "Identical", "Lattice",  "Multipoint",
    "ManyParts", "Coarse",   "Remote", "Vast",    "Tiny"};

std::vector<Family> all_families();

inline std::string_view name_of(Family family) { return kFamilyNames.at(static_cast<size_t>(family)); }

using ShapePair = std::pair<Shape, Shape>;

// Each coordinate times `scale`, plus `offset`.
Shape transformed(Shape shape, double scale, Vertex offset);

// A seed always gives the same shapes.
class ShapeGenerator {
 public:
  explicit ShapeGenerator(uint64_t seed) : random_(seed) {}

  // Shapes of exactly n and m vertices. One vertex is a point, and none a shape without parts.
  ShapePair pair(Family family, size_t n, size_t m);

  // A smooth random walk of unit steps.
  Part track(size_t vertices);

  Family any_family();
  size_t between(size_t least, size_t most);

 private:
  // The share of a route that lies behind a recording's fix goes from `from` to `to` with this power of time.
  struct Pace {
    double from = 0;
    double to = 1;
    double power = 1;
  };

  std::pair<Part, Part> lines(Family family, size_t n, size_t m);
  Part recording(const Part& route, size_t fixes, Pace pace);
  Part scatter(size_t vertices, double reach);
  Part lattice(size_t vertices);
  Part spiral(size_t vertices);
  Part with_stops(Part line);
  Part with_glitch(Part line);
  Shape cut_up(const Part& line, size_t longest_part);
  double uniform(double low, double high);

  std::mt19937_64 random_;
};

}  // namespace vs::test
