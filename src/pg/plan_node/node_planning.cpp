// Offers the planner a VibeSpatialJoin. This is server code throughout: nothing here throws or has a
// destructor.
#include <algorithm>

#include "pg/plan_node/node_cost.h"
#include "pg/plan_node/node_index_tests.h"
#include "pg/plan_node/node_plan.h"
#include "pg/settings.h"

extern "C" {
#include <access/htup_details.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>

#include <optimizer/clauses.h>
#include <optimizer/cost.h>
#include <optimizer/pathnode.h>
#include <optimizer/paths.h>
}

namespace vs::pg {
namespace {

set_join_pathlist_hook_type earlier_hook = nullptr;

// The places in a path's custom_private.
enum PathFact { kPlanFacts, kConditionsBefore, kCustomExpressions };

Plan* plan_node(PlannerInfo* /*root*/, RelOptInfo* /*join*/, CustomPath* path, List* target_list,
                List* /*clauses*/, List* children) {
  CustomScan* const scan = makeNode(CustomScan);
  scan->scan.plan.targetlist = target_list;
  scan->scan.plan.qual = static_cast<List*>(list_nth(path->custom_private, kConditionsBefore));
  scan->flags = path->flags;
  scan->custom_plans = children;
  scan->custom_exprs = static_cast<List*>(list_nth(path->custom_private, kCustomExpressions));
  scan->custom_private = static_cast<List*>(list_nth(path->custom_private, kPlanFacts));
  scan->methods = &node_scan_methods();
  for (int child = 0; child < list_length(children); ++child) {
    ListCell* cell = nullptr;
    foreach (cell, static_cast<Plan*>(list_nth(children, child))->targetlist) {
      auto* const column = static_cast<Expr*>(copyObjectImpl(lfirst_node(TargetEntry, cell)->expr));
      const auto number = static_cast<AttrNumber>(list_length(scan->custom_scan_tlist) + 1);
      scan->custom_scan_tlist =
          lappend(scan->custom_scan_tlist, makeTargetEntry(column, number, nullptr, false));
    }
  }
  return &scan->scan.plan;
}

constexpr CustomPathMethods kPathMethods{kNodeName, plan_node, nullptr};

Node* argument(const FuncExpr& call, int i) { return static_cast<Node*>(list_nth(call.args, i)); }

bool is_of_side(PlannerInfo* root, Node* value, const RelOptInfo& side) {
  Relids used = pull_varnos(root, value);
  return !bms_is_empty(used) && bms_is_subset(used, side.relids);
}

// Which value is of the outer side, if the two are of different sides and the rest is the same for all rows.
std::optional<int> find_outer_argument(PlannerInfo* root, FuncExpr& call, const RelOptInfo& outer,
                                       const RelOptInfo& inner) {
  auto* const whole = reinterpret_cast<Node*>(&call);
  auto* const rest = reinterpret_cast<Node*>(list_copy_tail(call.args, 2));
  if (contain_volatile_functions(whole) || contain_subplans(whole) || contain_var_clause(rest))
    return std::nullopt;
  for (const int i : {0, 1}) {
    if (is_of_side(root, argument(call, i), outer) && is_of_side(root, argument(call, 1 - i), inner))
      return i;
  }
  return std::nullopt;
}

bool is_column(Node* node) {
  while (IsA(node, RelabelType)) node = reinterpret_cast<Node*>(castNode(RelabelType, node)->arg);
  return IsA(node, Var);
}

// The order of a nested loop, after the equalities that a hash join would test first.
double evaluation_rank(PlannerInfo* root, RestrictInfo* condition) {
  if (OidIsValid(condition->hashjoinoperator)) return -1;
  QualCost cost{};
  cost_qual_eval_node(&cost, reinterpret_cast<Node*>(condition), root);
  return cost.per_tuple;
}

// The facts for plan_node(). Nothing if the node would evaluate an expression, which may fail, on rows that
// the usual plan may keep from it.
List* describe_node(const NodeCandidate& candidate, List* conditions) {
  List* before = NIL;
  List* after = NIL;
  List** next = &before;
  for (List* left = list_copy(conditions); left != NIL;) {
    const ListCell* const first = std::min_element(
        left->elements, left->elements + left->length, [&](const ListCell& a, const ListCell& b) {
          return evaluation_rank(candidate.root, lfirst_node(RestrictInfo, &a)) <
                 evaluation_rank(candidate.root, lfirst_node(RestrictInfo, &b));
        });
    auto* const condition = lfirst_node(RestrictInfo, first);
    if (condition == candidate.condition) next = &after;
    *next = lappend(*next, condition->clause);
    left = list_delete_ptr(left, condition);
  }
  const auto* const call = castNode(FuncExpr, candidate.condition->clause);
  if (before != NIL && !(is_column(argument(*call, 0)) && is_column(argument(*call, 1)))) return NIL;
  List* const tests = index_tests(candidate);
  List* facts = NIL;
  for (const int fact : {static_cast<int>(candidate.predicate), candidate.outer_argument, list_length(tests)})
    facts = lappend(facts, makeInteger(fact));
  return lappend(lappend(lappend(NIL, facts), before), list_concat(tests, after));
}

Path* make_path(const NodeCandidate& candidate, List* facts, Path* outer, Path* inner, bool is_partial) {
  CustomPath* const node = makeNode(CustomPath);
  Path& path = node->path;
  path.pathtype = T_CustomScan;
  path.parent = candidate.join;
  path.pathtarget = candidate.join->reltarget;
  path.parallel_aware = is_partial;
  path.parallel_safe = candidate.join->consider_parallel && outer->parallel_safe && inner->parallel_safe;
  path.parallel_workers = is_partial ? outer->parallel_workers : 0;
  path.rows = clamp_row_est(candidate.join->rows * std::min(outer->rows / candidate.outer->rows, 1.0));
  cost_node(candidate, *outer, *inner, is_partial ? 1 : settings().max_threads, path);
  node->flags = CUSTOMPATH_SUPPORT_PROJECTION;
  node->custom_paths = lappend(lappend(NIL, outer), inner);
#if PG_VERSION_NUM >= 170000
  node->custom_restrictinfo = lappend(list_copy(candidate.others), candidate.condition);
#endif
  node->custom_private = facts;
  node->methods = &kPathMethods;
  return &path;
}

void add_paths(const NodeCandidate& candidate, List* conditions) {
  List* const facts = describe_node(candidate, conditions);
  if (facts == NIL) return;
  Path* const whole = make_path(candidate, facts, candidate.outer->cheapest_total_path,
                                candidate.inner->cheapest_total_path, false);
  if (!beats_nested_loops(candidate, *whole)) return;
  add_path(candidate.join, whole);

  // Each process joins its share of the outer side with all of the inner, on the CPU.
  if (!candidate.join->consider_parallel || candidate.outer->partial_pathlist == NIL ||
      settings().engine == static_cast<int>(EngineChoice::kGpu)) {
    return;
  }
  Path* const inner = get_cheapest_parallel_safe_total_inner(candidate.inner->pathlist);
  if (inner == nullptr) return;
  auto* const outer = static_cast<Path*>(linitial(candidate.outer->partial_pathlist));
  add_partial_path(candidate.join, make_path(candidate, facts, outer, inner, true));
}

// Row marks mean that rows may be locked and tested again one at a time, which the node cannot do.
bool is_plain_inner_join(const PlannerInfo& root, const RelOptInfo& join, const RelOptInfo& outer,
                         const RelOptInfo& inner, JoinType type) {
  const CmdType command = root.parse->commandType;
  return type == JOIN_INNER && root.rowMarks == NIL && (command == CMD_SELECT || command == CMD_INSERT) &&
         bms_is_empty(join.lateral_relids) && outer.cheapest_total_path->param_info == nullptr &&
         inner.cheapest_total_path->param_info == nullptr &&
         list_length(outer.reltarget->exprs) + list_length(inner.reltarget->exprs) <= MaxTupleAttributeNumber;
}

void offer_node(PlannerInfo* root, RelOptInfo* join, RelOptInfo* outer, RelOptInfo* inner, JoinType type,
                JoinPathExtraData* extra) {
  if (earlier_hook != nullptr) earlier_hook(root, join, outer, inner, type, extra);
  if (!settings().enable_join || !is_plain_inner_join(*root, *join, *outer, *inner, type)) return;
  ListCell* cell = nullptr;
  foreach (cell, extra->restrictlist) {
    auto* const condition = lfirst_node(RestrictInfo, cell);
    if (!IsA(condition->clause, FuncExpr)) continue;
    FuncExpr& call = *castNode(FuncExpr, condition->clause);
    const std::optional<Predicate> predicate = recognise_predicate(call);
    if (!predicate) continue;
    const std::optional<int> outer_argument = find_outer_argument(root, call, *outer, *inner);
    // The engines measure from the probe, and the hook is also called with the sides the other way round.
    if (!outer_argument || (*outer_argument == 1 && !is_symmetric(*predicate, call))) continue;
    add_paths({root, join, outer, inner, condition,
               list_delete_ptr(list_copy(extra->restrictlist), condition), *predicate, *outer_argument,
               clause_selectivity(root, reinterpret_cast<Node*>(condition), 0, JOIN_INNER, extra->sjinfo)},
              extra->restrictlist);
  }
}

}  // namespace

void install_node_planning() {
  RegisterCustomScanMethods(&node_scan_methods());
  earlier_hook = set_join_pathlist_hook;
  set_join_pathlist_hook = offer_node;
}

}  // namespace vs::pg
