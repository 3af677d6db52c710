// What a VibeSpatialJoin does each time the usual join asks the feed for a row. This is server code, and
// reaches the C++ through called_by_server().
#include "pg/owned_by_context.h"
#include "pg/plan_node/feed.h"
#include "pg/plan_node/node_takeover.h"
#include "pg/plan_node/node_usual.h"

extern "C" {
#include <utils/memutils.h>
}

namespace vs::pg {
namespace {

TupleTableSlot* end_of_rows(NodeState& node) {
  if (node.progress != nullptr && node.output.marks_inner() && node.phase == Phase::kUsual)
    called_by_server([&] { node.progress->await_all_entries(); });
  return nullptr;
}

TupleTableSlot* feed_row(PlanState* feed) {
  NodeState& node = *static_cast<NodeState*>(reinterpret_cast<FeedState*>(feed)->node);
  if (node.unwatched_rows == 0) return next_outer_row(node);
  --node.unwatched_rows;
  TupleTableSlot* const row = node.outer.next();
  return row != nullptr ? row : end_of_rows(node);
}

bool is_review_due(NodeState& node) {
  const bool was_timed = node.timer.end_row();
  if (node.output.marks_inner() && node.phase == Phase::kUsual) {
    if (node.takeover != nullptr) called_by_server([&] { node.takeover->enter_usual_join(); });
    return false;
  }
  if (node.forced_rows >= 0) return true;
  // A quick query never pays for more than a few readings of the clock.
  constexpr Seconds kLeastElapsed{200e-6};
  if (node.timer.rows() == 1) return node.start_up >= kLeastElapsed && loops_over_all_inner(node);
  return was_timed && node.timer.elapsed() >= kLeastElapsed;
}

void review(NodeState& node) {
  // When a row is tested again after a concurrent update, the children give that row alone.
  if (node.scan.ss.ps.state->es_epq_active != nullptr) return;
  if (node.context == nullptr)
    node.context =
        AllocSetContextCreate(node.scan.ss.ps.state->es_query_cxt, kNodeName, ALLOCSET_SMALL_SIZES);
  called_by_server([&] {
    if (node.takeover == nullptr)
      node.takeover = &give_to_context(node.context, std::make_unique<Takeover>(node));
    node.is_engine_due = node.takeover->review();
  });
}

}  // namespace

// Even one pass over a large inner side can take as long as the engine's whole join. The estimate may be
// wrong, so it is followed only in the first scan.
void review_first(NodeState& node) {
  // More than the planner expects of a small table that was never analysed.
  constexpr double kManyRows = 4096;
  const bool has_long_passes = node.context == nullptr && node.forced_rows < 0 &&
                               loops_over_all_inner(node) && node.inner.plan->plan->plan_rows >= kManyRows;
  if (node.output.marks_inner() || has_long_passes) review(node);
}

TupleTableSlot* next_outer_row(NodeState& node) {
  if (node.is_engine_due) return nullptr;
  if (node.timer.rows() == 1) node.start_up = Clock::now() - node.started;
  if (is_review_due(node)) review(node);
  if (node.is_engine_due) return nullptr;

  CHECK_FOR_INTERRUPTS();
  TupleTableSlot* row = node.feed->ss.ss_ScanTupleSlot;
  if (node.takeover != nullptr && node.takeover->queue().waiting() > 0) {
    RowQueue& queue = node.takeover->queue();
    queue.rows.copy_to(queue.front++, *ExecClearTuple(row), 0);
    ExecStoreVirtualTuple(row);
  } else {
    row = node.outer.next();
  }
  if (row == nullptr) return end_of_rows(node);
  node.timer.begin_row();
  if (row != node.feed->ss.ss_ScanTupleSlot && node.forced_rows < 0 && node.phase == Phase::kUsual)
    node.unwatched_rows = node.timer.skip_untimed_rows();
  return row;
}

void attach_feed(NodeState& node) {
  FeedState& feed = *as_feed(outerPlanState(node.usual));
  feed.attach(&node, node.outer, feed_row);
  node.feed = &feed.scan;
}

}  // namespace vs::pg
