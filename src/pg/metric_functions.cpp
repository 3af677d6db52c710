#include "pg/metric_functions.h"

#include "core/error.h"
#include "core/gserialized.h"
#include "pg/curves/curve_scalars.h"
#include "pg/detoasted.h"
#include "pg/join/conversion.h"
#include "pg/points/point_scalars.h"
#include "pg/types.h"

extern "C" {
#include <catalog/pg_type.h>
}

namespace vs::pg {
namespace {

std::unique_ptr<JoinKind> make_distance_join(const Arguments& args, int first_option, Oid value_type,
                                             JoinRequest& request) {
  const std::optional<ValueType> type = value_type_of(value_type);
  if (!type) refuse_value_type(args, value_type, "geometry, geography, or points as arrays of numbers");
  request.exclude_coincident = args.boolean(first_option, "exclude_coincident");
  return make_join_kind(args.function(), read_space_options(args, first_option + 1, *type));
}

// False for a toasted value, which is not worth fetching only to learn its type.
bool is_plain_point(Datum value) try {
  return !is_toasted(value) && SerializedGeometry(Detoasted(value).bytes()).is_point();
} catch (const BadValue&) {
  return false;
}

bool is_between_points(const Arguments& args, const SpaceOptions& options) {
  if (!options.is_for_points()) return false;
  return !options.takes_shapes() || (is_plain_point(args.datum(0)) && is_plain_point(args.datum(1)));
}

}  // namespace

Datum scalar_distance(const Arguments& args, const SpaceOptions& options) {
  const std::optional<double> distance =
      is_between_points(args, options) ? point_distance(args, options) : curve_distance(args, options);
  return distance ? Float8GetDatum(*distance) : args.null_result();
}

Datum scalar_within(const Arguments& args, const SpaceOptions& options) {
  const double max_distance = args.distance(2, "max_distance");
  if (!is_between_points(args, options)) return BoolGetDatum(curve_within(args, options, max_distance));
  const std::optional<double> distance = point_distance(args, options);
  return BoolGetDatum(distance && *distance <= max_distance);
}

std::optional<ValueType> value_type_of(Oid type) {
  if (is_postgis_type(type, "geometry")) return ValueType::kGeometry;
  if (is_postgis_type(type, "geography")) return ValueType::kGeography;
  return type_as_read(type) == FLOAT8ARRAYOID ? std::optional(ValueType::kArray) : std::nullopt;
}

VS_METRIC_FUNCTION(vs_distance, "VS_Distance", scalar_distance, read_distance_options, 2)
VS_METRIC_FUNCTION(vs_dwithin, "VS_DWithin", scalar_within, read_distance_options, 3)
VS_METRIC_FUNCTION(vs_distance_pairwise, "VS_DistancePairwise", pairwise_distances, read_distance_options, 2)
VS_METRIC_FUNCTION(vs_distance_matrix, "VS_DistanceMatrix", distance_matrix, read_distance_options, 2)
VS_JOIN(vs_distance_join, "VS_DistanceJoin", make_distance_join)

}  // namespace vs::pg
