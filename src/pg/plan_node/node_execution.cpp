// The executor's view of a VibeSpatialJoin. The callbacks are server code, and reach the C++ through
// called_by_server().
//
// The node begins by handing on the usual join's rows. When the engine is to take over, the feed tells the
// usual join that the outer side has ended, and the engine goes on from the next row. If the engine turns out
// to be slower, it stops between two outer rows. A nested loop then simply goes on. A hash or merge join
// cannot, so a loop over the held rows of equal hash stands in for it. All three give the same rows for an
// outer row, and each row goes to one.
#include <utility>

#include "pg/guard.h"
#include "pg/lists.h"
#include "pg/parallel/shared_node.h"
#include "pg/plan_node/custom_state.h"
#include "pg/plan_node/node_demand.h"
#include "pg/plan_node/node_jit.h"
#include "pg/plan_node/node_takeover.h"
#include "pg/settings.h"

extern "C" {
#include <optimizer/optimizer.h>

#include <optimizer/clauses.h>
#include <utils/memutils.h>
}

namespace vs::pg {
namespace {

NodeState& state_of(CustomScanState* scan) { return *reinterpret_cast<NodeState*>(scan); }

Cost cost_of_joining(const NodeState& node) {
  const Plan& usual = *static_cast<Plan*>(linitial(node.plan().custom_plans));
  const Plan* const inner =
      node.has_second_plan() ? static_cast<Plan*>(lsecond(node.plan().custom_plans)) : usual.righttree;
  return usual.total_cost - usual.lefttree->total_cost - inner->total_cost;
}

void begin(CustomScanState* scan, EState* query, int flags) {
  NodeState& node = state_of(scan);
  List* const children = node.plan().custom_plans;
  spare_compiling(*query, cost_of_joining(node));
  node.usual = ExecInitNode(static_cast<Plan*>(linitial(children)), query, flags);
  scan->custom_ps = lappend(NIL, node.usual);
  attach_feed(node);
  node.inner.plan = innerPlanState(node.usual);
  if (node.has_second_plan()) {
    node.inner.plan = begin_uncompiled(static_cast<Plan*>(lsecond(children)), *query, flags);
    scan->custom_ps = lappend(scan->custom_ps, node.inner.plan);
  } else if (IsA(node.inner.plan, HashState)) {
    node.inner.plan = outerPlanState(node.inner.plan);
  }
  if (node.fact(kHasInnerShare) != 0) {
    node.inner_share.plan = begin_uncompiled(static_cast<Plan*>(llast(children)), *query, flags);
    scan->custom_ps = lappend(scan->custom_ps, node.inner_share.plan);
  }

  node.inner.first_column = node.outer.column_count;
  node.inner.column_count = list_length(node.inner.plan->plan->targetlist);
  node.outer.expressions = node.inner.expressions = scan->ss.ps.ps_ExprContext;
  scan->ss.ps.ps_ExprContext->ecxt_scantuple = scan->ss.ss_ScanTupleSlot;
  const auto parameters_of = [&](NodeExpressions which) {
    return bms_intersect(pull_paramids(reinterpret_cast<Expr*>(node.expressions(which))),
                         scan->ss.ps.plan->allParam);
  };
  node.argument_parameters = parameters_of(kPredicateArguments);
  node.index_parameters = bms_join(bms_union(node.argument_parameters, node.inner.plan->plan->allParam),
                                   parameters_of(kInnerHashes));
  node.output = JoinOutput::of(static_cast<JoinType>(node.fact(kJoinType))).value_or(JoinOutput{});
  node.is_counted = node.fact(kIsCounted) != 0;
  node.is_at_start = true;
  node.forced_rows = settings().debug_join_switch;
  ask_for_demand(*query);
}

bool is_accepted(NodeState& node, PairVerdict verdict) {
  ExprContext* const expressions = node.scan.ss.ps.ps_ExprContext;
  const bool is_sure = verdict == PairVerdict::kAccepted;
  if (is_sure && node.before == nullptr && node.after == nullptr) return true;
  ResetExprContext(expressions);
  return (is_sure || ExecQual(node.index_tests, expressions)) && ExecQual(node.before, expressions) &&
         (is_sure || ExecQual(node.predicate, expressions)) && ExecQual(node.after, expressions);
}

// Of the row in the scan tuple. The usual join tests its own rows.
bool passes_filters(NodeState& node) {
  ResetExprContext(node.scan.ss.ps.ps_ExprContext);
  return ExecQual(node.filters, node.scan.ss.ps.ps_ExprContext);
}

// Goes on with the outer row in the scan tuple. True if it has made a row of the result.
bool loop_over_inner(NodeState& node) {
  NodePairs& pairs = node.takeover->pairs();
  while (!(node.is_looping_row_matched && node.output.needs_one_match()) && pairs.show_next_of_loop()) {
    CHECK_FOR_INTERRUPTS();
    if (!is_accepted(node, PairVerdict::kUndecided)) continue;
    node.is_looping_row_matched = true;
    pairs.mark_looped_row();
    if (node.output.has_pairs && passes_filters(node)) return true;
  }
  node.looping_row = nullptr;
  node.inner.show_nulls();
  return is_given(node.output.outer, node.is_looping_row_matched) && passes_filters(node);
}

TupleTableSlot* next_from_loop(NodeState& node) {
  for (;;) {
    const bool is_new = node.looping_row == nullptr;
    if (is_new) node.looping_row = next_outer_row(node);
    if (node.looping_row == nullptr) {
      node.is_engine_due |= node.output.marks_inner();  // for the inner rows that stand alone
      return nullptr;
    }
    node.outer.show(*node.looping_row);
    if (is_new) {
      node.is_looping_row_matched = false;
      ResetExprContext(node.outer.expressions);
      const std::optional<uint32_t> hash = node.outer.hash();
      called_by_server([&] { node.takeover->pairs().begin_loop(hash); });
    }
    if (loop_over_inner(node)) return node.scan.ss.ss_ScanTupleSlot;
  }
}

bool is_match(NodeState& node, PairVerdict verdict) {
  Takeover& takeover = *node.takeover;
  const bool is_timed = takeover.wants_time();
  const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point{};
  if (is_accepted(node, verdict)) {
    takeover.count_accepted();
    return true;
  }
  if (is_timed) takeover.time_rejected(time_since(start));
  takeover.count_rejected();
  return false;
}

void set_pair_count(NodeState& node, uint32_t pairs) {
  TupleTableSlot& row = *node.scan.ss.ss_ScanTupleSlot;
  const int last = node.outer.column_count + node.inner.column_count;
  row.tts_values[last] = UInt32GetDatum(pairs);
  row.tts_isnull[last] = false;
}

// Null at the end, and when the engine has handed the join back.
TupleTableSlot* next_from_engine(NodeState& node) {
  for (;;) {
    CHECK_FOR_INTERRUPTS();
    PairVerdict verdict{};
    called_by_server([&] { verdict = node.takeover->next(); });
    if (verdict == PairVerdict::kBetweenRows)
      node.phase = IsA(node.usual, NestLoopState) ? Phase::kUsual : Phase::kLoop;
    if (verdict == PairVerdict::kBetweenRows || verdict == PairVerdict::kNoMore) return nullptr;
    if (verdict == PairVerdict::kCounted) {
      set_pair_count(node, node.takeover->pairs().counted_pairs());
      return node.scan.ss.ss_ScanTupleSlot;
    }
    const bool is_row = verdict == PairVerdict::kAlone || (is_match(node, verdict) && node.output.has_pairs);
    if (is_row && (node.filters == nullptr || passes_filters(node))) return node.scan.ss.ss_ScanTupleSlot;
  }
}

TupleTableSlot* next_row(NodeState& node) {
  if (std::exchange(node.is_at_start, false)) {
    if (node.timer.rows() == 0) node.started = Clock::now();
    begin_work(node);
    review_first(node);
    if (std::exchange(node.is_engine_due, false)) node.phase = Phase::kEngine;
  }
  if (node.phase == Phase::kIdle) return nullptr;
  for (;;) {
    if (node.phase == Phase::kEngine) {
      TupleTableSlot* const row = next_from_engine(node);
      if (row != nullptr || node.phase == Phase::kEngine) return row;
    }
    node.timer.resume();
    TupleTableSlot* const row = node.phase == Phase::kUsual ? ExecProcNode(node.usual) : next_from_loop(node);
    node.timer.pause();
    // A hash join that has spilled still has rows to give when the engine is due.
    if (!TupIsNull(row)) return row;
    if (!std::exchange(node.is_engine_due, false)) return nullptr;
    node.phase = Phase::kEngine;
  }
}

TupleTableSlot* execute(CustomScanState* scan) {
  NodeState& node = state_of(scan);
  ExprContext* const expressions = scan->ss.ps.ps_ExprContext;
  expressions->ecxt_scantuple = scan->ss.ss_ScanTupleSlot;
  reclaim_scan_tuple(*scan);
  if (node.is_counted) set_pair_count(node, 1);
  TupleTableSlot* const pair = next_row(node);
  if (pair == nullptr) end_work(node, true);
  if (pair == nullptr || scan->ss.ps.ps_ProjInfo == nullptr) return pair;
  ResetExprContext(expressions);
  expressions->ecxt_scantuple = pair;
  return ExecProject(scan->ss.ps.ps_ProjInfo);
}

// The index, and the time that counts towards building one, are kept if nothing that it depends on has
// changed.
void rescan(CustomScanState* scan) {
  NodeState& node = state_of(scan);
  Bitmapset* const changed = scan->ss.ps.chgParam;
  bool stays_on_engine = false;
  node.timer.drop_row();
  if (bms_overlap(changed, node.index_parameters)) {
    drop_takeover(node);
    node.timer = {};
    node.known_inner_rows = 0;
  } else if (node.takeover != nullptr) {
    called_by_server([&] { stays_on_engine = node.takeover->restart() && node.phase == Phase::kEngine; });
  }
  node.phase = stays_on_engine ? Phase::kEngine : Phase::kUsual;
  node.is_engine_due = false;
  node.is_at_start = true;
  node.unwatched_rows = 0;
  node.looping_row = nullptr;

  // The node reads the two sides without the nodes in between, so it cannot leave this to them.
  UpdateChangedParamSet(node.inner.plan, changed);
  if (node.inner_share.plan != nullptr) {
    UpdateChangedParamSet(node.inner_share.plan, changed);
    node.inner_share.rescan();
  }
  UpdateChangedParamSet(node.usual, changed);
  ExecReScan(node.usual);
  if (node.feed->ss.ps.chgParam != nullptr) ExecReScan(&node.feed->ss.ps);
}

void end(CustomScanState* scan) {
  drop_takeover(state_of(scan));
  for (PlanState* child : elements<PlanState>(scan->custom_ps)) ExecEndNode(child);
}

constexpr CustomExecMethods kExecutorMethods{
    kNodeName,       begin,       execute,         end,          rescan,      nullptr, nullptr, shared_size,
    share_as_leader, share_again, share_as_worker, stop_sharing, explain_node};

}  // namespace

void drop_takeover(NodeState& node) {
  if (node.takeover == nullptr) return;
  called_by_server([&] { node.takeover->publish(); });
  node.takeover = nullptr;
  MemoryContextReset(node.context);
}

NodeState* as_join_node(PlanState* node) { return as_state<NodeState>(node, kExecutorMethods); }

const CustomScanMethods& node_scan_methods() {
  static constexpr CustomScanMethods kMethods{kNodeName, create_state<NodeState, kExecutorMethods>};
  return kMethods;
}

}  // namespace vs::pg
