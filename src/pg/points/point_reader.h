#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/buffer.h"
#include "core/gserialized.h"
#include "core/points/globe.h"
#include "core/points/points.h"
#include "pg/space_options.h"
#include "pg/srid_check.h"

namespace vs::pg {

using Coordinates = std::array<double, 3>;

// A stored point's coordinates, with 0 for a Z that does not count. Nothing for EMPTY. Throws BadValue.
std::optional<Coordinates> read_point(const SerializedGeometry& geometry, const SpaceOptions& options,
                                      const char* function);

// What geography of this SRID is measured on, for as long as the connection lasts. Null for the other types,
// and without an SRID.
const Globe* globe_for(const SpaceOptions& options, std::optional<int32_t> srid);

// Reads the points of one call, and holds them all to one SRID and one number of axes.
class PointReader {
 public:
  PointReader(const char* function, const SpaceOptions& options);

  // Appends the coordinates, which for geography are longitude and latitude. False, and none, for EMPTY.
  // Throws BadValue.
  bool read(Datum value, Buffer<double>& coordinates);
  bool read(const SerializedGeometry& geometry, Buffer<double>& coordinates);

  // For the call's values that are not points, which must have that SRID too.
  SridCheck& srids() { return srids_; }
  [[nodiscard]] Metric metric_of_geometries() const { return options_.metric_of_geometries(srids_.srid()); }

  [[nodiscard]] const SpaceOptions& options() const { return options_; }
  [[nodiscard]] const Metric& metric() const { return options_.metric; }
  [[nodiscard]] Points points(std::span<const double> coordinates) const {
    return {coordinates, options_.dimensions.value_or(1)};
  }

  // What geography is measured on, once a point has been read. Null for the other types.
  [[nodiscard]] const Globe* globe() const { return globe_for(options_, srids_.srid()); }

 private:
  void read_array(Datum value, Buffer<double>& coordinates);

  const char* function_;
  SpaceOptions options_;
  SridCheck srids_;
};

}  // namespace vs::pg
