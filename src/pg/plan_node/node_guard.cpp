#include "pg/plan_node/node_guard.h"

#include "core/error.h"
#include "core/gserialized.h"
#include "pg/detoasted.h"
#include "pg/plan_node/node_conditions.h"
#include "pg/within/within_call.h"

extern "C" {
#include <access/xact.h>
#include <executor/executor.h>
#include <executor/nodeSubplan.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>

#include <optimizer/clauses.h>
#include <utils/resowner.h>
}

namespace vs::pg {
namespace {

// Before 17 a parallel plan cannot have subtransactions.
bool can_catch() { return PG_VERSION_NUM >= 170000 || !IsInParallelMode(); }

enum class CastInput { kEmpty, kPointInDegrees, kOther };

// The cast to geography cannot fail on a point in degrees.
CastInput classify(Datum value) {
  CastInput input = CastInput::kOther;
  called_by_server([&] {
    try {
      const Detoasted stored(value);
      const SerializedGeometry geometry(stored.bytes());
      if (!geometry.only_point()) {
        input = CastInput::kEmpty;
      } else if (geometry.srid() == 0 || geometry.srid() == 4326) {
        input = CastInput::kPointInDegrees;
      }
    } catch (const Error&) {
      // It is no point.
    }
  });
  return input;
}

bool evaluate_in_subtransaction(ExprState* expression, ExprContext* row, NullableDatum& result) {
  MemoryContext context = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  ErrorData* volatile failure = nullptr;
  BeginInternalSubTransaction(nullptr);
  PG_TRY();
  {
    result.value = ExecEvalExprSwitchContext(expression, row, &result.isnull);
    ReleaseCurrentSubTransaction();
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(row->ecxt_per_tuple_memory);
    failure = CopyErrorData();
    FlushErrorState();
    RollbackAndReleaseCurrentSubTransaction();
  }
  PG_END_TRY();
  MemoryContextSwitchTo(context);
  CurrentResourceOwner = owner;
  if (failure == nullptr) return true;
  // A cancel, a deadlock or a lock timeout is not about the row. A shortage of memory may be.
  const int category = ERRCODE_TO_CATEGORY(failure->sqlerrcode);
  if (category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK ||
      category == ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE) {
    ReThrowError(failure);
  }
  return false;
}

// Null unless the expression casts a plain value to geography.
Expr* value_of_cast(Expr* expression) {
  if (!is_funcclause(expression)) return nullptr;
  const FuncExpr& call = *castNode(FuncExpr, expression);
  const bool is_cast = c_symbol(call.funcid, "postgis") == "geography_from_geometry" &&
                       is_plain_value(static_cast<Node*>(linitial(call.args)));
  return is_cast ? static_cast<Expr*>(linitial(call.args)) : nullptr;
}

}  // namespace

bool is_cheap_value(Expr* expression) {
  return is_plain_value(reinterpret_cast<Node*>(expression)) || value_of_cast(expression) != nullptr;
}

SideExpression::SideExpression(Expr* expression, PlanState* parent, bool is_guarded)
    : state_(ExecInitExpr(expression, parent)),
      is_guarded_(is_guarded && !is_plain_value(reinterpret_cast<Node*>(expression))),
      parameters_(bms_intersect(pull_paramids(expression), parent->plan->allParam)) {
  if (is_guarded_) cast_column_ = ExecInitExpr(value_of_cast(expression), parent);
}

bool SideExpression::is_usable() const { return !is_guarded_ || cast_column_ != nullptr || can_catch(); }

bool SideExpression::evaluate(ExprContext* row, NullableDatum& result) const {
  bool is_safe = !is_guarded_;
  if (cast_column_ != nullptr) {
    const Datum value = ExecEvalExprSwitchContext(cast_column_, row, &result.isnull);
    const CastInput input = result.isnull ? CastInput::kEmpty : classify(value);
    result.isnull = input == CastInput::kEmpty;  // Either matches nothing.
    if (result.isnull) return true;
    is_safe = input == CastInput::kPointInDegrees;
  }
  if (is_safe) {
    result.value = ExecEvalExprSwitchContext(state_, row, &result.isnull);
    return true;
  }
  if (!can_catch()) return false;
  // A subquery's plan keeps what it has opened, which must not belong to a subtransaction.
  for (int id = -1; (id = bms_next_member(parameters_, id)) >= 0;) {
    if (void* const plan = row->ecxt_param_exec_vals[id].execPlan)
      ExecSetParamPlan(static_cast<SubPlanState*>(plan), row);
  }
  return evaluate_in_subtransaction(state_, row, result);
}

}  // namespace vs::pg
