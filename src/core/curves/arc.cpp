#include "core/curves/arc.h"

#include <cmath>
#include <numbers>

namespace vs {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;
constexpr double kChordAngle = kFullTurn / StrokedArc::kChordsInCircle;

// Decimal points on one line are rarely on one line in binary. The circle through them is so large that
// rounding would put its chords anywhere.
constexpr double kStraight = 1e-12;

}  // namespace

StrokedArc stroke_arc(Point<double> start, Point<double> middle, Point<double> end) {
  StrokedArc arc;
  const Point<double> b{middle.x - start.x, middle.y - start.y};
  const Point<double> c{end.x - start.x, end.y - start.y};
  const double cross = b.x * c.y - b.y * c.x;

  Point<double> centre{b.x / 2, b.y / 2};  // relative to the start, and so far that of a whole circle
  double turn = 1;
  if (start.x != end.x || start.y != end.y) {
    if (std::abs(cross) <= kStraight * std::abs(b.x * c.x + b.y * c.y)) {
      arc.vertices[arc.count++] = middle;
      arc.vertices[arc.count++] = end;
      return arc;
    }
    const double b2 = b.x * b.x + b.y * b.y;
    const double c2 = c.x * c.x + c.y * c.y;
    centre = {(c.y * b2 - b.y * c2) / (2 * cross), (b.x * c2 - c.x * b2) / (2 * cross)};
    turn = std::copysign(1.0, cross);
  }

  const double radius = std::hypot(centre.x, centre.y);
  const double first = std::atan2(-centre.y, -centre.x);
  double sweep = std::fmod(turn * (std::atan2(c.y - centre.y, c.x - centre.x) - first), kFullTurn);
  if (sweep <= 0) sweep += kFullTurn;
  const double chords = std::ceil(sweep / kChordAngle - 1e-9);
  const double step = chords >= 2 ? kChordAngle : sweep / 2;
  const int count = chords >= 2 ? static_cast<int>(chords) : 2;
  for (int k = 1; k < count; ++k) {
    const double angle = first + turn * k * step;
    arc.vertices[arc.count++] = {start.x + centre.x + radius * std::cos(angle),
                                 start.y + centre.y + radius * std::sin(angle)};
  }
  arc.vertices[arc.count++] = end;
  return arc;
}

}  // namespace vs
