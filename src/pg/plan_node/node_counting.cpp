// This is server code throughout: nothing here throws or has a destructor.
#include "pg/plan_node/node_counting.h"

#include <array>
#include <span>
#include <utility>

#include "pg/lists.h"
#include "pg/plan_node/node_plan.h"
#include "pg/plan_node/node_plan_tree.h"
#include "pg/plan_node/node_rows.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>

#include <optimizer/clauses.h>
#include <optimizer/planner.h>
#include <utils/fmgroids.h>
}

namespace vs::pg {
namespace {

planner_hook_type earlier_hook = nullptr;
uint64_t planned_nodes = 0;

bool only_hands_on(const Plan* plan) {
  if (!IsA(plan, Sort) && !IsA(plan, IncrementalSort) && !IsA(plan, Gather) && !IsA(plan, GatherMerge))
    return false;
  for (const TargetEntry* entry : elements<TargetEntry>(plan->targetlist)) {
    if (!IsA(entry->expr, Var) && !IsA(entry->expr, Const)) return false;
  }
  return plan->qual == NIL;
}

// What an aggregation needs of the two sides of the join below it.
struct Needs {
  const Agg* aggregation;
  const CustomScan* join;
  std::array<bool, 2> values{};         // by Side
  std::array<ColumnMask, 2> counted{};  // columns of which it only asks whether they are NULL
  bool has_counts = false;

  void add(Node* of_join, bool is_counted) {
    const Plan& usual = *static_cast<Plan*>(linitial(join->custom_plans));
    const int outer_columns = list_length(usual.lefttree->targetlist);
    for (const Var* column : elements<Var>(pull_var_clause(of_join, 0))) {
      const Side side = column->varattno <= outer_columns ? kOuterSide : kInnerSide;
      if (is_counted && IsA(of_join, Var)) {
        counted[side] |= column_bit(column->varattno - 1 - (side == kInnerSide ? outer_columns : 0));
      } else {
        values[side] = true;
      }
    }
  }

