// Under any metric some point of a row is within its distance of the probe. Two kinds say more if they
// measure from every sample of the probe. Under a maximum, the row comes that near to both its ends. And a
// sum has a term for each sample, none of which is less than the gap between the boxes.
//
// Both need a row's box to hold all of it. PostGIS's may leave out a hole outside its shell, or the middle of
// a small arc, but never the first vertex, and a coupling pairs that with the probe's.
#include "pg/nearest/probe_boxes.h"

#include <algorithm>
#include <cmath>

#include "core/gserialized.h"
#include "core/gserialized_format.h"
#include "core/serialize.h"
#include "pg/detoasted.h"
#include "pg/within/search_box.h"

namespace vs::pg {
namespace {

struct Vertices final : SectionSink {
  void take(const Section& section) override {
    if (count == 0) first = section.points[0];
    last = section.points[section.points.count - 1];
    // An arc is stroked into samples of its own, and may share its start.
    count += section.is_arcs ? 1 : section.points.count - (section.continues ? 1 : 0);
  }

  Point<double> first{};
  Point<double> last{};
  uint64_t count = 0;  // no more than the samples
};

// PostGIS keeps the type of a column's shapes in these bits of its modifier.
bool has_only_points_and_lines(int32_t typmod) {
  using enum gserialized::Type;
  const uint32_t type = (typmod & 0xFC) >> 2;
  return typmod >= 0 && (type == kPoint || type == kLine || type == kMultiPoint || type == kMultiLine);
}

}  // namespace

ProbeBoxes::ProbeBoxes(Datum probe, const SpaceOptions& options, bool is_first_argument, int32_t rows_typmod)
    : space_(options.type == ValueType::kGeography ? kSphere : kPlane) {
  const Detoasted stored(probe);
  anchors_.fill(probe);
  const Metric& metric = options.metric;
  if (metric.is_between_nearest_points() || metric.is_in_time() ||
      !(is_first_argument || metric.is_symmetric()))
    return;

  const SerializedGeometry geometry(stored.bytes());
  Vertices vertices;
  geometry.read(vertices);
  if (vertices.count == 0) return;
  // A continuous distance is rounded by the size of the whole probe.
  if (metric.continuous)
    margin_ = 0x1p-30 * magnitude(search_box(anchors_[0], space_, 0).value_or(Box<double, kSphere>{}));
  const auto value_at = [&](Point<double> p) {
    return new_varlena(serialize_line(Segment<double>{p, p}, geometry.srid(), space_ == kSphere));
  };
  if (space_ != kSphere && !has_only_points_and_lines(rows_typmod)) {
    if (metric.is_coupling() && metric.is_symmetric() && !metric.any_direction)
      anchors_.fill(value_at(vertices.first));
  } else if (metric.is_maximum()) {
    anchors_ = {value_at(vertices.first), value_at(vertices.last)};
  } else if (metric.is_sum()) {
    constexpr double kRounding = 1 - 0x1p-20;
    const auto terms = static_cast<double>(vertices.count);
    gaps_in_distance_ = std::max(1.0, kRounding * (metric.squared ? std::sqrt(terms) : terms));
  }
}

std::optional<ProbeBoxes::Boxes> ProbeBoxes::within(double distance) const {
  const double reach = distance / gaps_in_distance_ + margin_;
  const std::optional<Datum> first = search_box_value(anchors_[0], space_, reach);
  const std::optional<Datum> last =
      anchors_[1] == anchors_[0] ? first : search_box_value(anchors_[1], space_, reach);
  return first && last ? std::optional(Boxes{*first, *last}) : std::nullopt;
}

}  // namespace vs::pg
