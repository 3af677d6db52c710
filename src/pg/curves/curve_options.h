#pragma once

#include <optional>

#include "core/curves/curve_job.h"
#include "pg/ellipsoid_lookup.h"
#include "pg/function.h"

namespace vs::pg {

struct CurveRequest {
  double densify = 1;
  CurveOptions options;
  int axes = kPlane;

  bool operator==(const CurveRequest&) const = default;
};

// Reads the options that every function of a measure has, which begin with `densify` at argument `first`.
inline CurveRequest read_curve_options(const Arguments& args, int first, Measure measure, int axes) {
  CurveRequest request{args.float8(first, "densify"), {.measure = measure}, axes};
  CurveOptions& options = request.options;
  if (measure == Measure::kHausdorff) {
    options.directed = args.boolean(first + 1, "directed");
    options.vertices_only = args.boolean(first + 2, "vertices_only");
  } else {
    options.any_direction = args.boolean(first + 1, "any_direction");
    options.partial = static_cast<Partial>(args.word(first + 2, "partial", {"none", "prefix", "any"}));
  }
  return request;
}

// As CurveOptions::radius. Without an SRID there are no values, and any sphere will do.
inline double radius_for(int axes, std::optional<int32_t> srid) {
  if (axes == kPlane) return 0;
  return srid ? ellipsoid_of(*srid).mean_sphere().major : 1;
}

}  // namespace vs::pg

// Defines the entry points `symbol` and `symbol`_geography of the SQL function `name`. `answer` takes the
// arguments, the measure and the number of axes.
#define VS_CURVE_FUNCTION(symbol, name, answer, measure)              \
  VS_FUNCTION(symbol, name) { return answer(args, measure, kPlane); } \
  VS_FUNCTION(symbol##_geography, name) { return answer(args, measure, kSphere); }
