#include "pg/postgis/geometry_summary.h"

#include <algorithm>
#include <cmath>

#include "core/curves/arc.h"
#include "core/error.h"
#include "core/gserialized_format.h"

namespace vs::pg {
namespace {

constexpr double kLargestCoordinate = 1e10;

bool is_repeat(Point<double> p, Point<double> q) { return p.x == q.x && p.y == q.y; }

// Not counting a vertex that repeats the one before it.
bool has_vertices(const StoredPoints& points, int wanted) {
  for (size_t i = 0; i < points.count && wanted > 0; ++i)
    wanted -= i > 0 && is_repeat(points[i], points[i - 1]) ? 0 : 1;
  return wanted == 0;
}

class Summarizer final : public SectionSink {
 public:
  Summarizer(bool has_points, InterruptCheck& interrupts)
      : has_points_(has_points), interrupts_(interrupts) {}

  void take(const Section& section) override {
    const StoredPoints& points = section.points;
    ++summary.parts;
    summary.vertices += points.count;
    members += section.role == kHole ? 0 : 1;
    const bool is_ring = section.role != kOpen;
    summary.has_rings |= is_ring;
    summary.has_holes |= section.role == kHole;
    summary.is_plain &= has_points_ || has_vertices(points, is_ring ? 4 : 2);
    summary.is_plain &= !is_ring || is_repeat(points[0], points[points.count - 1]);
    add(points);
    for (size_t i = 0; section.is_arcs && i + 2 < points.count; i += 2) add_arc(points.slice(i, 3));
  }

  GeometrySummary summary;
  uint64_t members = 0;
  bool has_arcs = false;

 private:
  void add(const StoredPoints& points) {
    constexpr size_t kBetweenPolls = 1 << 16;
    Box<double> box = summary.box;
    bool has_nan = false;
    for (size_t i = 0; i < points.count; ++i) {
      if (i % kBetweenPolls == 0) interrupts_.spend(std::min(points.count - i, kBetweenPolls));
      const Point<double> p = points[i];
      has_nan |= std::isunordered(p.x, p.y);
      box = joint_box(box, {p, p});
    }
    summary.box = box;
    if (has_nan || summary.largest_coordinate() > kLargestCoordinate) leave_to_postgis();
  }

  void add_arc(const StoredPoints& controls) {
    const StrokedArc arc = stroke_arc(controls[0], controls[1], controls[2]);
    interrupts_.spend(32 * arc.count);
    add({reinterpret_cast<const std::byte*>(arc.vertices.data()), static_cast<uint32_t>(arc.count)});
    has_arcs = true;
  }

  const bool has_points_;
  InterruptCheck& interrupts_;
};

}  // namespace

double GeometrySummary::largest_coordinate() const {
  return std::max({-box.low.x, -box.low.y, box.high.x, box.high.y});
}

GeometrySummary summarize(const SerializedGeometry& geometry, InterruptCheck& interrupts) {
  using namespace gserialized;
  const auto [type, count] = geometry.head();
  Summarizer summarizer(type == kPoint || type == kMultiPoint, interrupts);
  geometry.read(summarizer);
  GeometrySummary& summary = summarizer.summary;
  summary.is_plain &= type <= kMultiPolygon && (type < kMultiPoint || summarizer.members == count) &&
                      (type != kPolygon || summary.parts == count);
  // An arc leaves its chords by far less than a hundredth of its size.
  if (summarizer.has_arcs)
    summary.box = widened(summary.box, std::sqrt(squared_distance(summary.box.low, summary.box.high)) / 100);
  return summary;
}

void leave_to_postgis() { throw BadValue(Cause::kUnsupported, "value is left to PostGIS", "is unusual."); }

}  // namespace vs::pg
