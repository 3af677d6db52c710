#include "pg/postgis/distance_stand_in.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/gserialized_format.h"
#include "pg/points/point_reader.h"

namespace vs::pg {
namespace {

// A stored polygon that relate_shapes() knows by its hole of one vertex.
struct PlaceholderBox {
  PlaceholderBox(const Box<double>& box, int32_t srid)
      : srid_and_flags{static_cast<uint8_t>(srid >> 16 & 0x1F), static_cast<uint8_t>(srid >> 8),
                       static_cast<uint8_t>(srid), gserialized::kVersion2},
        vertices{box.low, {box.high.x, box.low.y}, box.high, {box.low.x, box.high.y}, box.low, box.low} {
    SET_VARSIZE(this, sizeof *this);
  }

  uint32_t size = 0;
  std::array<uint8_t, 4> srid_and_flags;
  std::array<uint32_t, 4> type_and_counts{gserialized::kPolygon, 2, 5, 1};
  std::array<Point<double>, 6> vertices;
};

// PostGIS finds the outside of a polygon on the sphere by rules of thumb, which fail for very large ones.
class LargeRings final : public SectionSink {
 public:
  explicit LargeRings(InterruptCheck& interrupts) : interrupts_(interrupts) {}

  void take(const Section& section) override {
    constexpr double kMostDegrees = 80;
    Box<double> around = empty_box<double, kPlane>();
    for (size_t i = 0; section.role != kOpen && i < section.points.count; ++i) {
      interrupts_.spend(4);
      Point<double> offset = section.points[i] - section.points[0];
      if (std::abs(offset.x) > 180) offset.x -= std::copysign(360, offset.x);
      around = joint_box(around, {offset, offset});
    }
    if (std::max(around.high.x - around.low.x, around.high.y - around.low.y) > kMostDegrees)
      leave_to_postgis();
  }

 private:
  InterruptCheck& interrupts_;
};

}  // namespace

DistanceStandIn::DistanceStandIn(const char* function, const SpaceOptions& options, OpenShapes open_shapes)
    : PostgisStandIn(make_join_kind(function, options, std::move(open_shapes))),
      options_(options),
      is_geography_(options.type == ValueType::kGeography) {}

bool DistanceStandIn::add(const SerializedGeometry& geometry, Datum value, ValueBatch& batch,
                          InterruptCheck& interrupts) {
  const bool is_added = geometry.is_point() || geometry.is_empty()
                            ? batch.add(value, interrupts)
                            : add_shape(geometry, value, batch, interrupts);
  if (is_added && is_geography_ && globe_ == nullptr) globe_ = globe_for(options_, geometry.srid());
  return is_added;
}

bool DistanceStandIn::add_shape(const SerializedGeometry& geometry, Datum value, ValueBatch& batch,
                                InterruptCheck& interrupts) {
  const GeometrySummary summary = summarize(geometry, interrupts);
  // Lone points need no such note, since their margin is relative to the distance.
  note_coordinate(summary.largest_coordinate());
  has_shapes_ = true;
  has_rings_ |= summary.has_rings || !summary.is_plain;
  has_holes_ |= summary.has_holes || !summary.is_plain;
  if (is_geography_) {
    if (!summary.is_plain) leave_to_postgis();
    LargeRings check(interrupts);
    geometry.read(check);
  }
  if (summary.is_plain) return batch.add(value, interrupts);
  const PlaceholderBox box(summary.box, geometry.srid());
  return batch.add(PointerGetDatum(&box), interrupts);
}

}  // namespace vs::pg
