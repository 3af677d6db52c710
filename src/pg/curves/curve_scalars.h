// The functions of one pair of curves or shapes, which are the first two arguments.
#pragma once

#include <optional>

#include "pg/space_options.h"

namespace vs::pg {

// Nothing if one is EMPTY. Beyond `max_distance` it may give nothing too, as soon as that is certain.
std::optional<double> curve_distance(const Arguments& args, const SpaceOptions& options,
                                     double max_distance = kInfinity<double>);

bool curve_within(const Arguments& args, const SpaceOptions& options, double max_distance);

// Only for a metric that takes a maximum, which one pair of points realises, and not in 3D.
Datum curve_line(const Arguments& args, const SpaceOptions& options);

}  // namespace vs::pg
