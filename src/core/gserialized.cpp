#include "core/gserialized.h"

#include <utility>

#include "core/error.h"
#include "core/gserialized_format.h"

namespace vs {
namespace {

using namespace gserialized;

constexpr const char* kHintForShapes =
    "Distances, joins and counts take any shapes under the metric l2, without dims => 3 or a period. For the "
    "points of a shape one by one, use ST_DumpPoints.";

[[noreturn]] void refuse_corrupt(const char* fault) {
  throw BadValue(Cause::kCorruptData, "invalid geometry value", fault);
}

class ByteCursor {
 public:
  explicit ByteCursor(std::span<const std::byte> bytes) : rest_(bytes) {}

  std::span<const std::byte> take(uint64_t size) {
    if (size > rest_.size()) refuse_corrupt("is cut short.");
    const auto taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  uint32_t take_word() {
    uint32_t word = 0;
    std::memcpy(&word, take(sizeof word).data(), sizeof word);
    return word;
  }

  [[nodiscard]] std::span<const std::byte> rest() const { return rest_; }

 private:
  std::span<const std::byte> rest_;
};

// Without a sink, it stops at the first section.
class BodyReader {
 public:
  BodyReader(std::span<const std::byte> body, uint32_t dimensions, SectionSink* sink)
      : cursor_(body), dimensions_(dimensions), sink_(sink) {}

  // Whether there was a section.
  bool read() {
    read_body(0, false);
    return sections_ > 0;
  }

 private:
  void read_body(int depth, bool continues) {
    const uint32_t type = cursor_.take_word();
    const uint32_t count = cursor_.take_word();
    switch (type) {
      case kPoint:
        if (count > 1) refuse_corrupt("has a point with several positions.");
        return read_section(count, false, false);
      case kLine:
        return read_section(count, false, continues);
      case kTriangle:
        return read_polygon([&] { read_section(count, false, continues); });
      case kCircularString:
        if (count == 1 || (count > 0 && count % 2 == 0)) refuse_corrupt("has an incomplete arc.");
        return read_section(count, true, continues);
      case kPolygon:
        return read_polygon([&] { read_rings(count); });
      case kCurvePolygon:
        return read_polygon([&] { read_members(count, depth + 1, false); });
      case kPolyhedralSurface:
        if (sink_ != nullptr) {
          throw BadValue(Cause::kUnsupported, "polyhedral surfaces are not supported",
                         "is or holds a polyhedral surface.",
                         "Use ST_ForceSFS to make its faces a collection of polygons.");
        }
        [[fallthrough]];
      case kMultiPoint:
      case kMultiLine:
      case kMultiPolygon:
      case kCollection:
      case kCompoundCurve:
      case kMultiCurve:
      case kMultiSurface:
      case kTin:
        return read_members(count, depth + 1, type == kCompoundCurve);
      case kNurbs:
        throw BadValue(Cause::kUnsupported, "NURBS curves are not supported", "is or holds a NURBS curve.",
                       "Convert it to a line first.");
      default:
        throw BadValue(Cause::kUnsupported, "unknown geometry type", concat("has type number ", type, "."));
    }
  }

  // The first ring that is not empty is the shell.
  template <class ReadRings>
  void read_polygon(ReadRings read_its_rings) {
    next_role_ = kShell;
    read_its_rings();
    next_role_ = kOpen;
  }

  void read_members(uint32_t count, int depth, bool joined) {
    if (depth > SerializedGeometry::kMaxDepth) {
      throw BadValue(Cause::kLimit, "geometry is nested too deeply",
                     concat("has collections more than ", SerializedGeometry::kMaxDepth, " deep."),
                     "Use ST_CollectionHomogenize to flatten it, which also groups its parts by type.");
    }
    const uint64_t before = sections_;
    for (uint32_t i = 0; i < count && !is_done(); ++i) read_body(depth, joined && sections_ > before);
  }

  void read_rings(uint32_t count) {
    ByteCursor sizes(cursor_.take((uint64_t{count} + count % 2) * sizeof(uint32_t)));
    for (uint32_t i = 0; i < count && !is_done(); ++i) read_section(sizes.take_word(), false, false);
  }

  void read_section(uint32_t count, bool is_arcs, bool continues) {
    const auto bytes = cursor_.take(uint64_t{count} * dimensions_ * sizeof(double));
    if (count == 0) return;
    ++sections_;
    if (!continues) role_ = std::exchange(next_role_, next_role_ == kOpen ? kOpen : kHole);
    if (sink_ != nullptr) sink_->take({{bytes.data(), count, dimensions_}, is_arcs, continues, role_});
  }

  [[nodiscard]] bool is_done() const { return sink_ == nullptr && sections_ > 0; }

  ByteCursor cursor_;
  uint32_t dimensions_;
  SectionSink* sink_;
  uint64_t sections_ = 0;
  PartRole role_ = kOpen;
  PartRole next_role_ = kOpen;
};

class OnlyPoint final : public SectionSink {
 public:
  void take(const Section& section) override {
    if (point) {
      throw BadValue(Cause::kUnsupported, "only single points are supported",
                     "is a multipoint of several points.", kHintForShapes);
    }
    point = section.points;
  }

  std::optional<StoredPoints> point;
};

}  // namespace

SerializedGeometry::SerializedGeometry(std::span<const std::byte> bytes) {
  ByteCursor cursor(bytes);
  const auto header = cursor.take(4);
  const auto byte = [&](size_t i) { return std::to_integer<uint32_t>(header[i]); };
  srid_ = static_cast<int32_t>((byte(0) << 16 | byte(1) << 8 | byte(2)) << 11) >> 11;  // 21 bits, signed

  const auto has = [&](Flag flag) { return (byte(3) & flag) != 0; };
  if (has(kLaterVersion)) {
    throw BadValue(Cause::kUnsupported, "unknown geometry storage format", "comes from a newer PostGIS.",
                   "Upgrade vibespatial.");
  }
  has_z_ = has(kHasZ);
  dimensions_ = 2 + (has_z_ ? 1 : 0) + (has(kHasM) ? 1 : 0);
  if (has(kVersion2) && has(kExtended)) cursor.take(sizeof(uint64_t));
  if (has(kHasBox)) cursor.take(2 * sizeof(float) * (has(kGeodetic) ? 3 : dimensions_));
  body_ = cursor.rest();
}

bool SerializedGeometry::is_empty() const {
  const auto [type, count] = head();
  return type == kLine ? count == 0 : !BodyReader(body_, dimensions_, nullptr).read();
}

SerializedGeometry::Head SerializedGeometry::head() const {
  ByteCursor cursor(body_);
  return {cursor.take_word(), cursor.take_word()};
}

bool SerializedGeometry::is_point() const {
  const auto [type, count] = head();
  return type == kPoint && count == 1;
}

std::optional<StoredPoints> SerializedGeometry::only_point() const {
  ByteCursor cursor(body_);
  const uint32_t type = cursor.take_word();
  if (type == kPoint && cursor.take_word() == 1) {
    return StoredPoints{cursor.take(dimensions_ * sizeof(double)).data(), 1, dimensions_};
  }
  if (type != kPoint && type != kMultiPoint) {
    if (is_empty()) return std::nullopt;
    throw BadValue(Cause::kUnsupported, "only points are supported", "is a line, a polygon or a collection.",
                   kHintForShapes);
  }
  OnlyPoint sink;
  read(sink);
  return sink.point;
}

void SerializedGeometry::read(SectionSink& sink) const { BodyReader(body_, dimensions_, &sink).read(); }

}  // namespace vs
