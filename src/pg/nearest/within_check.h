// Whether a row is within a distance of the probe, as VS_DWithin would say. Under most metrics a far row
// shows that long before its distance is known.
#pragma once

#include "pg/nearest/best_rows.h"
#include "pg/space_options.h"

namespace vs::pg {

class WithinCheck {
 public:
  // The probe must outlive this. What the checks keep from row to row belongs to the current memory context.
  WithinCheck(NearestState& node, RowSupply& supply, Datum probe, const SpaceOptions& options);

  // True also for a row that is refused, so that the query's own expression raises the error.
  bool may_be_within(uint64_t row, double distance);

 private:
  NearestState& node_;
  RowSupply& supply_;
  const SpaceOptions options_;
  FunctionCallInfo call_;
};

}  // namespace vs::pg
