#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "pg/join/join_kind.h"
#include "pg/join/keys.h"
#include "pg/join/row_source.h"
#include "pg/sql_call.h"

namespace vs::pg {

// The rows of one side, or a batch of them, that can match at all: none is NULL or EMPTY, or has a NULL
// group.
class JoinSide final : private RowSink {
 public:
  JoinSide(const char* name, RowSource& source, JoinKind& kind, SqlCall& sql);

  void gather_all();

  // Replaces the rows by the next ones, up to about these limits. False if there were no more.
  bool gather_batch(uint64_t rows, size_t bytes);

  [[nodiscard]] uint64_t size() const { return ids_.size(); }
  [[nodiscard]] uint64_t rows_read() const { return rows_read_; }
  [[nodiscard]] JoinValues values() const { return values_->view(); }
  Keys& ids() { return ids_; }
  std::optional<Keys>& groups() { return groups_; }

 private:
  bool take(const SideRow& row) override;
  void expect_rest();
  [[nodiscard]] std::string describe(const SideRow& row) const;

  const char* name_;
  RowSource& source_;
  SqlCall& sql_;
  const std::unique_ptr<ValueBatch> values_;
  Keys ids_;
  std::optional<Keys> groups_;
  uint64_t rows_read_ = 0;
  uint64_t most_rows_ = 0;
  size_t most_bytes_ = 0;
  bool has_more_ = true;
};

}  // namespace vs::pg
