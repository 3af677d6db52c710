#include "pg/nearest/nearest_state.h"

#include "pg/lists.h"
#include "pg/plan_node/node_jit.h"

extern "C" {
#include <nodes/nodeFuncs.h>
}

namespace vs::pg {

void NearestState::prepare_expressions() {
  using enum NearestExpressions;
  if (sort_keys != NIL) return;
  PlanState* const parent = &scan.ss.ps;
  // Compiling them now would take longer than it saves.
  without_compiling(*parent->state, [&] {
    arguments = ExecInitExprList(expressions(kArguments), parent);
    limit = ExecInitExprList(expressions(kLimit), parent);
    gates = ExecInitQual(expressions(kGates), parent);
    conditions = ExecInitQual(expressions(kConditions), parent);
    table.hashes = ExecInitExprList(expressions(kRowHashes), parent);
    probe.hashes = ExecInitExprList(expressions(kProbeHashes), parent);

    // The usual plan evaluates the distance only on rows that meet the conditions, and only if it wants some.
    const bool is_guarded = conditions != nullptr || gates != nullptr || goes_by_index() ||
                            !IsA(linitial(expressions(kLimit)), Const) ||
                            (feed != nullptr && !runs_for_each_row);
    const auto side_expression = [&](List* list, int i) {
      return SideExpression(static_cast<Expr*>(list_nth(list, i)), parent, is_guarded);
    };
    probe.value = side_expression(expressions(kArguments), fact(NearestFact::kProbeArgument));
    // An index condition's value is evaluated beforehand too.
    if (goes_by_index() && !probe.value.is_usable())
      probe.value = SideExpression(probe_expression(), parent, false);
    table.value = side_expression(expressions(kArguments), 1 - fact(NearestFact::kProbeArgument));
    if (expressions(kRadius) != NIL) probe.distance = side_expression(expressions(kRadius), 0);

    const List* const orders = facts(NearestFact::kLaterOrders);
    later_orders = static_cast<SortSupportData*>(palloc0(list_length(orders) * sizeof(SortSupportData)));
    for (int i = 0; i < list_length(orders); ++i) {
      const SortGroupClause& order = *list_nth_node(SortGroupClause, orders, i);
      later_orders[i].ssup_cxt = CurrentMemoryContext;
      later_orders[i].ssup_collation =
          exprCollation(static_cast<Node*>(list_nth(expressions(kSortKeys), i + 1)));
      later_orders[i].ssup_nulls_first = order.nulls_first;
      PrepareSortSupportFromOrderingOp(order.sortop, &later_orders[i]);
    }
    sort_keys = ExecInitExprList(expressions(kSortKeys), parent);
  });
}

void NearestState::restart_usual() {
  UpdateChangedParamSet(usual, changed);
  ExecReScan(usual);
}

}  // namespace vs::pg
