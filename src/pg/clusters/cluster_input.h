// The values of a partition or a group that are compared among themselves.
#pragma once

#include <memory>

#include "core/clusters/self_join.h"
#include "pg/join/join_kind.h"
#include "pg/space_options.h"
#include "pg/sql_call.h"

namespace vs::pg {

void expect_symmetric(const char* function, const Metric& metric);

class ClusterInput {
 public:
  // Refuses a metric that is not symmetric.
  ClusterInput(const SpaceOptions& options, SqlCall& sql);

  // As ValueBatch::add().
  bool add(Datum value) { return values_->add(value, sql_.interrupts()); }

  // The join of the values with themselves, on the chosen engine. At least one must have been added.
  SelfJoin self_join();

 private:
  SqlCall& sql_;
  const bool is_on_globe_;
  const std::unique_ptr<JoinKind> kind_;
  const std::unique_ptr<ValueBatch> values_;
};

}  // namespace vs::pg