  void add_input(AttrNumber column, bool is_counted) {
    for (const Plan* plan = aggregation->plan.lefttree;; plan = plan->lefttree) {
      auto* const source =
          reinterpret_cast<Node*>(list_nth_node(TargetEntry, plan->targetlist, column - 1)->expr);
      if (plan == &join->scan.plan || !IsA(source, Var)) return add(source, is_counted);
      column = castNode(Var, source)->varattno;
    }
  }
};

bool is_plain_count(const Aggref& call) {
  return (call.aggfnoid == F_COUNT_ || call.aggfnoid == F_COUNT_ANY) && call.aggdistinct == NIL &&
         call.aggorder == NIL && call.aggfilter == nullptr && !DO_AGGSPLIT_COMBINE(call.aggsplit);
}

bool must_run_for_each_row(void* expression) {
  return contain_volatile_functions(static_cast<Node*>(expression)) ||
         contain_subplans(static_cast<Node*>(expression));
}

// True if the expression needs each pair.
bool find_needs(Node* expression, void* erased) {
  auto& needs = *static_cast<Needs*>(erased);
  if (expression == nullptr) return false;
  if (IsA(expression, Var)) needs.add_input(castNode(Var, expression)->varattno, false);
  if (!IsA(expression, Aggref)) return expression_tree_walker(expression, tree_callback(find_needs), erased);
  const Aggref& call = *castNode(Aggref, expression);
  if (!is_plain_count(call) || must_run_for_each_row(call.args)) return true;
  needs.has_counts = true;
  auto* const argument =
      call.args != NIL ? reinterpret_cast<Node*>(linitial_node(TargetEntry, call.args)->expr) : nullptr;
  if (argument == nullptr || !IsA(argument, Var)) return find_needs(argument, erased);
  needs.add_input(castNode(Var, argument)->varattno, true);
  return false;
}

Var* last_column_of(const List* target_list, int child) {
  return makeVar(child, static_cast<AttrNumber>(list_length(target_list)), INT4OID, -1, InvalidOid, 0);
}

void add_column(List*& target_list, void* value) {
  const auto number = static_cast<AttrNumber>(list_length(target_list) + 1);
  target_list =
      lappend(list_copy(target_list), makeTargetEntry(static_cast<Expr*>(value), number, nullptr, false));
}

void add_pair_counts(Plan& plan) {
  if (!IsA(&plan, CustomScan)) {
    add_pair_counts(*plan.lefttree);
    return add_column(plan.targetlist, last_column_of(plan.lefttree->targetlist, OUTER_VAR));
  }
  CustomScan& join = *castNode(CustomScan, &plan);
  const auto one = [] {
    return makeConst(INT4OID, -1, InvalidOid, sizeof(int32), Int32GetDatum(1), false, true);
  };
  add_column(static_cast<Plan*>(linitial(join.custom_plans))->targetlist, one());
  add_column(join.custom_scan_tlist, one());
  add_column(plan.targetlist, last_column_of(join.custom_scan_tlist, INDEX_VAR));
}

// A sum of integers has the state of a count, except that it is NULL for no rows. The step that combines
// partial counts skips those.
Node* sum_pair_counts(Node* expression, void* pairs) {
  if (expression == nullptr) return nullptr;
  if (!IsA(expression, Aggref))
    return expression_tree_mutator(expression, tree_callback(sum_pair_counts), pairs);
  auto* const sum = static_cast<Aggref*>(copyObjectImpl(expression));
  if (sum->args != NIL) {
    NullTest* const test = makeNode(NullTest);
    test->arg = linitial_node(TargetEntry, sum->args)->expr;
    test->nulltesttype = IS_NOT_NULL;
    test->location = -1;
    sum->aggfilter = &test->xpr;
  }
  sum->aggfnoid = F_SUM_INT4;
  sum->aggstar = false;
  sum->aggargtypes = lappend_oid(NIL, INT4OID);
  sum->args = as_target_list(list_of(pairs));
  if (DO_AGGSPLIT_SKIPFINAL(sum->aggsplit)) return reinterpret_cast<Node*>(sum);
  CoalesceExpr* const or_zero = makeNode(CoalesceExpr);
  or_zero->coalescetype = INT8OID;
  or_zero->args =
      list_of(sum, makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(0), false, true));
  or_zero->location = -1;
  return reinterpret_cast<Node*>(or_zero);
}

// Null unless the engine alone decides about most pairs of the join below.
CustomScan* countable_join_below(const Agg& aggregation) {
  Plan* plan = aggregation.plan.lefttree;
  while (only_hands_on(plan)) plan = plan->lefttree;
  if (!IsA(plan, CustomScan) || castNode(CustomScan, plan)->methods != &node_scan_methods()) return nullptr;
  CustomScan& join = *castNode(CustomScan, plan);
  for (const NodeExpressions others : {kConditionsBefore, kConditionsAfter, kRowFilters}) {
    if (list_nth(join.custom_exprs, others) != NIL) return nullptr;
  }
  const auto type = static_cast<JoinType>(fact_of(join, kJoinType));
  const bool has_room =
      list_length(join.custom_scan_tlist) + list_length(plan->targetlist) < MaxTupleAttributeNumber;
  return JoinOutput::of(type).value_or(JoinOutput{}).has_pairs && has_room &&
                 !must_run_for_each_row(plan->targetlist)
             ? &join
             : nullptr;
}

void count_by_rows(Agg& aggregation) {
  CustomScan* const join = aggregation.groupingSets == NIL ? countable_join_below(aggregation) : nullptr;
  if (join == nullptr) return;
  Plan& plan = aggregation.plan;
  Needs needs{&aggregation, join};
  if (find_needs(reinterpret_cast<Node*>(list_of(plan.targetlist, plan.qual)), &needs) || !needs.has_counts)
    return;
  for (const AttrNumber key : std::span(aggregation.grpColIdx, aggregation.numCols))
    needs.add_input(key, false);
  // An expression must not be evaluated on a row of the other side that is no match.
  for (const TargetEntry* entry : elements<TargetEntry>(join->scan.plan.targetlist)) {
    if (!IsA(entry->expr, Var)) needs.add(reinterpret_cast<Node*>(entry->expr), false);
  }
  if (needs.values[kInnerSide] && (needs.values[kOuterSide] || fact_of(*join, kIsOrdered) != 0)) return;

  set_fact(*join, kIsCounted, 1);
  set_fact(*join, kGroupedSide,
           needs.values[kOuterSide]   ? kOuterSide
           : needs.values[kInnerSide] ? kInnerSide
                                      : kNeitherSide);
  set_fact(*join, kCountedOuterColumns, needs.counted[kOuterSide]);
  set_fact(*join, kCountedInnerColumns, needs.counted[kInnerSide]);
  add_pair_counts(*plan.lefttree);
  Var* const pairs = last_column_of(plan.lefttree->targetlist, OUTER_VAR);
  for (List** expressions : {&plan.targetlist, &plan.qual})
    *expressions = reinterpret_cast<List*>(sum_pair_counts(reinterpret_cast<Node*>(*expressions), pairs));
}

void find_counts(Plan* plan) {
  if (plan == nullptr) return;
  check_stack_depth();
  if (IsA(plan, Agg)) count_by_rows(*castNode(Agg, plan));
  for (Plan* child : elements<Plan>(children_of(plan))) find_counts(child);
}

// The arguments differ between the server's versions.
template <class... Arguments>
PlannedStmt* plan_query(Arguments... arguments) {
  const uint64_t before = planned_nodes;
  PlannedStmt* const statement = (earlier_hook != nullptr ? earlier_hook : standard_planner)(arguments...);
  if (planned_nodes == before) return statement;
  find_counts(statement->planTree);
  for (Plan* subplan : elements<Plan>(statement->subplans)) find_counts(subplan);
  return statement;
}

}  // namespace

void install_counting() {
  earlier_hook = planner_hook;
  planner_hook = plan_query;
}

void note_planned_node() { ++planned_nodes; }

}  // namespace vs::pg
