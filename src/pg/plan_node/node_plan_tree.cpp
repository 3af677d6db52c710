#include "pg/plan_node/node_plan_tree.h"

#include "pg/lists.h"
#include "pg/plan_node/feed.h"
#include "pg/plan_node/node_counting.h"
#include "pg/plan_node/node_decide.h"
#include "pg/plan_node/node_plan.h"

extern "C" {
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/planmain.h>
#include <optimizer/tlist.h>
}

namespace vs::pg {
namespace {

bool is_column(const Node* node) { return IsA(node, Var) || IsA(node, PlaceHolderVar); }

List* columns_of(const Plan& plan) {
  List* columns = NIL;
  for (const TargetEntry* entry : elements<TargetEntry>(plan.targetlist))
    columns = lappend(columns, entry->expr);
  return columns;
}

// A merge join's sort key is left out, since it need not be NULL in a row that an outer join has filled up.
List* joined_columns_of(const Plan& plan) {
  List* columns = NIL;
  for (const TargetEntry* entry : elements<TargetEntry>(plan.targetlist)) {
    auto* const value = reinterpret_cast<Node*>(entry->expr);
    columns = lappend(columns, entry->resjunk && !is_column(value) ? null_like(value) : value);
  }
  return columns;
}

// From 16 on a column says which outer joins lie below it, and all of a scan's mentions of it must agree.
Node* as_columns_of(Node* node, void* columns) {
  if (node == nullptr) return nullptr;
  if (Node* const same = find_column(static_cast<List*>(columns), node))
    return static_cast<Node*>(copyObjectImpl(same));
  return expression_tree_mutator(node, tree_callback(as_columns_of), columns);
}

// A scan under a join may give all its table's columns, and the node would copy them all.
Plan* without_spare_columns(Plan* plan, const Path& path) {
  for (const TargetEntry* column : elements<TargetEntry>(plan->targetlist)) {
    if (column->resjunk) return plan;  // The join needs more than the path's columns.
  }
  if (list_length(plan->targetlist) == list_length(path.pathtarget->exprs)) return plan;
  return change_plan_targetlist(plan, make_tlist_from_pathtarget(path.pathtarget), plan->parallel_safe);
}

}  // namespace

void* null_like(const void* column) {
  const auto* const value = static_cast<const Node*>(column);
  return makeNullConst(exprType(value), exprTypmod(value), exprCollation(value));
}

List* as_target_list(List* columns) {
  List* entries = NIL;
  for (const Expr* column : elements<Expr>(columns)) {
    const auto number = static_cast<AttrNumber>(list_length(entries) + 1);
    entries =
        lappend(entries, makeTargetEntry(static_cast<Expr*>(copyObjectImpl(column)), number, nullptr, false));
  }
  return entries;
}

List* children_of(const Plan* plan) {
  if (IsA(plan, Append)) return castNode(Append, plan)->appendplans;
  if (IsA(plan, MergeAppend)) return castNode(MergeAppend, plan)->mergeplans;
  if (IsA(plan, CustomScan)) return castNode(CustomScan, plan)->custom_plans;
  if (IsA(plan, SubqueryScan)) return list_of(castNode(SubqueryScan, plan)->subplan);
  return list_of(plan->lefttree, plan->righttree);
}

CustomPath* path_above(Path& child, const CustomPathMethods& methods) {
  CustomPath* const above = makeNode(CustomPath);
  above->path = child;
  NodeSetTag(above, T_CustomPath);
  above->path.pathtype = T_CustomScan;
  above->path.parallel_aware = false;
  above->custom_paths = list_of(&child);
  above->methods = &methods;
  return above;
}

Plan* plan_feed(Plan* outer) {
  CustomScan* const feed = makeNode(CustomScan);
  Plan& plan = feed->scan.plan;
  plan.targetlist = as_target_list(columns_of(*outer));
  plan.startup_cost = outer->startup_cost;
  plan.total_cost = outer->total_cost;
  plan.plan_rows = outer->plan_rows;
  plan.plan_width = outer->plan_width;
  plan.parallel_safe = outer->parallel_safe;
#if PG_VERSION_NUM >= 180000
  plan.disabled_nodes = outer->disabled_nodes;
#endif
  feed->custom_scan_tlist = as_target_list(columns_of(*outer));
  feed->custom_plans = list_of(outer);
  feed->methods = &feed_scan_methods();
  return &plan;
}

Node* find_column(List* expressions, const Node* column) {
  for (Node* other : elements<Node>(is_column(column) ? expressions : NIL)) {
    if (nodeTag(other) != nodeTag(column)) continue;
    const bool is_same =
        IsA(column, Var) ? castNode(Var, other)->varno == castNode(Var, column)->varno &&
                               castNode(Var, other)->varattno == castNode(Var, column)->varattno
                         : castNode(PlaceHolderVar, other)->phid == castNode(PlaceHolderVar, column)->phid;
    if (is_same) return other;
  }
  return nullptr;
}

Plan* make_node_plan(PlannerInfo* /*root*/, RelOptInfo* /*join*/, CustomPath* path, List* target_list,
                     List* /*clauses*/, List* children) {
  const auto& usual_path = *static_cast<const JoinPath*>(linitial(path->custom_paths));
  Plan& usual = *static_cast<Plan*>(linitial(children));
  auto* const facts = static_cast<List*>(copyObjectImpl(linitial(path->custom_private)));
  const bool has_share = intVal(list_nth(facts, kHasInnerShare)) != 0;
  const bool has_second_plan = list_length(children) > (has_share ? 2 : 1);
  note_planned_node();
  put_decisions_first(usual);
  Plan* const outer = without_spare_columns(usual.lefttree, *usual_path.outerjoinpath);
  usual.lefttree = plan_feed(outer);
  if (IsA(&usual, NestLoop) && !has_second_plan)
    usual.righttree = without_spare_columns(usual.righttree, *usual_path.innerjoinpath);
  const Plan& inner = has_second_plan ? *static_cast<Plan*>(lsecond(children)) : *usual.righttree;
  // A scan that is asked for all its table's columns gives them in the table's order.
  if (has_share && !equal(columns_of(inner), columns_of(*static_cast<Plan*>(llast(children)))))
    llast(children) =
        change_plan_targetlist(static_cast<Plan*>(llast(children)), as_target_list(columns_of(inner)), true);
  List* const inputs = list_concat(joined_columns_of(*outer), joined_columns_of(inner));
  auto* const columns =
      reinterpret_cast<List*>(as_columns_of(reinterpret_cast<Node*>(inputs), columns_of(usual)));
  // The usual join lacks the columns that only the inner side's own conditions need, and they come last.
  const int given = list_length(outer->targetlist) + list_length(usual_path.innerjoinpath->pathtarget->exprs);
  for (int i = given; has_second_plan && i < list_length(inputs); ++i)
    lfirst(list_nth_cell(inputs, i)) = null_like(list_nth(inputs, i));
  usual.targetlist = as_target_list(inputs);

  CustomScan* const scan = makeNode(CustomScan);
  scan->scan.plan.targetlist = target_list;
  scan->flags = path->flags;
  scan->custom_plans = children;
  scan->custom_scan_tlist = as_target_list(columns);
  scan->custom_private = facts;
  scan->custom_exprs =
      reinterpret_cast<List*>(as_columns_of(static_cast<Node*>(lsecond(path->custom_private)), columns));
  scan->methods = &node_scan_methods();
  return &scan->scan.plan;
}

}  // namespace vs::pg
