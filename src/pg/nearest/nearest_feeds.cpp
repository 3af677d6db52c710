#include "pg/nearest/nearest_feeds.h"

#include <utility>

#include "pg/lists.h"
#include "pg/nearest/nearest_state.h"
#include "pg/plan_node/node_conditions.h"
#include "pg/plan_node/node_plan_tree.h"

extern "C" {
#include <nodes/nodeFuncs.h>
#include <optimizer/paths.h>
#include <optimizer/planmain.h>
}

namespace vs::pg {
namespace {

set_join_pathlist_hook_type earlier_hook = nullptr;

Plan* make_feed_plan(PlannerInfo* /*root*/, RelOptInfo* /*outer*/, CustomPath* /*path*/, List* target_list,
                     List* /*clauses*/, List* children) {
  auto* const child = static_cast<Plan*>(linitial(children));
  Plan* const feed = plan_feed(child);
  feed->targetlist = target_list;
  if (ExecSupportsBackwardScan(child)) castNode(CustomScan, feed)->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN;
  return feed;
}

constexpr CustomPathMethods kFeedMethods{kFeedName, make_feed_plan, nullptr};

void add_feed(Path*& outer) {
  const bool has_one = IsA(outer, CustomPath) && castNode(CustomPath, outer)->methods == &kFeedMethods;
  if (!has_one && outer->param_info == nullptr) outer = &path_above(*outer, kFeedMethods)->path;
}

bool may_batch(const void* facts) {
  return intVal(list_nth(static_cast<const List*>(facts), static_cast<int>(NearestFact::kMayBatch))) != 0;
}

bool is_batched_subquery(const Path* inner) {
  const Path* const top = IsA(inner, SubqueryScanPath) ? castNode(SubqueryScanPath, inner)->subpath : inner;
  return IsA(top, CustomPath) && castNode(CustomPath, top)->methods == &nearest_path_methods() &&
         may_batch(linitial(castNode(CustomPath, top)->custom_private));
}

void feed_lateral_joins(PlannerInfo* root, RelOptInfo* join, RelOptInfo* outer, RelOptInfo* inner,
                        JoinType type, JoinPathExtraData* extra) {
  if (earlier_hook != nullptr) earlier_hook(root, join, outer, inner, type, extra);
  if (inner->subroot == nullptr || !bms_overlap(inner->lateral_relids, outer->relids)) return;
  for (Path* path : elements<Path>(join->pathlist)) {
    if (IsA(path, NestPath) && is_batched_subquery(castNode(NestPath, path)->jpath.innerjoinpath))
      add_feed(castNode(NestPath, path)->jpath.outerjoinpath);
  }
}

bool calls_batched_subquery(Node* expression, void* plans) {
  if (expression == nullptr) return false;
  if (!IsA(expression, SubPlan))
    return expression_tree_walker(expression, tree_callback(calls_batched_subquery), plans);
  const auto* const top =
      static_cast<Plan*>(list_nth(static_cast<List*>(plans), castNode(SubPlan, expression)->plan_id - 1));
  return top != nullptr && IsA(top, CustomScan) &&
         castNode(CustomScan, top)->methods == &nearest_scan_methods() &&
         may_batch(castNode(CustomScan, top)->custom_private);
}

// Null unless the path is one that may lie between a query's result and its scan or join.
Path** child_of(Path* path) {
  if (IsA(path, ProjectionPath)) return &castNode(ProjectionPath, path)->subpath;
  if (IsA(path, AggPath)) return &castNode(AggPath, path)->subpath;
  if (IsA(path, SortPath)) return &castNode(SortPath, path)->subpath;
  return IsA(path, ModifyTablePath) ? &castNode(ModifyTablePath, path)->subpath : nullptr;
}

// Each argument must be a column of the feed.
void attach(NearestState* node, FeedState& feed, List* parameters, List* arguments) {
  if (node == nullptr || node->feed != nullptr || feed.node != nullptr ||
      node->fact(NearestFact::kMayBatch) == 0)
    return;
  List* columns = NIL;
  for (const Var* argument : elements<Var>(arguments)) {
    if (!IsA(argument, Var) || argument->varno != OUTER_VAR) return;
    columns = lappend_int(columns, argument->varattno - 1);
  }
  node->fed_parameters = parameters;
  node->fed_columns = columns;
  node->attach_to(feed);
}

}  // namespace

void install_nearest_feeds() { earlier_hook = std::exchange(set_join_pathlist_hook, feed_lateral_joins); }

void feed_subqueries(const PlannerInfo& root, const RelOptInfo& result) {
  // A cursor takes only some rows, and WHERE CURRENT OF would not find its scan under a feed. Only its
  // fraction of the rows tells a cursor's plan from another.
  if (root.glob->subplans == NIL || root.tuple_fraction > 0 || cursor_tuple_fraction >= 1) return;
  const auto has_call = [&](const Path* path) {
    return calls_batched_subquery(reinterpret_cast<Node*>(path->pathtarget->exprs), root.glob->subplans);
  };
  for (Path* path : elements<Path>(result.pathlist)) {
    for (Path** child = nullptr; (child = child_of(path)) != nullptr; path = *child) {
      if (!IsA(path, ModifyTablePath) && has_call(path) && !has_call(*child)) add_feed(*child);
    }
  }
}

void attach_nearest(const PlanState& above_feed, Demand demand) {
  FeedState& feed = *as_feed(outerPlanState(&above_feed));
  if ((above_feed.state->es_top_eflags & EXEC_FLAG_BACKWARD) != 0) return;
  feed.demand = demand;
  if (IsA(&above_feed, NestLoopState)) {
    PlanState* inner = innerPlanState(&above_feed);
    if (IsA(inner, SubqueryScanState)) inner = castNode(SubqueryScanState, inner)->subplan;
    List* parameters = NIL;
    List* arguments = NIL;
    for (const NestLoopParam* given :
         elements<NestLoopParam>(castNode(NestLoop, above_feed.plan)->nestParams)) {
      parameters = lappend_int(parameters, given->paramno);
      arguments = lappend(arguments, given->paramval);
    }
    NearestState* const node = as_nearest_node(inner);
    attach(node, feed, parameters, arguments);
    if (node != nullptr) node->runs_for_each_row = node->feed == &feed;
    return;
  }
  // A probe that is computed ahead needs a guard, which a parallel plan cannot have before 17.
  const bool has_guards = PG_VERSION_NUM >= 170000 || !above_feed.state->es_plannedstmt->parallelModeNeeded;
  for (const SubPlanState* call : elements<SubPlanState>(above_feed.subPlan)) {
    NearestState* const node = as_nearest_node(call->planstate);
    if (node != nullptr && (has_guards || is_plain_value(reinterpret_cast<Node*>(node->probe_expression()))))
      attach(node, feed, call->subplan->parParam, call->subplan->args);
  }
}

}  // namespace vs::pg
