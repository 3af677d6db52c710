#include "core/curves/curve_job.h"

namespace vs {

double CurveJob::cell_count() const {
  if (is_matrix()) return static_cast<double>(a.total_samples()) * static_cast<double>(b.total_samples());
  double cells = 0;
  for (uint64_t i = 0; i < a.size(); ++i) cells += static_cast<double>(a.sample_count(i) * b.sample_count(i));
  return cells;
}

}  // namespace vs
