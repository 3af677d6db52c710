#pragma once

#include <optional>

#include "core/curves/curve_job.h"
#include "pg/ellipsoid_lookup.h"
#include "pg/function.h"
#include "pg/sql_call.h"

namespace vs::pg {

struct CurveRequest {
  double densify = 1;
  CurveOptions options;
  int axes = kPlane;

  bool operator==(const CurveRequest&) const = default;
};

// All that tells one measure's SQL functions from another's. It reads the options that follow `densify`.
using ReadMeasure = CurveOptions (*)(const Arguments& args, int first);

// `densify` is argument `first`.
inline CurveRequest read_curve_options(const Arguments& args, int first, ReadMeasure measure, int axes) {
  return {args.float8(first, "densify"), measure(args, first + 1), axes};
}

inline Engine& engine_for(const CurveOptions& options) {
  return options.has_kernels() ? chosen_engine() : cpu_engine();
}

// As CurveOptions::radius. Without an SRID there are no values, and any sphere will do.
inline double radius_for(int axes, std::optional<int32_t> srid) {
  if (axes == kPlane) return 0;
  return srid ? ellipsoid_of(*srid).mean_sphere().major : 1;
}

}  // namespace vs::pg
