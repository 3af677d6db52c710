#pragma once

#include "core/bracket.h"
#include "core/call.h"
#include "core/samples.h"
#include "cpu/outline.h"

namespace vs {

// The squared distance from the farthest sample to the target.
double squared_directed_hausdorff(const Samples<double, kPlane>& samples, const Outline<kPlane>& target,
                                  Bracket bracket, Pulse& pulse);
double squared_directed_hausdorff(const Samples<double, kSphere>& samples, const Outline<kSphere>& target,
                                  Bracket bracket, Pulse& pulse);

}  // namespace vs
