// A search among shapes that answers for another library: surely yes, surely no, or in doubt.
//
// It is sure only where rounding cannot matter, and where every usual rule for the inside of a polygon gives
// the same, valid or not. A polygon whose one hole has a single vertex is a placeholder for some shape within
// its box, and is always in doubt.
#pragma once

#include <cstdint>
#include <span>

#include "core/space.h"

namespace vs {

// Of a probe to a row.
enum class Relation : uint8_t {
  kNear,        // within a distance
  kIntersects,  // only in the plane; segments that meet do so for the other library too
  kContains,    // sure only of what lies in the interior, so it serves for covering too
  kWithin,
};

struct RelationTest {
  Relation relation;
  // A distance is in doubt within the sum of these.
  double margin = 0;
  double relative_margin = 0;
  // One of the lists has a distance for each value, or else all have the largest.
  double largest_distance = 0;
  std::span<const double> probe_distances{};
  std::span<const double> row_distances{};

  [[nodiscard]] double distance_of(uint32_t probe) const {
    return probe_distances.empty() ? largest_distance : probe_distances[probe];
  }
};

// A pair in doubt has its own distance as that of its Match. A sure one has a number below -1, which grows in
// the order in which a probe's matches are found. So a search for k ends at k sure matches, and one for more
// begins with the same.
inline double sure_match_key(uint64_t found_before) { return static_cast<double>(found_before) - 0x1p32; }

}  // namespace vs
