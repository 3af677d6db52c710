#include "pg/plan_node/node_side.h"

#include <algorithm>

#include "core/error.h"
#include "pg/owned_by_context.h"

namespace vs::pg {

NodeSide::NodeSide(HeldRows& rows, PredicateSearch& search, const Call& call)
    : rows_(rows),
      search_(search),
      values_(search.kind().make_batch(call.memory)),
      interrupts_(call.monitor) {}

void NodeSide::begin_at(uint32_t row, double expected_rows) {
  eighth_ = static_cast<uint32_t>(std::min<double>(expected_rows, kMaxJoinRows) / 8);
  narrow_to({});
  classes_.clear();
  hashes_.clear();
  is_matched_.clear();
  first_ = row;
  lists_ = {};
  shared_ = nullptr;
  adopted_ = {};
}

void NodeSide::view_own_lists() {
  lists_ = {
      lists_.has_irregular, static_cast<uint32_t>(regular_.size()), classes_, hashes_, regular_, distances_};
  marks_ = is_matched_.data();
}

bool NodeSide::add_row(size_t most_bytes) {
  if (size() > 0 && (size() == kMaxJoinRows || working_bytes() >= most_bytes)) return false;
  // Growing bit by bit copies the values twice over, and touches fresh memory each time.
  constexpr double kToSpare = 1.05;
  if (size() == eighth_ && size() > 0 && 8 * working_bytes() < most_bytes)
    values_->expect_growth(8 * kToSpare);
  if (end() == rows_.size() && !rows_.read()) return false;
  const RowClass found = add_value(end(), most_bytes);
  lists_.has_irregular |= found == RowClass::kIrregular;
  classes_.push_back(found);
  is_matched_.push_back(false);
  view_own_lists();
  return true;
}

void NodeSide::narrow_to(std::span<const uint32_t> rows) {
  values_->truncate(0);
  value_bytes_ = values_->working_bytes();
  regular_.clear();
  distances_.clear();
  for (const uint32_t row : rows) {
    if (add_value(row, std::numeric_limits<size_t>::max()) != RowClass::kRegular) throw std::bad_alloc();
  }
  view_own_lists();
}

bool NodeSide::would_be_regular(uint32_t row) {
  const RowClass found = add_value(row, std::numeric_limits<size_t>::max());
  begin_at(0);
  return found == RowClass::kRegular;
}

NodeSide::Evaluated NodeSide::evaluate(uint32_t row) const {
  const ChildRows& child = rows_.child();
  if (!child.expressions->ecxt_per_tuple_memory->isReset)
    call_server([&] { ResetExprContext(child.expressions); });
  const auto held = [&](int column) {
    return column >= 0 ? rows_.column(row, column - child.first_column) : NullableDatum{};
  };
  const int value = child.value.column();
  const int distance = child.distance.column();
  if (child.hashes == NIL && value >= 0 && (distance >= 0 || !child.distance.exists()))
    return {0, held(value), held(distance), true};
  rows_.show(row);
  Evaluated found;
  call_server([&] {
    found.hash = child.hash();
    found.is_whole = found.hash && child.value.evaluate(child.expressions, found.value) &&
                     (!child.distance.exists() || child.distance.evaluate(child.expressions, found.distance));
  });
  return found;
}

RowClass NodeSide::add_value(uint32_t row, size_t most_bytes) {
  interrupts_.spend(128);
  const ChildRows& child = rows_.child();
  const auto [hash, value, distance, is_evaluated] = evaluate(row);
  if (child.hashes != NIL && row == end()) hashes_.push_back(hash.value_or(0));
  if (!hash || (is_evaluated && (value.isnull || distance.isnull))) return RowClass::kNull;
  if (!is_evaluated || (child.distance.exists() && !search_.takes(DatumGetFloat8(distance.value))))
    return RowClass::kIrregular;

  const InContext in_row(child.expressions->ecxt_per_tuple_memory);
  try {
    if (!values_->add(value.value, interrupts_)) return RowClass::kNull;
    // A larger value would leave the engine no room.
    const size_t before = std::exchange(value_bytes_, values_->working_bytes());
    if (value_bytes_ - before <= most_bytes / 2) {
      regular_.push_back(row);
      if (child.distance.exists()) distances_.push_back(DatumGetFloat8(distance.value));
      return RowClass::kRegular;
    }
  } catch (const Error&) {
    // The predicate raises it, if the query gets that far.
  }
  values_->truncate(regular_.size());
  value_bytes_ = values_->working_bytes();
  return RowClass::kIrregular;
}

std::span<const uint32_t> NodeSide::groups(uint32_t count) {
  groups_.resize(lists_.hashes.empty() ? 0 : regular_count());
  for (uint32_t i = 0; i < groups_.size(); ++i) groups_[i] = hash_of(regular_row(i)) % count;
  return groups_;
}

size_t NodeSide::working_bytes() const {
  return (rows_.bytes() / rows_.size() + kBytesForEachRow) * size() + value_bytes_;
}

HashChains::HashChains(const NodeSide& side, const Call& call)
    : side_(side), heads_(call.memory, size_t{side.size()} + 1), next_(call.memory, side.size()) {
  InterruptCheck interrupts(call.monitor);
  std::ranges::fill(heads_, kEnd);
  for (const RowClass wanted : {RowClass::kRegular, RowClass::kIrregular}) {
    for (uint32_t row = side.end(); row-- > side.first();) {
      interrupts.spend(16);
      if (side.class_of(row) == wanted)
        next_[row - side.first()] = std::exchange(heads_[side.hash_of(row) % heads_.size()], row);
    }
  }
}

}  // namespace vs::pg
