#include "test/support/shape_generator.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace vs::test {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

double share(size_t index, size_t count) {
  return count > 1 ? static_cast<double>(index) / static_cast<double>(count - 1) : 0;
}

ShapePair both_transformed(const ShapePair& pair, double scale, Vertex offset) {
  return {transformed(pair.first, scale, offset), transformed(pair.second, scale, offset)};
}

}  // namespace

std::vector<Family> all_families() {
  std::vector<Family> families(kFamilyNames.size());
  for (size_t i = 0; i < families.size(); ++i) families[i] = static_cast<Family>(i);
  return families;
}

Shape transformed(Shape shape, double scale, Vertex offset) {
  for (Part& part : shape) {
    for (Vertex& vertex : part) vertex = {vertex.x * scale + offset.x, vertex.y * scale + offset.y};
  }
  return shape;
}

ShapePair ShapeGenerator::pair(Family family, size_t n, size_t m) {
  const auto [a, b] = lines(family, n, m);
  ShapePair whole{a.empty() ? Shape{} : Shape{a}, b.empty() ? Shape{} : Shape{b}};
  switch (family) {
    case Family::kFarApart:
      return {whole.first, transformed(whole.second, 1, {uniform(-1e6, 1e6), uniform(-1e6, 1e6)})};
    case Family::kMultipoint:
      return {cut_up(a, 1), cut_up(b, 1)};
    case Family::kManyParts:
      return {cut_up(a, between(2, 40)), cut_up(b, between(2, 40))};
    case Family::kCoarse:
      return both_transformed(whole, 1, {1e15, -1e15});
    case Family::kRemote:
      return both_transformed(whole, 1e135, {-1e149, 1e149});
    case Family::kTiny:
      return both_transformed(whole, 1e-160, {});
    default:
      return whole;
  }
}

std::pair<Part, Part> ShapeGenerator::lines(Family family, size_t n, size_t m) {
  const Part route = track(std::max({n, m, size_t{2}}));
  switch (family) {
    case Family::kOpposite:
      return {recording(route, n, {}), recording(route, m, {.from = 1, .to = 0})};
    case Family::kUneven:
      return {recording(route, n, {.power = 4}), recording(route, m, {.power = 0.25})};
    case Family::kExcerpt:
      return {recording(route, n, {.from = between(0, 1) == 0 ? 0 : uniform(0, 1), .to = uniform(0, 1)}),
              recording(route, m, {})};
    case Family::kUnrelated:
    case Family::kFarApart:
      return {track(n), track(m)};
    case Family::kParked:
      return {scatter(n, 0.01), between(0, 1) == 0 ? scatter(m, 0.01) : track(m)};
    case Family::kScribble:
    case Family::kMultipoint:
      return {scatter(n, 100), scatter(m, 100)};
    case Family::kVast:
      return {scatter(n, 1e150), scatter(m, 1e150)};
    case Family::kSpiral:
      return {spiral(n), spiral(m)};
    case Family::kGlitch:
      if (between(0, 1) == 0) return {with_glitch(recording(route, n, {})), recording(route, m, {})};
      return {recording(route, n, {}), with_glitch(recording(route, m, {}))};
    case Family::kStops:
      return {with_stops(recording(route, n, {})), with_stops(recording(route, m, {}))};
    case Family::kIdentical:
      return {Part(route.data(), route.data() + n), Part(route.data(), route.data() + m)};
    case Family::kLattice:
      return {lattice(n), lattice(m)};
    default:
      return {recording(route, n, {}), recording(route, m, {})};
  }
}

Part ShapeGenerator::track(size_t vertices) {
  Part line(vertices);
  Vertex at{uniform(-20, 20), uniform(-20, 20)};
  double heading = uniform(0, kTurn);
  for (Vertex& vertex : line) {
    vertex = at;
    heading += uniform(-0.4, 0.4);
    at = {at.x + std::cos(heading), at.y + std::sin(heading)};
  }
  return line;
}

Part ShapeGenerator::recording(const Part& route, size_t fixes, Pace pace) {
  Part line = scatter(fixes, between(0, 1) == 0 ? 0.1 : 1.5);
  for (size_t i = 0; i < fixes; ++i) {
    const double behind = pace.from + (pace.to - pace.from) * std::pow(share(i, fixes), pace.power);
    const double position = std::max(behind, 0.0) * static_cast<double>(route.size() - 1);
    const size_t leg = std::min(static_cast<size_t>(position), route.size() - 2);
    const double t = position - static_cast<double>(leg);
    line[i].x += std::lerp(route[leg].x, route[leg + 1].x, t);
    line[i].y += std::lerp(route[leg].y, route[leg + 1].y, t);
  }
  return line;
}

Part ShapeGenerator::scatter(size_t vertices, double reach) {
  Part line(vertices);
  for (Vertex& vertex : line) vertex = {uniform(-reach, reach), uniform(-reach, reach)};
  return line;
}

Part ShapeGenerator::lattice(size_t vertices) {
  Part line = scatter(vertices, uniform(1, 6));
  for (Vertex& vertex : line) vertex = {std::round(vertex.x), std::round(vertex.y)};
  return line;
}

Part ShapeGenerator::spiral(size_t vertices) {
  const double phase = uniform(0, kTurn);
  Part line(vertices);
  for (size_t i = 0; i < vertices; ++i) {
    const double angle = 8 * kTurn * share(i, vertices);
    line[i] = {angle * std::cos(angle + phase), angle * std::sin(angle + phase)};
  }
  return line;
}

Part ShapeGenerator::with_stops(Part line) {
  for (int stop = 0; stop < 3 && !line.empty(); ++stop) {
    const size_t start = between(0, line.size() - 1);
    const size_t length = between(0, std::min(line.size() / 4 + 2, line.size() - start));
    std::fill_n(line.data() + start, length, Vertex(line[start]));
  }
  return line;
}

Part ShapeGenerator::with_glitch(Part line) {
  if (!line.empty()) line[between(0, line.size() - 1)] = scatter(1, 1e4).front();
  return line;
}

Shape ShapeGenerator::cut_up(const Part& line, size_t longest_part) {
  Shape parts;
  for (size_t start = 0; start < line.size();) {
    const size_t end = std::min(start + between(1, longest_part), line.size());
    parts.emplace_back(line.data() + start, line.data() + end);
    std::swap(parts.back(), parts[between(0, parts.size() - 1)]);
    start = end;
  }
  return parts;
}

Family ShapeGenerator::any_family() { return static_cast<Family>(between(0, kFamilyNames.size() - 1)); }

// The standard's distributions differ between libraries, and its engines do not.
size_t ShapeGenerator::between(size_t least, size_t most) { return least + random_() % (most - least + 1); }

double ShapeGenerator::uniform(double low, double high) {
  return low + (high - low) * std::ldexp(static_cast<double>(random_() >> 11), -53);
}

}  // namespace vs::test
