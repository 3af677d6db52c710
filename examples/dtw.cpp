// A measure of one's own: dynamic time warping, the least sum of distances over all couplings of the samples.
// Each step that advances along one curve alone costs `penalty` more. Its SQL is in dtw.sql.
#include <algorithm>
#include <utility>

#include "cpu/curves/sample_pair.h"
#include "pg/curves/curve_functions.h"

namespace vs::pg {
namespace {

double dtw(SamplePair& pair) {
  const std::span<double> row = pair.scratch(pair.b_count());
  std::fill(row.begin(), row.end(), kInfinity<double>);
  for (int i = 0; i < pair.a_count(); ++i) {
    double diagonal = i == 0 ? 0 : kInfinity<double>;
    double left = kInfinity<double>;
    for (int j = 0; j < pair.b_count(); ++j) {
      left = pair.distance(i, j) + std::min(diagonal, std::min(left, row[j]) + pair.parameter());
      diagonal = std::exchange(row[j], left);
    }
  }
  return row.back();
}

CurveOptions read_dtw(const Arguments& args, int first) {
  return {.measure = Measure::kFormula, .formula = dtw, .parameter = args.distance(first, "penalty")};
}

}  // namespace

VS_MEASURE(vs_dtw, "VS_Dtw", read_dtw)

}  // namespace vs::pg
