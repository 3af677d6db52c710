#include "pg/join/join_side.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/error.h"

extern "C" {
#include <catalog/pg_type.h>
#include <mb/pg_wchar.h>
}

namespace vs::pg {
namespace {

constexpr uint64_t kAllRows = std::numeric_limits<uint64_t>::max();
constexpr uint64_t kRowsToJudgeBy = 256;

}  // namespace

JoinSide::JoinSide(Name name, RowSource& source, JoinKind& kind, KeyDictionary* groups, SqlCall& sql)
    : name_(name),
      source_(source),
      sql_(sql),
      values_(kind.make_batch(sql.memory())),
      convert_(columns().value),
      ids_(columns().id.type, sql.memory()),
      groups_(groups),
      group_numbers_(sql.memory()) {
  if (groups == nullptr || name == Name::kB) return;
  group_to_text_.emplace(columns().group.type, TEXTOID);
  group_texts_.emplace(TEXTOID, sql.memory());
}

void JoinSide::gather_all() { gather_batch(kAllRows, std::numeric_limits<size_t>::max()); }

bool JoinSide::gather_batch(uint64_t rows, size_t bytes) {
  const Stopwatch stopwatch(sql_.summary().gathering);
  most_rows_ = rows;
  most_bytes_ = bytes;
  values_->truncate(0);
  ids_.clear();
  group_numbers_.clear();
  if (group_texts_) group_texts_->clear();
  if (has_more_) has_more_ = source_.read(*this);
  return size() > 0;
}

bool JoinSide::take(const SideRow& row) {
  ++rows_read_;
  sql_.interrupts().spend(64);
  try {
    if (row.id.isnull) {
      throw BadValue(Cause::kNullValue, concat("NULL id in ", sql_.summary().function), "has no id.",
                     "Give every row an id, or filter such rows out.");
    }
    if (row.value.isnull || (groups_ != nullptr && row.group.isnull) ||
        !values_->add(convert_(row.value.value), sql_.interrupts()))
      return true;
    if (size() == kMaxJoinRows) {
      throw BadValue(Cause::kLimit, concat("too many rows in ", sql_.summary().function),
                     "is past what one join can hold.",
                     "Split side b, and rank the matches of all parts again.");
    }
    ids_.add(row.id.value);
    if (groups_ != nullptr) add_group(row.group.value);
    if (size() == kRowsToJudgeBy) expect_rest();
    if (size() % kRowsToJudgeBy == 0) values_->grow_ahead(sql_.call());
    sql_.interrupts().spend(ids_.cost(size() - 1));
  } catch (const BadValue& fault) {
    throw fault.about(describe(row));
  } catch (Error& error) {
    if (error.cause != Cause::kOutOfMemory) throw;
    error.detail = concat(describe(row), " does not fit. ", error.detail);
    if (most_rows_ == kAllRows)
      error.hint +=
          " Only side b has to fit whole. Without k, the sides of a symmetric distance can be swapped.";
    throw;
  }

  constexpr size_t kForEachProbe = 32;  // its group, its exclusions, and an engine's count of its matches
  const size_t bytes = values_->working_bytes() + ids_.bytes() + (group_texts_ ? group_texts_->bytes() : 0) +
                       kForEachProbe * size();
  return size() < most_rows_ && bytes < most_bytes_;
}

void JoinSide::add_group(Datum group) {
  group_numbers_.push_back(name_ == Name::kB ? groups_->add(group) : groups_->find(group));
  if (group_texts_ && group_to_text_) group_texts_->add((*group_to_text_)(group));
}

// Reserves room for the rows that the planner expects, which saves copying and gets huge pages. The estimate
// may be far off, so this is only for batches that are small beside the budget.
void JoinSide::expect_rest() {
  constexpr double kToSpare = 1.1;
  const double rows_left = source_.expected_rows() - static_cast<double>(rows_read_);
  const double factor =
      kToSpare * std::min(kRowsToJudgeBy + rows_left, static_cast<double>(most_rows_)) / kRowsToJudgeBy;
  const auto room = static_cast<double>(std::min(most_bytes_, sql_.memory().available() / 8));
  if (factor > 1 && factor * static_cast<double>(values_->working_bytes()) < room)
    values_->expect_growth(factor);
}

std::string JoinSide::describe(const SideRow& row) const {
  std::string place = concat("Row ", rows_read_, " of side ", static_cast<char>(name_));
  if (row.id.isnull) return place;
  constexpr int kLongestQuote = 64;
  const char* const id = key_text(columns().id.type, row.id.value);
  const std::string_view quote(id, pg_mbcliplen(id, static_cast<int>(std::strlen(id)), kLongestQuote));
  return quote == std::to_string(rows_read_) ? place : concat(place, " (id ", quote, ")");
}

}  // namespace vs::pg
