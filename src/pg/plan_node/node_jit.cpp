#include "pg/plan_node/node_jit.h"

#include "pg/lists.h"
#include "pg/nearest/nearest_plan.h"
#include "pg/plan_node/node_plan_tree.h"

extern "C" {
#include <access/parallel.h>
#include <executor/executor.h>
#include <nodes/nodeFuncs.h>
}

namespace vs::pg {
namespace {

Cost cost_of_nearest(const Plan* plan, PlannedStmt& statement);

bool calls_nearest(Node* expression, void* erased) {
  if (expression == nullptr) return false;
  auto& statement = *static_cast<PlannedStmt*>(erased);
  if (!IsA(expression, SubPlan))
    return expression_tree_walker(expression, tree_callback(calls_nearest), erased);
  return cost_of_nearest(exec_subplan_get_plan(&statement, castNode(SubPlan, expression)), statement) > 0;
}

// All of a node's own cost counts if it runs such a search for each of its rows.
Cost cost_of_nearest(const Plan* plan, PlannedStmt& statement) {
  if (plan == nullptr) return 0;
  if (IsA(plan, CustomScan) && castNode(CustomScan, plan)->methods == &nearest_scan_methods())
    return plan->total_cost;
  Cost own = plan->total_cost;
  Cost below = 0;
  bool runs_one = calls_nearest(
      reinterpret_cast<Node*>(list_of(plan->targetlist, plan->qual, plan->initPlan)), &statement);
  for (const Plan* child : elements<Plan>(children_of(plan))) {
    const Cost of_child = cost_of_nearest(child, statement);
    below += of_child;
    own -= child != nullptr ? child->total_cost : 0;
    runs_one |= IsA(plan, NestLoop) && child == plan->righttree && of_child > 0;
  }
  return below + (runs_one ? own : 0);
}

}  // namespace

void spare_compiling(EState& query, Cost own) {
  if (!IsParallelWorker() && query.es_plannedstmt->planTree->total_cost - own < jit_above_cost)
    query.es_jit_flags = PGJIT_NONE;
}

void spare_compiling_for_nearest(EState& query) {
  if (query.es_jit_flags != PGJIT_NONE)
    spare_compiling(query, cost_of_nearest(query.es_plannedstmt->planTree, *query.es_plannedstmt));
}

PlanState* begin_uncompiled(Plan* plan, EState& query, int flags) {
  PlanState* state = nullptr;
  without_compiling(query, [&] { state = ExecInitNode(plan, &query, flags); });
  return state;
}

}  // namespace vs::pg
