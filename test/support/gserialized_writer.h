// Writes PostGIS's storage format, including values that PostGIS itself would not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "test/support/shape.h"

namespace vs::test {

enum class GeometryType : uint32_t {
  kPoint = 1,
  kLine,
  kPolygon,
  kMultiPoint,
  kMultiLine,
  kMultiPolygon,
  kCollection,
  kCircularString,
  kCompoundCurve,
  kCurvePolygon,
  kMultiCurve,
  kMultiSurface,
  kPolyhedralSurface,
  kTriangle,
  kTin,
  kNurbs,
};

struct Geometry {
  GeometryType type = GeometryType::kPoint;
  Shape parts{};                    // a polygon's rings, or the one run of another simple type
  std::vector<Geometry> members{};  // of any type that nests
};

struct Layout {
  int version = 2;
  int32_t srid = 0;
  bool has_z = false;
  bool has_m = false;
  bool has_box = false;
  bool is_geodetic = false;
  bool has_extended_flags = false;  // version 2 only
};

// A point, a line, or a collection of them.
Geometry geometry_of(const Shape& shape);

// The bytes after the varlena header. Z, M and the box are NaN, so that any use of them shows.
std::vector<std::byte> serialize(const Geometry& geometry, const Layout& layout = {});

}  // namespace vs::test
