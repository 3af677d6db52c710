#include "pg/points/point_reader.h"

#include <map>

#include "core/coordinate.h"
#include "pg/detoasted.h"
#include "pg/ellipsoid_lookup.h"
#include "pg/points/short_array.h"

namespace vs::pg {

std::optional<Coordinates> read_point(const SerializedGeometry& geometry, const SpaceOptions& options,
                                      const char* function) {
  const std::optional<StoredPoints> point = geometry.only_point();
  if (!point) return std::nullopt;
  if (options.dimensions == 3 && !geometry.has_z()) {
    throw BadValue(Cause::kInvalidParameter, concat("point without Z in ", function),
                   "has no Z, and dims is 3.", "Use ST_Force3D(geom, z) to give it one, or leave dims out.");
  }
  Coordinates coordinates{};
  for (uint32_t axis = 0; axis < options.dimensions; ++axis)
    coordinates[axis] = checked_coordinate(point->coordinate(0, axis));
  if (options.type == ValueType::kGeography) check_latitude(coordinates[1]);
  return coordinates;
}

const Globe* globe_for(const SpaceOptions& options, std::optional<int32_t> srid) {
  if (options.type != ValueType::kGeography || !srid) return nullptr;
  static std::map<std::pair<int32_t, bool>, Globe> known;
  const Ellipsoid ellipsoid = ellipsoid_of(*srid);
  return &known
              .try_emplace({*srid, options.use_spheroid},
                           options.use_spheroid ? ellipsoid : ellipsoid.mean_sphere())
              .first->second;
}

PointReader::PointReader(const char* function, const SpaceOptions& options)
    : function_(function), options_(options), srids_(function, "earlier rows have") {}

bool PointReader::read(Datum value, Buffer<double>& coordinates) {
  if (options_.type != ValueType::kArray)
    return read(SerializedGeometry(Detoasted(value).bytes()), coordinates);
  read_array(value, coordinates);
  return true;
}

[[gnu::flatten]] bool PointReader::read(const SerializedGeometry& geometry, Buffer<double>& coordinates) {
  const std::optional<Coordinates> point = read_point(geometry, options_, function_);
  if (!point) return false;
  srids_.check(geometry.srid());
  for (uint32_t axis = 0; axis < options_.dimensions; ++axis) coordinates.push_back((*point)[axis]);
  return true;
}

void PointReader::read_array(Datum value, Buffer<double>& coordinates) {
  const ShortArray point(value);
  const size_t axes = point.values().size();
  if (axes != options_.dimensions.value_or(axes)) {
    throw BadValue(Cause::kArrayShape, concat("arrays of unequal length in ", function_),
                   concat("is of length ", axes, ", not ", *options_.dimensions, "."),
                   "Give every point, and dims and period if you use them, the same number of axes.");
  }
  options_.dimensions = axes;
  for (const double coordinate : point.values()) coordinates.push_back(checked_coordinate(coordinate));
}

}  // namespace vs::pg
