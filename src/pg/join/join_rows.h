#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "pg/hamming/cross_check.h"
#include "pg/join/join_driver.h"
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
  Datum group;  // the text of side a's, if the sides have groups
};

// The rows of a join. Side b is read at once, and side a in batches as the rows are asked for.
class JoinRows {
 public:
  JoinRows(JoinInput& input, SqlCall& sql);

  std::optional<JoinRow> next();

 private:
  bool search_to_next_match();
  bool fetch_cross_checked(CrossCheck& check);
  bool probe_next_batch();

  JoinInput& input_;
  SqlCall& sql_;
  const std::unique_ptr<KeyDictionary> groups_;
  JoinSide a_;
  JoinSide b_;
  std::optional<JoinKeys> keys_;
  std::optional<JoinDriver> driver_;  // none if side b has no rows that can match
  std::optional<CrossCheck> cross_check_;
  uint64_t batch_rows_ = 0;
  Search search_;
  uint32_t ranked_probe_ = 0;
  int64_t rank_ = 0;
};

// Inline, so that a row goes into its tuple from registers.
VS_INLINE std::optional<JoinRow> JoinRows::next() {
  const bool has_match = driver_ && driver_->peek() != nullptr;
  if (!has_match && !(cross_check_ ? fetch_cross_checked(*cross_check_) : search_to_next_match()))
    return std::nullopt;
  const Match match = *driver_->peek();
  driver_->advance();
  if (const Match* const upcoming = driver_->upcoming()) b_.ids().prefetch(upcoming->b);
  rank_ = match.a == std::exchange(ranked_probe_, match.a) ? rank_ + 1 : 1;
  ++sql_.summary().result_rows;
  const Keys& ids = cross_check_ ? cross_check_->rows().ids : a_.ids();
  const std::optional<Keys>& groups = cross_check_ ? cross_check_->rows().groups : a_.group_texts();
  return JoinRow{ids.datum(match.a), b_.ids().datum(match.b), match.distance, rank_,
                 groups ? groups->datum(match.a) : 0};
}

}  // namespace vs::pg
