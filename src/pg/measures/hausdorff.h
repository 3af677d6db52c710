#pragma once

#include "pg/curves/curve_options.h"

namespace vs::pg {

CurveOptions read_hausdorff(const Arguments& args, int first);

}  // namespace vs::pg
