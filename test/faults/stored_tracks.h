// Stored geometries with Z and M, which the writer leaves NaN.
#pragma once

#include <cmath>
#include <cstring>

#include "test/support/gserialized_writer.h"

namespace vs::test {

// Z and M take turns in one count from `start`, so time rises by 2 a vertex.
inline std::vector<std::byte> serialize_in_time(const Geometry& geometry, double start) {
  constexpr size_t kHeader = 4;
  std::vector<std::byte> bytes = serialize(geometry, {.has_z = true, .has_m = true});
  for (size_t at = kHeader; at < bytes.size(); at += sizeof(double)) {
    double value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    if (!std::isnan(value)) continue;
    std::memcpy(&bytes[at], &start, sizeof start);
    ++start;
  }
  return bytes;
}

}  // namespace vs::test
