// The node evaluates a side's value and distance on every row. The usual join does so only on pairs that its
// cheaper conditions let through, and those may be what keeps the expression from failing. Server code, which
// may ereport().
#pragma once

#include "pg/server.h"

extern "C" {
#include <nodes/execnodes.h>
}

namespace vs::pg {

// A plain value, or its cast to geography. Any other may be most of the usual plan's time, and as dear to the
// engine.
bool is_cheap_value(Expr* expression);

class SideExpression {
 public:
  SideExpression() = default;
  SideExpression(Expr* expression, PlanState* parent, bool is_guarded);

  [[nodiscard]] bool exists() const { return state_ != nullptr; }

  // Its place in the scan tuple if it is just a column, and else -1.
  [[nodiscard]] int column() const {
    return exists() && IsA(state_->expr, Var) ? castNode(Var, state_->expr)->varattno - 1 : -1;
  }

  // False if it is guarded, and this process has no way to survive its failure on any row.
  [[nodiscard]] bool is_usable() const;

  // Of the row in the scan tuple. False if it is guarded and fails, or might.
  bool evaluate(ExprContext* row, NullableDatum& result) const;

 private:
  ExprState* state_ = nullptr;
  bool is_guarded_ = false;
  ExprState* cast_column_ = nullptr;  // if it is the cast of a column to geography
  Bitmapset* parameters_ = nullptr;
};

}  // namespace vs::pg
