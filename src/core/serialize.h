// The few values that are made for PostGIS, as the bytes after the varlena header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/shapes.h"

namespace vs {

std::vector<std::byte> serialize_line(Segment<double> line, int32_t srid, bool is_geography);

// A geography that is only good for `&&`: a point that claims this box of unit vectors.
std::vector<std::byte> serialize_geodetic_box(Box<double, kSphere> box);

}  // namespace vs
