// The methods of Takeover for a right join. It can be taken over only before its first row, so the keys must
// tell what the times would.
#include <utility>

#include "pg/plan_node/building_costs.h"
#include "pg/plan_node/node_takeover.h"
#include "pg/plan_node/node_usual.h"

namespace vs::pg {

// The time that building may take. Nothing if the outer rows do not pay for it.
std::optional<Seconds> Takeover::read_ahead_at_start() {
  if (node_.forced_rows >= 0) return kNever / 2;
  if (!node_.is_drained()) return std::nullopt;
  if (!std::exchange(knows_deferred_, true)) deferred_ = estimate_row_time(node_, queue_);
  if (deferred_ < 2 * kEngineRow) return std::nullopt;
  read_ahead(kMaxJoinRows, deferred_);
  return building_ <= saved_on_queue(deferred_) ? std::optional(saved_on_queue(deferred_)) : std::nullopt;
}

bool Takeover::review_at_start() {
  if (!node_.is_drained()) node_.reason = "the query might have stopped after the first rows";
  if (shares_inner_) return review_with_others();
  // An attempt that fails raises the estimate, and more rows may pay for that.
  for (std::optional<Seconds> allowed; not_before_ != kNever && (allowed = read_ahead_at_start());) {
    if (build(*allowed)) return take_over();
  }
  return false;
}

// All processes mark the same inner rows, so either all or none of them use the engine. One that has taken no
// outer row can also leave the whole join to the others.
bool Takeover::review_with_others() {
  InnerProgress& progress = *node_.progress;
  const bool is_ready =
      (node_.is_drained() || node_.forced_rows >= 0) && begin_building() && progress.begin_marking();
  if (!is_ready) progress.choose({});
  has_read_ahead_ = progress.begin_reading_ahead();
  if (has_read_ahead_) {
    read_ahead_with_others();
    progress.end_reading_ahead();
  }
  const InnerProgress::Choice choice = progress.await_choice();
  if (!choice.time_for_building || !is_ready) {
    drop_pairs();
    if (choice.time_for_building) node_.phase = Phase::kIdle;
    return false;
  }
  deferred_ = choice.usual_row;
  return build(*choice.time_for_building) && take_over();
}

// Only a process that is out of rows leaves the choice open, since it has nothing else to do than wait.
void Takeover::read_ahead_with_others() {
  InnerProgress& progress = *node_.progress;
  if (node_.forced_rows >= 0) return progress.choose({kNever / 2, {}});
  deferred_ = estimate_row_time(node_, queue_);
  // If the choice is the usual join, the rows that this process holds must not be more than its share.
  // The planner's is up to a quarter larger, as it expects less of the leader.
  const uint64_t most_rows = node_.most_rows_in_hand(0) * 4 / 5;
  Seconds added{};
  for (bool goes_on = deferred_ >= 2 * kEngineRow; goes_on;) {
    constexpr int kRowsAtATime = 16;
    for (int i = 0; i < kRowsAtATime && goes_on; ++i)
      goes_on = queue_.waiting() < most_rows && read_one_ahead(deferred_);
    const Seconds own = saved_on_queue(deferred_);
    const std::optional<Seconds> of_all = progress.add_saving(own - std::exchange(added, own));
    if (!of_all) return;
    // There is no second attempt, so it reads on while it can, in case the estimate is too low.
    constexpr double kToSpare = 4;
    const Seconds for_each = *of_all / processes();
    if (for_each >= (goes_on ? kToSpare : 1) * building_) return progress.choose({for_each, deferred_});
  }
  if (!node_.outer.has_ended) progress.choose({});
}

void Takeover::enter_usual_join() {
  if (std::exchange(has_read_ahead_, false)) node_.progress->enter_usual_join();
}

}  // namespace vs::pg
