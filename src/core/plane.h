// The plane, for one lane.
#pragma once

#include "core/shapes.h"

namespace vs {

#define VS_LANES std::floating_point
#include "core/plane-inl.h"
#undef VS_LANES

}  // namespace vs
