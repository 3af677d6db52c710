#include "pg/plan_node/node_takeover.h"

#include <algorithm>

#include "pg/parallel/shared_node.h"
#include "pg/plan_node/building_costs.h"
#include "pg/plan_node/node_usual.h"

extern "C" {
#include <utils/memutils.h>
}

namespace vs::pg {
namespace {

// The least that the usual join spends on a pair that it accepts, and the engine on one that it rejects.
constexpr Seconds kUsualMatch{100e-9};
constexpr Seconds kEnginePair{15e-9};

// The share of a batch's rent that counts as saved while the batch is being searched.
constexpr double kShareUnderWay = 0.25;

// A subquery among the arguments runs when a pair first reaches the predicate. Until then it might fail for
// nothing.
bool awaits_subquery(const NodeState& node) {
  for (int id = -1; (id = bms_next_member(node.argument_parameters, id)) >= 0;) {
    if (node.scan.ss.ps.state->es_param_exec_vals[id].execPlan != nullptr) return true;
  }
  return false;
}

bool is_saving_sure(const NodeState& node) {
  auto* const value =
      static_cast<Expr*>(list_nth(node.expressions(kPredicateArguments), node.fact(kOuterArgument)));
  return !node.has_other_conditions() && call_server([&] { return is_cheap_value(value); });
}

}  // namespace

Takeover::Takeover(NodeState& node)
    : node_(node),
      queue_{HeldRows(node.outer, node.context)},
      may_reorder_(node.fact(kIsOrdered) == 0 && !IsA(node.usual, MergeJoinState)),
      share_ahead_(may_reorder_ && is_saving_sure(node) ? kShareWhenSure : kShareAtRisk),
      most_queue_bytes_(node.allowance().bytes / 16),
      inner_rows_(estimate_inner_rows(node)),
      shares_inner_(node.progress != nullptr),
      needs_passes_(node.fact(kIndexedSide) == kOuterSide),
      pairs_context_(
          call_server([&] { return AllocSetContextCreate(node.context, kNodeName, ALLOCSET_SMALL_SIZES); })) {
}

bool Takeover::review() {
  const RowTimer& timer = node_.timer;
  if (not_before_ == kNever) return false;
  if (node_.output.marks_inner() && node_.phase == Phase::kUsual) return review_at_start();
  follow_others();
  if (node_.forced_rows >= 0) return review_forced();
  // After a retreat the usual join is timed, as anywhere else.
  if (timer.rows() <= 1) return not_before_ == Seconds{} && review_untimed();
  if (is_sampling_) all_samples_.add(timer.latest_row());
  if (timer.is_starting_over()) return false;
  if (!std::exchange(knows_deferred_, true))
    deferred_ = has_spilled(node_) ? estimate_row_time(node_, queue_) : Seconds{};
  const Seconds per_row = timer.per_row() + deferred_;
  const uint64_t new_rows = timer.rows() - std::exchange(reviewed_rows_, timer.rows());
  if (std::exchange(is_sampling_, false)) sampled_row_ = all_samples_.value() + deferred_;
  if (per_row < 2 * kEngineRow || elapsed() < not_before_) return false;
  if (is_built_) return take_over();
  if (awaits_subquery(node_)) return false;

  const uint32_t waiting = queue_.waiting();
  read_ahead(new_rows, usual_row());
  // Samples tell only of the rows that they were drawn from.
  const bool has_grown = queue_.waiting() > waiting;
  if (has_grown) all_samples_ = {};
  const Seconds mean_row = std::max(per_row, elapsed() / static_cast<double>(timer.rows()));
  // An index that serves only one pass cannot earn back the time that has gone by, nor can the last few rows.
  Seconds paid = needs_passes_ ? Seconds{} : kShareAtRisk * elapsed();
  if (node_.outer.has_ended && !was_rescanned_) paid = std::min(paid, mean_row * queue_.waiting());
  const bool lacks_sample = may_reorder_ && sampled_queue_ == 0;
  const Seconds allowed = paid + saved_on_queue(lacks_sample ? least_row_time(node_) : usual_row());
  // Where a few rows are far dearer than the rest, one sample may miss them all. Rows that are dear enough to
  // be timed one by one may as well all be samples.
  constexpr Seconds kDearRow{50e-6};
  const bool may_sample_again = elapsed() >= 2 * sampled_at_ || (mean_row > kDearRow && !has_grown);
  const bool is_sample_due =
      queue_.waiting() >= 2 * sampled_queue_ || (may_sample_again && building_ > allowed);
  const Seconds sure_without_sample = std::max(paid, saved_on_queue(least_row_time(node_)));
  if (may_reorder_ && is_sample_due && building_ > sure_without_sample &&
      building_ <= saved_on_queue(mean_row)) {
    bring_sample_forward();
    return false;
  }
  return building_ <= allowed && build(allowed) && take_over();
}

// Where each row is a pass over the inner side, timing a few would take as long as the engine needs for all.
bool Takeover::review_untimed() {
  const std::optional<double> part_before = part_handed_out(node_);
  if (!part_before || !node_.is_drained() || awaits_subquery(node_)) return false;
  // A process must not take the others' rows, and the estimate of its share may be far too high.
  constexpr double kSmallPart = 1.0 / 32;
  const auto read_one = [&](Seconds per_row) {
    return part_handed_out(node_) <= *part_before + kSmallPart && read_one_ahead(per_row);
  };
  // Counting may take as long as a pass.
  constexpr uint32_t kPassesForCounting = 16;
  constexpr Seconds kLongPass{300e-6};
  while (queue_.waiting() < kPassesForCounting && read_one(kLongPass)) continue;
  if (queue_.waiting() >= kPassesForCounting) count_first_inner_rows(node_);
  const Seconds least = least_row_time(node_);
  if (least < 2 * kEngineRow) return false;
  // The first estimate is of points. A first row that has stored the inner side tells of larger values.
  const Seconds ample = 8 * std::max(building_, node_.start_up);
  while (saved_on_queue(least) < ample && read_one(least)) continue;
  return building_ <= saved_on_queue(least) && build(saved_on_queue(least)) && take_over();
}

bool Takeover::give_up(const char* reason) {
  node_.reason = reason;
  not_before_ = kNever;
  return false;
}

// Takes every path that the times could lead to.
bool Takeover::review_forced() {
  const uint64_t rows = node_.timer.rows();
  if (rows - reviewed_rows_ < static_cast<uint64_t>(node_.forced_rows)) {
    read_ahead(1, 20 * kEngineRow);
    if (may_reorder_) bring_sample_forward();
    return false;
  }
  reviewed_rows_ = rows;
  return (is_built_ || build(kNever / 2)) && take_over();
}

// The share of what the engine would save on the rows in hand that may be spent on building.
Seconds Takeover::saved_on_queue(Seconds per_row) const {
  return share_ahead_ * std::max(per_row - kEngineRow, Seconds{}) * queue_.waiting();
}

// Where each process has few rows, two dear ones that it has read ahead would make all the others wait. So it
// takes none unless its first rows show that the engine will get them, and then no more than its share.
uint64_t Takeover::most_rows_ahead(Seconds per_row) const {
  constexpr double kFewRows = 1024;
  constexpr double kRowsToJudge = 8;
  const auto done = static_cast<double>(node_.timer.rows());
  const double expected = node_.outer.plan->plan->plan_rows;
  if (node_.shared == nullptr || node_.forced_rows >= 0 || expected >= kFewRows || done >= kFewRows / 8)
    return node_.most_rows_in_hand(node_.timer.rows());
  const double rows = std::max(expected - done, 0.0) / (done >= kRowsToJudge ? 1 : 8);
  const Seconds likely_row = std::max(per_row, node_.timer.trimmed_row());
  return share_ahead_ * likely_row * rows >= 2 * building_ ? static_cast<uint64_t>(rows) : 0;
}

// The pace leaves the usual join enough rows to be timed by, and the other processes their share.
void Takeover::read_ahead(uint64_t new_rows, Seconds per_row) {
  const uint64_t ahead_for_each = node_.shared != nullptr ? 32 : 128;
  constexpr Seconds kWorkersStart{30e-3};
  const bool awaits_workers =
      node_.shared != nullptr && node_.shared->absent_workers > 0 && !node_.output.marks_inner();
  if (awaits_workers && node_.timer.elapsed() < kWorkersStart) return;
  queue_.drop_if_done();
  uint64_t wanted = needs_passes_ ? node_.timer.rows() / 8 : 0;
  if (node_.is_drained()) wanted = queue_.waiting() + ahead_for_each * new_rows;
  wanted = std::min(wanted, most_rows_ahead(per_row));
  while (queue_.waiting() < wanted && saved_on_queue(per_row) < building_ && read_one_ahead(per_row))
    continue;
}

// Copying rows is for nothing if the engine never takes them, so it must cost little beside the usual join.
bool Takeover::read_one_ahead(Seconds per_row) {
  constexpr Seconds kByte{1e-9};
  HeldRows& held = queue_.rows;
  return held.bytes() < most_queue_bytes_ && kByte * held.bytes() <= kShareAtRisk * per_row * held.size() &&
         held.read();
}

void Takeover::bring_sample_forward() {
  constexpr uint32_t kFewRows = 3;
  constexpr uint32_t kMostRows = 15;
  const uint32_t waiting = queue_.waiting();
  const uint32_t rows = std::min((waiting + 31) / 32, std::clamp(waiting / 64, kFewRows, kMostRows));
  for (uint32_t i = 0; i < rows; ++i) {
    const uint64_t from_front = uint64_t{waiting} * (2 * i + 1) / (uint64_t{2} * rows);
    queue_.rows.swap(queue_.front + i, queue_.front + static_cast<uint32_t>(from_front));
  }
  // One sample alone might be the only dear row.
  if (rows == 1 && all_samples_.value() == Seconds{}) all_samples_.add(node_.timer.per_row());
  node_.timer.start_over(rows);
  sampled_queue_ = waiting;
  sampled_at_ = elapsed();
  is_sampling_ = true;
}

// What the usual join can be counted on to take for each row of the queue.
Seconds Takeover::usual_row() const {
  return std::max({std::min(node_.timer.per_row() + deferred_, sampled_row_), all_samples_.value(),
                   least_row_time(node_)});
}

// The first search is made while the usual join can still go on as if nothing had happened, unless this
// process is bound to do as the others.
bool Takeover::take_over() {
  constexpr Seconds kLeastSlack{1e-3};
  const Seconds per_row = std::max(node_.timer.per_row() + deferred_, least_row_time(node_));
  pairs_->start_over();
  const Clock::time_point start = Clock::now();
  const bool is_bound = shares_inner_ && node_.output.marks_inner();
  const SearchStart search = pairs_->next_search(
      is_bound ? std::nullopt : limit_of({kLeastSlack + building_, share_ahead_ * per_row}));
  if (search == SearchStart::kTooSlow) back_off(Clock::now() - start);
  ledger_ = {.usual_row = per_row,
             .usual_match = node_.timer.per_result(),
             .slack = kLeastSlack + building_ / 4,
             .rows_before = pairs_->rows_done(),
             .time_before = pairs_->time_spent()};
  if (search == SearchStart::kBegun || is_bound) return true;
  pairs_->start_over();
  if (needs_passes_) drop_pairs();
  // The usual join may not have read its inner side yet.
  if (!node_.has_second_plan() && !shares_inner_) call_server([&] { ExecReScan(node_.inner.plan); });
  return false;
}

// Without other conditions, a row that is dear to the engine is dearer to the usual join. Where the two take
// forced turns, every fourth search is too slow.
std::optional<TimeLimit> Takeover::limit_of(TimeLimit limit) {
  if (node_.forced_rows < 0) return node_.has_other_conditions() ? std::optional(limit) : std::nullopt;
  if (node_.forced_rows == 0 || (node_.forced_rows + ++forced_searches_) % 4 != 2) return std::nullopt;
  return TimeLimit{Seconds{-1}, {}};
}

PairVerdict Takeover::next() {
  for (;;) {
    const PairVerdict verdict = pairs_->next();
    if (verdict == PairVerdict::kBetweenRows) {
      if (!should_retreat()) continue;
      return retreat(loss());
    }
    if (verdict != PairVerdict::kNoMore) return verdict;

    // A batch may take what the engine has taken for its rows so far, and a share of what it saves on them.
    const Seconds so_far = (pairs_->time_spent() - ledger_.time_before) / std::max(rows_done(), 1.0);
    const TimeLimit limit{ledger_.slack - loss(), so_far + kShareUnderWay * ledger_.usual_row};
    const Clock::time_point start = Clock::now();
    const SearchStart search = pairs_->next_search(needs_passes_ ? std::nullopt : limit_of(limit));
    if (search == SearchStart::kNoRows)
      return pairs_->show_next_inner_alone() ? PairVerdict::kAlone : PairVerdict::kNoMore;
    if (search == SearchStart::kTooSlow) return retreat(Clock::now() - start);
  }
}

// How much longer the engine has taken than the usual join would have. A search is paid for before its rows
// are done.
Seconds Takeover::loss() const {
  const Seconds spent = pairs_->time_spent() - ledger_.time_before +
                        (kEnginePair + rejection_.value()) * static_cast<double>(ledger_.rejected);
  return spent - ledger_.usual_row * (rows_done() + kShareUnderWay * pairs_->rows_under_way()) -
         (node_.has_other_conditions() ? kUsualMatch : std::max(kUsualMatch, ledger_.usual_match)) *
             static_cast<double>(ledger_.accepted);
}

bool Takeover::should_retreat() const {
  if (node_.forced_rows < 0) return loss() > ledger_.slack;
  return node_.forced_rows > 0 && rows_done() >= node_.forced_rows;
}

PairVerdict Takeover::retreat(Seconds lost) {
  // The usual join's times start afresh, since a loop may stand in for it.
  deferred_ = {};
  node_.timer.start_over(1);
  back_off(lost);
  pairs_->start_over();
  return PairVerdict::kBetweenRows;
}

void Takeover::back_off(Seconds lost) {
  not_before_ = 2 * elapsed() + kWaitForEachLoss * (lost + building_);
  ++node_.totals.retreats;
  node_.reason = "the engine was slower than the usual join";
}

Seconds Takeover::elapsed() const {
  return node_.timer.elapsed() + deferred_ * static_cast<double>(node_.timer.rows());
}

bool Takeover::restart() {
  queue_.front = queue_.rows.size();
  queue_.drop_if_done();
  is_sampling_ = false;
  sampled_queue_ = 0;
  sampled_row_ = Seconds::max();
  all_samples_ = {};
  if (needs_passes_ || node_.output.marks_inner()) {
    publish();
    drop_pairs();
  }
  // An index of the inner side would serve every scan.
  if (!std::exchange(was_rescanned_, true)) needs_passes_ = node_.fact(kIndexedSide) == kOuterSide;
  if (is_built_) pairs_->start_over();
  return is_built_;
}

void Takeover::publish() {
  if (is_built_) pairs_->publish();
}

void Takeover::drop_pairs() {
  leave_others();
  pairs_ = nullptr;
  is_built_ = false;
  MemoryContextReset(pairs_context_);
}

}  // namespace vs::pg
