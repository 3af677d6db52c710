#include "pg/plan_node/node_state.h"

#include <algorithm>
#include "pg/plan_node/node_jit.h"

extern "C" {
#include <access/xact.h>
#include <optimizer/cost.h>
}

namespace vs::pg {

void NodeTotals::add(const NodeTotals& other) {
  engine_rows += other.engine_rows;
  candidates += other.candidates;
  rechecks += other.rechecks;
  batches += other.batches;
  retreats += other.retreats;
  blocks = std::max(blocks, other.blocks);
  peak_bytes = std::max(peak_bytes, other.peak_bytes);
  shared_bytes = std::max(shared_bytes, other.shared_bytes);
  file_bytes = std::max(file_bytes, other.file_bytes);
  counted += other.counted;
  used_gpu |= other.used_gpu;
  indexed_outer |= other.indexed_outer;
}

// The planner's estimate is for one process, and may be too low.
uint64_t NodeState::most_rows_in_hand(uint64_t rows_done) const {
  if (shared == nullptr) return kMaxJoinRows;
  const auto expected = static_cast<uint64_t>(std::min<double>(outer.plan->plan->plan_rows, kMaxJoinRows));
  return expected > rows_done ? std::max(expected - rows_done, rows_done) : 4 * rows_done;
}

Allowance NodeState::allowance() const {
  const Plan& whole = plan().scan.plan;
  const bool is_shared = whole.parallel_safe && IsInParallelMode();
  Allowance share = allowance_among(is_shared ? 1 + max_parallel_workers_per_gather : 1);
  if (whole.parallel_aware) share.threads = 1;
  return share;
}

void prepare_expressions(NodeState& node) {
  if (node.arguments != NIL) return;
  PlanState* const parent = &node.scan.ss.ps;
  // Compiling them now would take longer than it saves.
  without_compiling(*parent->state, [&] {
    node.before = ExecInitQual(node.expressions(kConditionsBefore), parent);
    node.index_tests = ExecInitQual(node.expressions(kIndexTests), parent);
    node.predicate = ExecInitQual(node.expressions(kPredicateCondition), parent);
    node.after = ExecInitQual(node.expressions(kConditionsAfter), parent);
    node.filters = ExecInitQual(node.expressions(kRowFilters), parent);
    node.outer.hashes = ExecInitExprList(node.expressions(kOuterHashes), parent);
    node.inner.hashes = ExecInitExprList(node.expressions(kInnerHashes), parent);
    List* const arguments = node.expressions(kPredicateArguments);
    const auto of_row = [&](int i) {
      return SideExpression(static_cast<Expr*>(list_nth(arguments, i)), parent, node.fact(kIsGuarded) != 0);
    };
    node.outer.value = of_row(node.fact(kOuterArgument));
    node.inner.value = of_row(1 - node.fact(kOuterArgument));
    if (node.fact(kDistanceSide) != kNeitherSide)
      (node.fact(kDistanceSide) == kOuterSide ? node.outer : node.inner).distance = of_row(kDistanceArgument);
    node.arguments = ExecInitExprList(arguments, parent);
    ChildRows& share = node.inner_share;
    share = {share.plan,       node.inner.expressions, node.inner.first_column, node.inner.column_count,
             node.inner.value, node.inner.distance,    node.inner.hashes,       false};
  });
}

}  // namespace vs::pg
