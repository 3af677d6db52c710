#include "pg/measures/frechet.h"

#include "pg/curves/curve_functions.h"

namespace vs::pg {

CurveOptions read_frechet(const Arguments& args, int first) {
  return {.measure = Measure::kFrechet,
          .any_direction = args.boolean(first, "any_direction"),
          .partial = static_cast<Partial>(args.word(first + 1, "partial", {"none", "prefix", "any"}))};
}

VS_MEASURE(vs_frechet, "VS_Frechet", read_frechet)
VS_CURVE_FUNCTION(vs_frechet_line, "VS_FrechetLine", curve_line, read_frechet)

}  // namespace vs::pg
