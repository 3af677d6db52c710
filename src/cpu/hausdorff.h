#pragma once

#include "core/call.h"
#include "core/samples.h"
#include "cpu/outline.h"

namespace vs {

// The greater of `floor` and the squared distance from the farthest sample to the target.
double squared_directed_hausdorff(const Samples<double>& samples, const Outline& target, double floor,
                                  Pulse& pulse);

}  // namespace vs
