#include "pg/measures/hausdorff.h"

#include "pg/curves/curve_functions.h"

namespace vs::pg {

CurveOptions read_hausdorff(const Arguments& args, int first) {
  return {.measure = Measure::kHausdorff,
          .directed = args.boolean(first, "directed"),
          .vertices_only = args.boolean(first + 1, "vertices_only")};
}

VS_MEASURE(vs_hausdorff, "VS_Hausdorff", read_hausdorff)
VS_CURVE_FUNCTION(vs_hausdorff_line, "VS_HausdorffLine", curve_line, read_hausdorff)

}  // namespace vs::pg
