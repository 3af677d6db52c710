#pragma once

#include "pg/join/row_source.h"
#include "pg/join/side_query.h"

extern "C" {
#include <executor/execdesc.h>
}

namespace vs::pg {

// Runs a query with the caller's privileges and snapshot, and hands its rows on as they come.
class QueryRows final : public RowSource {
 public:
  explicit QueryRows(const SideQuery& query);

  [[nodiscard]] const SideColumns& columns() const override { return columns_; }
  [[nodiscard]] double expected_rows() const override { return query_.plan()->planTree->plan_rows; }
  bool read(RowSink& sink) override;
  void close() override;

 private:
  struct Receiver {
    DestReceiver base;  // first, because the server has only a pointer to this
    RowSink* sink;
    bool wants_more;
  };

  static bool receive(TupleTableSlot* slot, DestReceiver* self);
  void check_columns();

  const SideQuery query_;
  Receiver receiver_{};
  QueryDesc* execution_ = nullptr;
  SideColumns columns_;
};

}  // namespace vs::pg
