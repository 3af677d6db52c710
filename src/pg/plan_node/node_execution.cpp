// The executor's view of a VibeSpatialJoin: its conditions, rescans, parallel workers and EXPLAIN. The
// callbacks are server code, and reach the C++ through called_by_server().
#include <algorithm>
#include <utility>

#include "pg/owned_by_context.h"
#include "pg/plan_node/node_pairs.h"
#include "pg/plan_node/node_plan.h"
#include "pg/settings.h"

extern "C" {
#include <access/parallel.h>
#include <access/xact.h>
#include <commands/explain.h>
#include <executor/executor.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>

#include <optimizer/clauses.h>
#include <optimizer/cost.h>
#include <storage/spin.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/ruleutils.h>
#if PG_VERSION_NUM >= 180000
#include <commands/explain_format.h>
#include <commands/explain_state.h>
#endif
}

namespace vs::pg {
namespace {

struct SharedTotals {
  slock_t lock;
  NodeTotals totals;
};

struct NodeState {
  CustomScanState scan;  // first, because the server has only a pointer to this
  ChildRows outer;
  ChildRows inner;
  List* arguments;       // of the predicate, as ExprStates
  ExprState* predicate;  // behind the index tests
  ExprState* after;
  Bitmapset* parameters;  // that the predicate depends on
  MemoryContext context;  // owns the pairs, so that an error frees them
  NodePairs* pairs;
  bool has_ended;
  NodeTotals totals;
  SharedTotals* shared;
};

NodeState& state_of(CustomScanState* scan) { return *reinterpret_cast<NodeState*>(scan); }
const CustomScan& plan_of(const NodeState& node) { return *castNode(CustomScan, node.scan.ss.ps.plan); }
int fact(const NodeState& node, NodeFact which) {
  return intVal(list_nth(plan_of(node).custom_private, which));
}
FuncExpr* predicate_of(const NodeState& node) {
  return list_nth_node(FuncExpr, plan_of(node).custom_exprs, fact(node, kIndexTests));
}
PlanState* child(const NodeState& node, int i) {
  return static_cast<PlanState*>(list_nth(node.scan.custom_ps, i));
}
ExprState* argument(const NodeState& node, int i) {
  return static_cast<ExprState*>(list_nth(node.arguments, i));
}

void begin(CustomScanState* scan, EState* query, int flags) {
  NodeState& node = state_of(scan);
  ListCell* cell = nullptr;
  foreach (cell, plan_of(node).custom_plans) {
    scan->custom_ps = lappend(scan->custom_ps, ExecInitNode(static_cast<Plan*>(lfirst(cell)), query, flags));
  }
  node.outer = ChildRows(child(node, 0));
  node.inner = ChildRows(child(node, 1));
  node.arguments = ExecInitExprList(predicate_of(node)->args, &scan->ss.ps);
  node.parameters = pull_paramids(&predicate_of(node)->xpr);
  const List* const conditions = plan_of(node).custom_exprs;
  const int first_after = fact(node, kIndexTests) + 1;
  node.predicate = ExecInitQual(list_truncate(list_copy(conditions), first_after), &scan->ss.ps);
  node.after = ExecInitQual(list_copy_tail(conditions, first_after), &scan->ss.ps);
  node.context = AllocSetContextCreate(query->es_query_cxt, kNodeName, ALLOCSET_SMALL_SIZES);
}

NodeSetup setup_of(NodeState& node) {
  const auto columns = [&](int i) { return ExecGetResultType(child(node, i))->natts; };
  ExprContext* const expressions = node.scan.ss.ps.ps_ExprContext;
  const int outer_argument = fact(node, kOuterArgument);
  const Plan& plan = plan_of(node).scan.plan;
  const bool is_shared = plan.parallel_safe && IsInParallelMode();
  Allowance allowance = allowance_among(is_shared ? 1 + max_parallel_workers_per_gather : 1);
  if (plan.parallel_aware) allowance.threads = 1;
  return {node.outer,
          node.inner,
          {expressions, argument(node, outer_argument), 0, columns(0)},
          {expressions, argument(node, 1 - outer_argument), columns(0), columns(1)},
          plan.parallel_aware && settings().engine != static_cast<int>(EngineChoice::kGpu) ? cpu_engine()
                                                                                           : chosen_engine(),
          allowance,
          node.totals,
          node.context};
}

// False if there can be no rows. As in a nested loop, nothing is evaluated unless both sides have one.
bool start(NodeState& node) {
  bool has_rows = false;
  called_by_server([&] { has_rows = node.outer.peek() != nullptr && node.inner.peek() != nullptr; });
  if (!has_rows) return false;

  constexpr int kMostArguments = 6;
  LOCAL_FCINFO(call, kMostArguments);
  InitFunctionCallInfoData(*call, nullptr, std::min(list_length(node.arguments), kMostArguments), InvalidOid,
                           nullptr, nullptr);
  for (int i = 2; i < call->nargs; ++i) {
    NullableDatum& option = call->args[i];
    option.value =
        ExecEvalExprSwitchContext(argument(node, i), node.scan.ss.ps.ps_ExprContext, &option.isnull);
    if (option.isnull) return false;
  }
  const Oid value_type = getBaseType(exprType(static_cast<Node*>(linitial(predicate_of(node)->args))));
  called_by_server([&] {
    auto search = search_for(static_cast<Predicate>(fact(node, kPredicate)), {call, kNodeName}, value_type);
    node.pairs =
        &give_to_context(node.context, std::make_unique<NodePairs>(setup_of(node), std::move(search)));
  });
  return true;
}

TupleTableSlot* execute(CustomScanState* scan) {
  NodeState& node = state_of(scan);
  PlanState& self = scan->ss.ps;
  ExprContext* const expressions = self.ps_ExprContext;
  TupleTableSlot* const pair = expressions->ecxt_scantuple = scan->ss.ss_ScanTupleSlot;
  ExecStoreVirtualTuple(ExecClearTuple(pair));
  if (node.pairs == nullptr && !node.has_ended) node.has_ended = !start(node);

  while (!node.has_ended) {
    CHECK_FOR_INTERRUPTS();
    NodePairs::Verdict verdict{};
    called_by_server([&] { verdict = node.pairs->next(); });
    node.has_ended = verdict == NodePairs::Verdict::kNoMore;
    if (node.has_ended) break;
    ResetExprContext(expressions);
    if (ExecQual(self.qual, expressions) &&
        (verdict == NodePairs::Verdict::kAccepted || ExecQual(node.predicate, expressions)) &&
        ExecQual(node.after, expressions)) {
      return self.ps_ProjInfo != nullptr ? ExecProject(self.ps_ProjInfo) : pair;
    }
    InstrCountFiltered1(scan, 1);
  }
  return nullptr;
}

void drop_pairs(NodeState& node) {
  called_by_server([&] {
    if (node.pairs != nullptr) node.pairs->publish();
    node.outer.reset();
    node.inner.reset();
  });
  node.pairs = nullptr;
  MemoryContextReset(node.context);
}

// The index of the inner side is kept if nothing that it depends on has changed.
void rescan(CustomScanState* scan) {
  NodeState& node = state_of(scan);
  Bitmapset* const changed = scan->ss.ps.chgParam;
  for (const int i : {0, 1}) UpdateChangedParamSet(child(node, i), changed);
  const bool is_kept = node.pairs != nullptr && child(node, 1)->chgParam == nullptr &&
                       !bms_overlap(changed, node.parameters) && node.pairs->restart();
  if (is_kept) {
    called_by_server([&] { node.outer.reset(); });
  } else {
    drop_pairs(node);
  }
  // A child whose parameters have changed is rescanned when it is next read.
  for (int i = 0; i < (is_kept ? 1 : 2); ++i) {
    if (child(node, i)->chgParam == nullptr) ExecReScan(child(node, i));
  }
  node.has_ended = false;
}

void end(CustomScanState* scan) {
  NodeState& node = state_of(scan);
  drop_pairs(node);
  for (const int i : {0, 1}) ExecEndNode(child(node, i));
}

Size shared_size(CustomScanState* /*scan*/, ParallelContext* /*parallel*/) { return sizeof(SharedTotals); }

void share_as_leader(CustomScanState* scan, ParallelContext* /*parallel*/, void* memory) {
  SharedTotals& shared = *(state_of(scan).shared = static_cast<SharedTotals*>(memory));
  SpinLockInit(&shared.lock);
  shared.totals = {};
}

void share_as_worker(CustomScanState* scan, shm_toc* /*contents*/, void* memory) {
  state_of(scan).shared = static_cast<SharedTotals*>(memory);
}

// Workers get here before the leader sees the end of their rows, and the leader before the memory goes.
void merge_totals(CustomScanState* scan) {
  NodeState& node = state_of(scan);
  SharedTotals* const shared = std::exchange(node.shared, nullptr);
  if (shared == nullptr) return;
  SpinLockAcquire(&shared->lock);
  if (IsParallelWorker()) {
    shared->totals.add(node.totals);
  } else {
    node.totals.add(shared->totals);
  }
  SpinLockRelease(&shared->lock);
}

void explain(CustomScanState* scan, List* ancestors, ExplainState* output) {
  const NodeState& node = state_of(scan);
  List* const names = set_deparse_context_plan(output->deparse_cxt, scan->ss.ps.plan, ancestors);
  auto* const conditions = reinterpret_cast<Node*>(
      make_ands_explicit(list_copy_tail(plan_of(node).custom_exprs, fact(node, kIndexTests))));
  ExplainPropertyText("Join Cond", deparse_expression(conditions, names, true, false), output);
  if (!output->analyze) return;
  const auto show = [&](const char* label, const char* unit, uint64_t value) {
    ExplainPropertyUInteger(label, unit, value, output);
  };
  ExplainPropertyText("Engine", node.totals.used_gpu ? "gpu" : "cpu", output);
  show("Candidates", nullptr, node.totals.candidates);
  show("Rechecks", nullptr, node.totals.rechecks);
  show("Batches", nullptr, node.totals.batches);
  show("Inner Blocks", nullptr, node.totals.blocks);
  show("Peak Memory", "kB", (node.totals.peak_bytes + 1023) / 1024);
}

constexpr CustomExecMethods kExecutorMethods{
    kNodeName,       begin,   execute,         end,          rescan, nullptr, nullptr, shared_size,
    share_as_leader, nullptr, share_as_worker, merge_totals, explain};

Node* create_state(CustomScan* /*plan*/) {
  auto* const scan = static_cast<CustomScanState*>(palloc0(sizeof(NodeState)));
  NodeSetTag(scan, T_CustomScanState);
  scan->methods = &kExecutorMethods;
  return reinterpret_cast<Node*>(scan);
}

}  // namespace

const CustomScanMethods& node_scan_methods() {
  static constexpr CustomScanMethods kMethods{kNodeName, create_state};
  return kMethods;
}

}  // namespace vs::pg
