// The executor's view of a VibeSpatialNearest. The callbacks are server code, and reach the C++ through
// called_by_server().
//
// Each rescan brings a new probe. The node has all its rows for that before it gives the first, so up to then
// it can still leave the probe to the usual plan.
#include <utility>

#include "pg/lists.h"
#include "pg/nearest/engine_finder.h"
#include "pg/nearest/index_finder.h"
#include "pg/owned_by_context.h"
#include "pg/plan_node/custom_state.h"
#include "pg/plan_node/node_demand.h"
#include "pg/plan_node/node_jit.h"
#include "pg/settings.h"

extern "C" {
#include <optimizer/optimizer.h>

#include <optimizer/clauses.h>
#include <utils/memutils.h>
}

namespace vs::pg {
namespace {

using Turn = NearestState::Turn;

NearestState& state_of(CustomScanState* scan) { return *reinterpret_cast<NearestState*>(scan); }

void begin(CustomScanState* scan, EState* query, int flags) {
  NearestState& node = state_of(scan);
  List* const children = node.plan().custom_plans;
  spare_compiling_for_nearest(*query);
  node.usual = ExecInitNode(static_cast<Plan*>(linitial(children)), query, flags);
  scan->custom_ps = lappend(NIL, node.usual);
  if (!node.goes_by_index()) {
    node.table.plan =
        begin_uncompiled(static_cast<Plan*>(lsecond(children)), *query, flags & ~EXEC_FLAG_BACKWARD);
    scan->custom_ps = lappend(scan->custom_ps, node.table.plan);
    List* const arguments = node.expressions(NearestExpressions::kArguments);
    List* const of_table = list_delete_nth_cell(list_copy(arguments), node.fact(NearestFact::kProbeArgument));
    node.index_parameters =
        bms_add_members(pull_paramids(reinterpret_cast<Expr*>(of_table)), node.table.plan->plan->allParam);
    ask_for_demand(*query);
  }
  node.table.column_count = list_length(node.plan().custom_scan_tlist);
  node.table.expressions = node.probe.expressions = node.row();
  node.row()->ecxt_scantuple = scan->ss.ss_ScanTupleSlot;
  // The usual plan's rows are handed on in the slot that they came in.
  scan->ss.ps.resultopsfixed = false;
  node.forced_rows = settings().debug_join_switch;
}

RowFinder& finder_of(NearestState& node) {
  if (node.finder != nullptr) return *node.finder;
  if (node.context == nullptr)
    node.context =
        AllocSetContextCreate(node.scan.ss.ps.state->es_query_cxt, kNearestName, ALLOCSET_SMALL_SIZES);
  called_by_server([&] {
    node.finder = &give_to_context(
        node.context, node.goes_by_index() ? make_index_finder(node) : std::make_unique<EngineFinder>(node));
  });
  return *node.finder;
}

void drop_finder(NearestState& node) {
  if (node.finder == nullptr) return;
  called_by_server([&] { node.finder->close(); });
  node.finder = nullptr;
  MemoryContextReset(node.context);
}

// The rows up to the limit, with those of the offset. None if the usual plan is to give all, none or its
// error.
uint64_t count_wanted_rows(NearestState& node) {
  node.prepare_expressions();
  const auto evaluate = [&](int i) -> int64_t {
    bool is_null = false;
    const Datum value =
        ExecEvalExprSwitchContext(static_cast<ExprState*>(list_nth(node.limit, i)), node.row(), &is_null);
    return is_null ? 0 : DatumGetInt64(value);
  };
  const int64_t count = evaluate(0);
  node.offset = evaluate(1);
  constexpr int64_t kMost = kMaxJoinRows / 2;
  if (count <= 0 || count > kMost || node.offset < 0 || node.offset > kMost) return 0;
  return count + node.offset;
}

bool find_own_rows(NearestState& node) {
  RowFinder& finder = finder_of(node);
  bool is_found = false;
  called_by_server([&] {
    const uint64_t k = finder.is_ready() ? call_server([&] { return count_wanted_rows(node); }) : 0;
    if (k == 0) return;
    finder.best().begin(k);
    is_found = finder.find();
    if (is_found) finder.best().finish();
  });
  node.totals.engine_rows += is_found ? 1 : 0;
  return is_found;
}

Turn choose_turn(NearestState& node) {
  if (node.expressions(NearestExpressions::kGates) != NIL) {
    node.prepare_expressions();
    if (!ExecQualAndReset(node.gates, node.row())) return Turn::kNoRows;
  }
  if (node.untimed_probes > 0) {
    --node.untimed_probes;
    return Turn::kUsualUntimed;
  }
  // A row that is tested again after a concurrent update brings one probe to a new copy of the plan.
  if (node.scan.ss.ps.state->es_epq_active != nullptr ||
      (node.goes_by_index() && !is_index_worth_trying(node)))
    return Turn::kUsualUntimed;
  return find_own_rows(node) ? Turn::kOwn : Turn::kUsual;
}

TupleTableSlot* next_own_row(NearestState& node) {
  const BestRows& best = node.finder->best();
  const int64_t rows = static_cast<int64_t>(best.size()) - node.offset;
  node.position += ScanDirectionIsBackward(node.scan.ss.ps.state->es_direction) ? -1 : 1;
  node.position = std::max<int64_t>(std::min(node.position, rows + 1), 0);
  if (node.position == 0 || node.position > rows) return nullptr;
  ResetExprContext(node.row());
  node.finder->show(best.row(node.offset + node.position - 1));
  return node.scan.ss.ps.ps_ProjInfo != nullptr ? ExecProject(node.scan.ss.ps.ps_ProjInfo)
                                                : node.scan.ss.ss_ScanTupleSlot;
}

TupleTableSlot* execute(CustomScanState* scan) {
  NearestState& node = state_of(scan);
  reclaim_scan_tuple(*scan);
  const bool is_new = node.turn == Turn::kOpen;
  if (is_new) node.turn = choose_turn(node);
  if (node.turn == Turn::kNoRows) return nullptr;
  if (node.turn == Turn::kOwn) return next_own_row(node);

  const bool is_timed = node.turn == Turn::kUsual;
  const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point{};
  if (is_new) node.restart_usual();
  TupleTableSlot* const row = ExecProcNode(node.usual);
  if (is_timed) node.usual_time += Clock::now() - start;
  return row;
}

// Tells the finder how long the usual plan took for the last probe, if it had that.
void end_turn(NearestState& node) {
  constexpr uint32_t kUntimedAfterQuick = 15;
  if (std::exchange(node.turn, Turn::kOpen) != Turn::kUsual) return;
  const bool skips = node.usual_time < kQuickProbe && node.forced_rows < 0 && node.finder->is_idle();
  node.untimed_probes = skips ? kUntimedAfterQuick : 0;
  node.finder->usual_took(std::exchange(node.usual_time, {}), 1 + node.untimed_probes);
}

// The index, and the time that counts towards building one, are kept if nothing that it depends on has
// changed.
void rescan(CustomScanState* scan) {
  NearestState& node = state_of(scan);
  Bitmapset* const changed = scan->ss.ps.chgParam;
  node.position = 0;
  if (changed == nullptr && node.turn == Turn::kOwn) return;
  end_turn(node);
  node.changed = bms_add_members(node.changed, changed);
  if (!bms_overlap(changed, node.index_parameters)) return;
  drop_finder(node);
  UpdateChangedParamSet(node.table.plan, changed);
}

void end(CustomScanState* scan) {
  drop_finder(state_of(scan));
  for (PlanState* child : elements<PlanState>(scan->custom_ps)) ExecEndNode(child);
}

// EXPLAIN comes before the end.
void shut_down(CustomScanState* scan) {
  NearestState& node = state_of(scan);
  if (node.finder != nullptr && !node.goes_by_index()) called_by_server([&] { node.finder->close(); });
}

TupleTableSlot* feed_row(PlanState* feed) {
  NearestState& node = *static_cast<NearestState*>(reinterpret_cast<FeedState*>(feed)->node);
  // Until the usual plan has been timed there is nothing to decide.
  end_turn(node);
  if (node.untimed_probes > 0 || node.finder == nullptr) return node.outer.next();
  auto& finder = static_cast<EngineFinder&>(*node.finder);
  TupleTableSlot* row = nullptr;
  called_by_server([&] { row = finder.next_outer_row(); });
  return row;
}

constexpr CustomExecMethods kExecutorMethods{kNearestName, begin,     execute,        end,     rescan,
                                             nullptr,      nullptr,   nullptr,        nullptr, nullptr,
                                             nullptr,      shut_down, explain_nearest};

}  // namespace

NearestState* as_nearest_node(PlanState* node) { return as_state<NearestState>(node, kExecutorMethods); }

void NearestState::attach_to(FeedState& outer_feed) {
  feed = &outer_feed;
  feed->attach(this, outer, feed_row);
}

const CustomScanMethods& nearest_scan_methods() {
  static constexpr CustomScanMethods kMethods{kNearestName, create_state<NearestState, kExecutorMethods>};
  return kMethods;
}

}  // namespace vs::pg
