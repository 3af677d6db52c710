// What a stand-in for PostGIS must know of a value before it answers for it.
#pragma once

#include <cstdint>

#include "core/call.h"
#include "core/gserialized.h"

namespace vs::pg {

struct GeometrySummary {
  // Points, lines or polygons of one type, without an EMPTY member, an open ring or a part that has
  // collapsed. On the others PostGIS's functions differ among themselves and between versions.
  bool is_plain = true;
  bool has_rings = false;
  bool has_holes = false;
  uint64_t parts = 0;
  uint64_t vertices = 0;
  Box<double> box = empty_box<double, kPlane>();  // around arcs too

  [[nodiscard]] double largest_coordinate() const;
};

// The value must not be EMPTY. Throws BadValue for one that the engines would refuse, or whose coordinates
// are so large that the margin for them would leave all other pairs in doubt.
GeometrySummary summarize(const SerializedGeometry& geometry, InterruptCheck& interrupts);

// Rounding moves PostGIS's measures by less than this share of the largest coordinate or distance, or of 1.
constexpr double kPlaneMargin = 1e-12;

// Marks a value as one that only PostGIS can answer for.
[[noreturn]] void leave_to_postgis();

}  // namespace vs::pg
