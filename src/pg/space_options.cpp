#include "pg/space_options.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "core/error.h"
#include "core/metrics/metric_options.h"
#include "pg/detoasted.h"
#include "pg/ellipsoid_lookup.h"
#include "pg/points/short_array.h"

namespace vs::pg {
namespace {

[[noreturn]] void refuse_misfit(const Arguments& args, const char* option, const char* type,
                                const char* hint) {
  throw Error(Cause::kInvalidParameter, concat(option, " does not apply to ", type, " in ", args.function()),
              {}, hint);
}

void expect_point_metric(const char* function, const SpaceOptions& options, const char* subject) {
  if (options.is_for_points()) return;
  throw Error(Cause::kUnsupported,
              concat("metric ", find_definition(options.metric.kind)->name, " is not for ", subject, " in ",
                     function),
              {}, concat("Use one of ", names_in_family(MetricFamily::kNearestPoints), "."));
}

uint32_t read_dimensions(const Arguments& args, int i, ValueType type) {
  const int32_t dims = DatumGetInt32(args.datum(i));
  const bool is_array = type == ValueType::kArray;
  if (is_array ? dims >= 1 && dims <= kMaxDimensions : dims == 2 || dims == 3) return dims;
  throw Error(is_array && dims > kMaxDimensions ? Cause::kLimit : Cause::kInvalidParameter,
              concat("dims is out of range in ", args.function()), concat("It is ", dims, "."),
              is_array ? "Leave it out, or give the length of the arrays: 1 to 8."
                       : "Give 2, or 3 to use Z as well.");
}

void read_period(const Arguments& args, int i, SpaceOptions& options) try {
  const ShortArray period(args.datum(i));
  const size_t axes = period.values().size();
  if (axes != options.dimensions.value_or(axes)) {
    throw BadValue(Cause::kArrayShape,
                   concat("period must have one value for each axis in ", args.function()),
                   concat("is of length ", axes, ", and the points have ", *options.dimensions, " axes."),
                   "Give 0 for an axis that does not wrap.");
  }
  options.dimensions = axes;
  for (size_t axis = 0; axis < axes; ++axis) {
    const double length = period.values()[axis];
    if (!std::isfinite(length) || length < 0) {
      throw BadValue(Cause::kInvalidParameter, concat("period is out of range in ", args.function()),
                     concat("has the value ", length, "."),
                     "Give finite values of 0 or more; 0 is an axis that does not wrap.");
    }
    options.metric.space.period[axis] = length;
  }
} catch (const BadValue& fault) {
  throw fault.about("The period");
}

// A scalar gets the same string for every row, and parsing it takes longer than measuring a small pair.
Metric read_metric(const Arguments& args, int i) {
  static std::optional<std::pair<std::string, Metric>> last;
  const Detoasted given(args.required(i, "metric"));
  if (!last || last->first != given.text()) last.emplace(given.text(), parse_metric(given.text()));
  return last->second;
}

// Positions among the arguments.
struct SpaceArguments {
  static constexpr int kAbsent = -1;

  int metric = kAbsent;
  int dims = kAbsent;
  int period = kAbsent;
  int use_spheroid = kAbsent;
};

void check_geography_options(const Arguments& args, const SpaceOptions& options, bool has_dims,
                             bool has_period) {
  const char* const hint = "Leave it out, or project the values with ST_Transform(geog::geometry, srid).";
  if (options.metric.kind.norm != Norm::kL2) refuse_misfit(args, "metric", "geography", hint);
  if (options.metric.continuous) {
    throw Error(Cause::kUnsupported, concat("continuous is not for geography in ", args.function()), {},
                "Project the values with ST_Transform(geog::geometry, srid). Or leave continuous out, and "
                "add vertices with ST_Segmentize.");
  }
  if (has_dims) refuse_misfit(args, "dims", "geography", hint);
  if (has_period) refuse_misfit(args, "period", "geography", hint);
}

SpaceOptions read_options(const Arguments& args, SpaceArguments at, ValueType type) {
  const auto is_given = [&](int i) { return i != SpaceArguments::kAbsent && !args.is_null(i); };
  SpaceOptions options{type};
  if (at.metric != SpaceArguments::kAbsent) options.metric = read_metric(args, at.metric);
  if (at.use_spheroid != SpaceArguments::kAbsent)
    options.use_spheroid = args.boolean(at.use_spheroid, "use_spheroid");
  if (type == ValueType::kGeography) {
    check_geography_options(args, options, is_given(at.dims), is_given(at.period));
    if (!options.is_for_points()) options.metric.space = Space::of(kSphere);
    return options;
  }

  if (!options.use_spheroid) {
    refuse_misfit(args, "use_spheroid", type == ValueType::kArray ? "float8[]" : "geometry",
                  "Leave it out, or give a column of type geography.");
  }
  if (type == ValueType::kArray) {
    expect_point_metric(args.function(), options, "float8[]");
    options.dimensions.reset();
  }
  if (is_given(at.dims)) options.dimensions = read_dimensions(args, at.dims, type);
  options.metric.space.uses_z = type == ValueType::kGeometry && options.dimensions == 3;
  if (is_given(at.period)) {
    expect_point_metric(args.function(), options, "period");
    read_period(args, at.period, options);
  }
  return options;
}

bool is_empty_array(Datum array) {
  if (is_toasted_and_huge(array)) return false;
  int32 dimensions = 0;
  std::memcpy(&dimensions, Detoasted(array).bytes().data(), sizeof dimensions);
  return dimensions == 0;
}

}  // namespace

Metric SpaceOptions::metric_of_geometries(std::optional<int32_t> srid) const {
  if (type != ValueType::kGeography) return metric;
  const Ellipsoid ellipsoid = srid ? ellipsoid_of(*srid) : Ellipsoid{1, 1};
  Metric on_sphere = metric;
  on_sphere.space.radius = ellipsoid.mean_sphere().major;
  if (takes_shapes()) on_sphere.space.ellipsoid = use_spheroid ? ellipsoid : ellipsoid.mean_sphere();
  return on_sphere;
}

SpaceOptions read_space_options(const Arguments& args, int first, ValueType type) {
  const auto at = [&](int i) { return first + i < args.size() ? first + i : SpaceArguments::kAbsent; };
  if (args.size() - first <= 2) return read_options(args, {.metric = at(1), .use_spheroid = at(0)}, type);
  return read_options(args, {at(0), at(1), at(2), at(3)}, type);
}

SpaceOptions read_distance_options(const Arguments& args, int first, ValueType type) {
  if (type == ValueType::kGeography)
    return read_options(args, {.metric = first, .use_spheroid = first + 1}, type);
  const bool has_period = !args.is_null(first + 2) && !is_empty_array(args.datum(first + 2));
  return read_options(args, {first, first + 1, has_period ? first + 2 : SpaceArguments::kAbsent}, type);
}

SpaceOptions read_curve_options(const Arguments& args, int first, ValueType type) {
  return read_options(args, {first, type == ValueType::kGeometry ? first + 1 : SpaceArguments::kAbsent},
                      type);
}

SpaceOptions read_metric_alone(const Arguments& args, int first, ValueType type) {
  return read_options(args, {first < args.size() ? first : SpaceArguments::kAbsent}, type);
}

}  // namespace vs::pg
