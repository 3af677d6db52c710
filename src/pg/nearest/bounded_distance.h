// The distance from the probe to a row, as our SQL function gives it, but only up to a limit. Under most
// metrics a far row shows that it is beyond the limit long before its distance is known.
#pragma once

#include <optional>

#include "pg/nearest/best_rows.h"
#include "pg/space_options.h"

namespace vs::pg {

class BoundedDistance {
 public:
  // The probe must outlive this. What is kept from row to row belongs to the current memory context.
  BoundedDistance(NearestState& node, RowSupply& supply, Datum probe, const SpaceOptions& options);

  // Infinite beyond the limit, and for NULL. Nothing for a row that is refused, so that the query's own
  // expression can raise the error.
  std::optional<double> of(uint64_t row, double limit);

 private:
  NearestState& node_;
  RowSupply& supply_;
  const SpaceOptions options_;
  FunctionCallInfo call_;
};

}  // namespace vs::pg
