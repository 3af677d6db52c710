// The numbers of PostGIS's storage format.
#pragma once

#include <cstdint>

namespace vs::gserialized {

enum Flag : uint8_t {
  kHasZ = 0x01,
  kHasM = 0x02,
  kHasBox = 0x04,
  kGeodetic = 0x08,
  kExtended = 0x10,  // in version 2: eight more bytes of flags. In version 1 the bit means nothing on disk.
  kVersion2 = 0x40,
  kLaterVersion = 0x80,
};

enum Type : uint32_t {
  kPoint = 1,
  kLine = 2,
  kPolygon = 3,
  kMultiPoint = 4,
  kMultiLine = 5,
  kMultiPolygon = 6,
  kCollection = 7,
  kCircularString = 8,
  kCompoundCurve = 9,
  kCurvePolygon = 10,
  kMultiCurve = 11,
  kMultiSurface = 12,
  kPolyhedralSurface = 13,
  kTriangle = 14,
  kTin = 15,
  kNurbs = 16,
};

}  // namespace vs::gserialized
