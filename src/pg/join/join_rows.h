#pragma once

#include <memory>
#include <optional>
#include <span>

#include "pg/hamming/cross_check.h"
#include "pg/join/join_keys.h"
#include "pg/join/join_kind.h"
#include "pg/join/join_side.h"

namespace vs::pg {

// What a call of a join has been given, checked.
struct JoinInput {
  std::unique_ptr<RowSource> a;
  std::unique_ptr<RowSource> b;
  std::unique_ptr<JoinKind> kind;
  JoinRequest request;
  Grouping grouping = Grouping::kNone;
};

// The datums are good until the next row.
struct JoinRow {
  Datum a_id;
  Datum b_id;
  double distance;
  int64_t rank;
  Datum group;  // of side a, if the sides have groups
};

// The rows of a join. Side b is read at once, and side a in batches as the rows are asked for.
class JoinRows {
 public:
  JoinRows(JoinInput& input, SqlCall& sql);

  std::optional<JoinRow> next();

 private:
  bool fetch_matches();
  bool fetch_cross_checked(CrossCheck& check);
  bool probe_next_batch();

  JoinInput& input_;
  SqlCall& sql_;
  JoinSide a_;
  JoinSide b_;
  std::optional<JoinKeys> keys_;
  std::unique_ptr<JoinRun> run_;  // none if side b has no rows that can match
  std::optional<CrossCheck> cross_check_;
  uint64_t batch_rows_ = 0;
  Probes probes_;
  bool is_probed_ = false;
  std::span<const Match> matches_;
  uint32_t ranked_probe_ = 0;
  int64_t rank_ = 0;
};

}  // namespace vs::pg
