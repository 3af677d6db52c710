// Turns the node's path into the tree that node_plan.h shows. Server code, which may ereport().
#pragma once

#include "pg/server.h"

extern "C" {
#include <nodes/extensible.h>
}

namespace vs::pg {

// The path's custom_private has the plan's custom_private and its custom_exprs.
Plan* make_node_plan(PlannerInfo* root, RelOptInfo* join, CustomPath* path, List* target_list, List* clauses,
                     List* children);

// A custom path with the costs and the order of its one child.
CustomPath* path_above(Path& child, const CustomPathMethods& methods);

// Puts a feed on top of the outer side of a join.
Plan* plan_feed(Plan* outer);

List* as_target_list(List* columns);

// A NULL of the expression's type.
void* null_like(const void* column);

// The one of the expressions that is the same column, whichever outer joins may have made it NULL. Null if
// none is.
Node* find_column(List* expressions, const Node* column);

// Some may be null.
List* children_of(const Plan* plan);

}  // namespace vs::pg
