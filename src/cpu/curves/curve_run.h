#pragma once

#include "core/engine.h"

namespace vs {

std::unique_ptr<CurveRun> open_curve_run(const CurveJob& job, const Call& call);

}  // namespace vs
