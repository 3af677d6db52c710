#pragma once

#include "core/curve_job.h"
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
inline CurveRequest read_curve_options(const Arguments& args, int first, Measure measure, int axes = kPlane) {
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

// As CurveOptions::radius.
inline double radius_for(int axes, int32_t srid) {
  return axes == kSphere ? ellipsoid_of(srid).mean_sphere().major : 0;
}

}  // namespace vs::pg
