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
  if (!node_.is_drained) return std::nullopt;
  if (!std::exchange(knows_deferred_, true)) deferred_ = estimate_row_time(node_, queue_);
  if (deferred_ < 2 * kEngineRow) return std::nullopt;
  read_ahead(kMaxJoinRows, deferred_);
  return building_ <= saved_on_queue(deferred_) ? std::optional(saved_on_queue(deferred_)) : std::nullopt;
}

bool Takeover::review_at_start() {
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
  const bool chooses = progress.claim_choice();
  before_usual_rows_ = chooses ? &InnerProgress::chooser_enters : &InnerProgress::await_chooser;
  if (chooses) {
    const std::optional<Seconds> allowed = read_ahead_at_start();
    const bool is_ready = allowed && begin_building() && progress.begin_marking();
    progress.choose({is_ready ? allowed : std::nullopt, deferred_});
  }
  const InnerProgress::Choice choice = progress.await_choice();
  if (!choice.time_for_building) return false;
  if (!chooses && !(begin_building() && progress.begin_marking())) {
    drop_pairs();
    node_.phase = Phase::kIdle;
    return false;
  }
  deferred_ = choice.usual_row;
  return build(*choice.time_for_building) && take_over();
}

void Takeover::enter_usual_join() {
  if (before_usual_rows_ != nullptr) (node_.progress->*std::exchange(before_usual_rows_, nullptr))();
}

}  // namespace vs::pg
