#pragma once

#include <array>
#include <cstddef>

#include "core/plane.h"

namespace vs {

// A circular arc as chords: 32 a quadrant, and at least two.
struct StrokedArc {
  static constexpr size_t kChordsInCircle = 128;

  // The far end of each chord, so the arc's start is not among them.
  std::array<Point<double>, kChordsInCircle> vertices;
  size_t count = 0;
};

// A circle too large for binary64 gives vertices that are not finite.
StrokedArc stroke_arc(Point<double> start, Point<double> middle, Point<double> end);

// The `count` of stroke_arc(), for much less work.
size_t count_chords(Point<double> start, Point<double> middle, Point<double> end);

}  // namespace vs
