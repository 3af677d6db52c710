#include "pg/plan_node/node_demand.h"

#include <utility>

#include "pg/lists.h"
#include "pg/nearest/nearest_feeds.h"
#include "pg/plan_node/feed.h"
#include "pg/plan_node/node_state.h"

extern "C" {
#include <access/parallel.h>
#include <executor/executor.h>
#include <nodes/nodeFuncs.h>
}

namespace vs::pg {
namespace {

ExecutorRun_hook_type earlier_hook = nullptr;
const EState* asking = nullptr;

constexpr Demand kSomeRows{false, NIL};
constexpr Demand kAllRows{true, NIL};

// The choice that ExecHashJoin() makes.
bool may_stop_after_one_row(const HashJoinState& join) {
  const Plan& plan = *join.js.ps.plan;
  return (join.js.jointype == JOIN_INNER || join.js.jointype == JOIN_SEMI) && !plan.parallel_aware &&
         plan.lefttree->startup_cost < plan.righttree->total_cost;
}

// How far a node reads the child, once it has begun to.
Demand demand_on_child(PlanState* parent, const PlanState* child, Demand demand) {
  const Plan* const plan = parent->plan;
  switch (nodeTag(plan)) {
    case T_Sort:
    case T_Hash:
    case T_ModifyTable:
      return kAllRows;
    case T_Agg:
      return castNode(Agg, plan)->aggstrategy == AGG_SORTED ? demand : kAllRows;
    case T_NestLoop: {
      const Join& join = castNode(NestLoop, plan)->join;
      const bool takes_one = join.inner_unique || join.jointype == JOIN_SEMI || join.jointype == JOIN_ANTI;
      return child == parent->lefttree || !takes_one ? demand : kSomeRows;
    }
    case T_HashJoin:
      if (may_stop_after_one_row(*castNode(HashJoinState, parent)))
        demand.unless_empty = lappend(list_copy(demand.unless_empty), parent);
      return demand;
    case T_Gather:
    case T_GatherMerge:
      // The workers cannot see a hash join of the leader's.
      return demand.unless_empty == NIL ? demand : kSomeRows;
    case T_WindowAgg:
      return castNode(WindowAgg, plan)->runCondition == NIL ? demand : kSomeRows;
    case T_Limit:
    case T_MergeJoin:
      return kSomeRows;
    default:
      return demand;
  }
}

struct Visit {
  PlanState* parent;
  Demand demand;
  Bitmapset** drained_ctes;
};

const SubPlan* find_subplan(const PlanState& parent, const PlanState* child) {
  for (const List* subplans : {parent.initPlan, parent.subPlan}) {
    for (const SubPlanState* subplan : elements<SubPlanState>(subplans)) {
      if (subplan->planstate == child) return subplan->subplan;
    }
  }
  return nullptr;
}

Demand demand_on(const PlanState* node, const Visit& visit) {
  if (visit.parent == nullptr) return visit.demand;
  const SubPlan* const subplan = find_subplan(*visit.parent, node);
  if (subplan == nullptr) return demand_on_child(visit.parent, node, visit.demand);
  return subplan->useHashTable || subplan->subLinkType == ARRAY_SUBLINK ? kAllRows : kSomeRows;
}

// A worker sees only its part of the plan, and has heard from its leader whether all rows are taken.
void tell(PlanState* node, const PlanState* parent, Demand demand) {
  if (NodeState* const join = as_join_node(node))
    join->demand = {!IsParallelWorker() || join->demand.takes_all, demand.unless_empty};
  if (as_feed(node) != nullptr && !IsParallelWorker()) attach_nearest(*parent, demand);
}

bool mark_drained(PlanState* node, void* erased) {
  const auto& above = *static_cast<Visit*>(erased);
  Visit visit{node, demand_on(node, above), above.drained_ctes};
  if (visit.demand.takes_all) tell(node, above.parent, visit.demand);
  // A CTE is read as far as its scans are.
  if (IsA(node, CteScanState) && visit.demand.takes_all) {
    const int cte = castNode(CteScan, node->plan)->ctePlanId;
    if (!bms_is_member(cte, *visit.drained_ctes)) {
      *visit.drained_ctes = bms_add_member(*visit.drained_ctes, cte);
      Visit top{nullptr, visit.demand, visit.drained_ctes};
      mark_drained(castNode(CteScanState, node)->cteplanstate, &top);
    }
  }
  return planstate_tree_walker(node, tree_callback(mark_drained), &visit);
}

// The arguments after `count` differ between the server's versions.
template <class... Rest>
void run_query(QueryDesc* query, ScanDirection direction, uint64 count, Rest... rest) {
  if (query->estate == std::exchange(asking, nullptr)) {
    Bitmapset* drained_ctes = nullptr;
    Visit top{nullptr, count == 0 ? kAllRows : kSomeRows, &drained_ctes};
    MemoryContext outer = MemoryContextSwitchTo(query->estate->es_query_cxt);
    mark_drained(query->planstate, &top);
    MemoryContextSwitchTo(outer);
  }
  (earlier_hook != nullptr ? earlier_hook : standard_ExecutorRun)(query, direction, count, rest...);
}

}  // namespace

void install_demand_hook() {
  earlier_hook = ExecutorRun_hook;
  ExecutorRun_hook = run_query;
}

void ask_for_demand(const EState& query) { asking = &query; }

}  // namespace vs::pg
