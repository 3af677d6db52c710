// Puts a VibeSpatialJoin on top of each join path that it could take over from. The path's costs and order
// stay as they are, so the planner chooses the plan that it would have chosen anyway.
//
// This is server code throughout: nothing here throws or has a destructor.
#include <array>

#include "pg/lists.h"
#include "pg/plan_node/feed.h"
#include "pg/plan_node/node_conditions.h"
#include "pg/plan_node/node_counting.h"
#include "pg/plan_node/node_demand.h"
#include "pg/plan_node/node_index_tests.h"
#include "pg/plan_node/node_inner_path.h"
#include "pg/plan_node/node_plan.h"
#include "pg/plan_node/node_plan_tree.h"
#include "pg/settings.h"

extern "C" {
#include <access/htup_details.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/paths.h>
}

namespace vs::pg {
namespace {

set_join_pathlist_hook_type earlier_hook = nullptr;

constexpr CustomPathMethods kPathMethods{kNodeName, make_node_plan, nullptr};

bool is_join_of(const Path* path, const JoinSides& sides, JoinType type) {
  if (!IsA(path, NestPath) && !IsA(path, HashPath) && !IsA(path, MergePath)) return false;
  const auto& join = *reinterpret_cast<const JoinPath*>(path);
  return path->param_info == nullptr && join.jointype == type && join.outerjoinpath->parent == sides.outer &&
         join.innerjoinpath->parent == sides.inner;
}

// A lookup of a few rows is over in microseconds, of which setting up the node would be a good part. The
// estimate counts only where it rests on a table's size or on a column's equality, since other kinds are
// often far too low.
bool is_lookup(const JoinPath& usual) {
  constexpr double kFewRows = 10;
  const auto fixes_column = [](const RestrictInfo* condition) {
    return condition->mergeopfamilies != NIL &&
           is_plain_column(get_leftop(condition->clause)) != is_plain_column(get_rightop(condition->clause));
  };
  const auto has_few_rows = [&](const RelOptInfo& side) {
    const List* const conditions = side.baserestrictinfo;
    return IS_SIMPLE_REL(&side) && side.rtekind == RTE_RELATION && side.rows <= kFewRows &&
           (conditions == NIL ||
            (list_length(conditions) == 1 && fixes_column(linitial_node(RestrictInfo, conditions))));
  };
  const Path& inner = *usual.innerjoinpath;
  return has_few_rows(*usual.outerjoinpath->parent) &&
         (inner.param_info != nullptr || has_few_rows(*inner.parent));
}

// The engines measure from the side that searches the index, and give each of its rows a distance of its own.
Side find_indexed_side(const JoinConditions& conditions, bool may_index_outer) {
  if (!may_swap_values(conditions.predicate)) return conditions.outer_argument == 0 ? kInnerSide : kOuterSide;
  if (conditions.distance_side == kOuterSide || !may_index_outer) return kInnerSide;
  return conditions.distance_side == kInnerSide ? kOuterSide : kNeitherSide;
}

// The node on top of the usual join. Nothing if it could not take over from that.
std::optional<Path*> with_node(const JoinSides& sides, JoinConditions conditions, List* filters,
                               JoinPath& usual) {
  if (is_lookup(usual)) return refuse_join("it looks up only a few rows");
  const JoinOutput output = JoinOutput::of(usual.jointype).value_or(JoinOutput{});
  const bool is_partial = usual.path.parallel_workers > 0;
  const std::optional<JoinHashes> hashes = hash_equalities(sides, usual);
  if (!hashes) return std::nullopt;
  const std::optional<WholeInner> inner = find_whole_inner(sides.root, usual);
  if (!inner) return std::nullopt;
  if (inner->left_out != NIL)
    order_others(sides.root, list_concat_copy(inner->left_out, sides.restrictions), conditions);

  List* const arguments = conditions.predicate.arguments;
  List* const tests =
      index_tests(*usual.innerjoinpath, conditions.condition, arguments, 1 - conditions.outer_argument);
  const bool is_ordered = usual.path.pathkeys != NIL;
  const bool is_narrowed =
      usual.innerjoinpath->param_info != nullptr && tests == NIL && list_length(sides.restrictions) > 1;
  // An index on the predicate has had the inner values, and gets the others from every outer row.
  const bool is_guarded = (conditions.before != NIL && tests == NIL) || inner->left_out != NIL;
  const bool may_index_outer = !(is_ordered && output.has_pairs) && !is_narrowed;
  const Side indexed_side = find_indexed_side(conditions, may_index_outer);
  if (indexed_side == kOuterSide && !may_index_outer)
    return refuse_join(
        "the measure is from the inner side, and the plan relies on the outer side's order or an index");

  // Each process has its own outer rows, so an index of those is its own too.
  Path* const share = indexed_side != kOuterSide ? inner->share_path : nullptr;
  if (is_partial && output.marks_inner() && share == nullptr)
    return refuse_join(
        "it is a parallel right join, and its processes cannot share an index of the inner side");

  CustomPath* const node = path_above(usual.path, kPathMethods);
  node->path.parallel_aware = is_partial;
  node->flags = CUSTOMPATH_SUPPORT_PROJECTION;
  for (Path* child : {inner->second_path, share}) {
    if (child != nullptr) node->custom_paths = lappend(node->custom_paths, child);
  }
  std::array<int, kNodeFacts> values{};
  values[kPredicate] = conditions.predicate.id;
  values[kJoinType] = usual.jointype;
  values[kOuterArgument] = conditions.outer_argument;
  values[kDistanceSide] = conditions.distance_side;
  values[kIndexedSide] = indexed_side;
  values[kIsOrdered] = is_ordered ? 1 : 0;
  values[kIsNarrowed] = is_narrowed ? 1 : 0;
  values[kIsGuarded] = is_guarded ? 1 : 0;
  values[kHasInnerShare] = share != nullptr ? 1 : 0;
  values[kGroupedSide] = kNeitherSide;
  List* facts = NIL;
  for (const int value : values) facts = lappend(facts, makeInteger(value));
  node->custom_private =
      list_of(facts, list_of(conditions.before, tests, list_of(conditions.condition), arguments,
                             conditions.after, filters, hashes->outer, hashes->inner));
  return &node->path;
}

const char* find_obstacle(const RelOptInfo& join, const JoinSides& sides, JoinType type, List* restrictions) {
  for (const RestrictInfo* restriction : elements<RestrictInfo>(restrictions)) {
    // The planner tests such a condition in a node of its own, above the join.
    if (restriction->pseudoconstant) return "a condition depends on neither side";
  }
  if (may_go_stale(*sides.root, restrictions))
    return "it is in a correlated subquery, and a condition has a subquery";
  List* const columns = list_concat_copy(sides.outer->reltarget->exprs, sides.inner->reltarget->exprs);
  for (const Node* column : elements<Node>(columns)) {
    // The server allows such a column only where it can put a partition's own in its place.
    if (IsA(column, Var) && castNode(Var, column)->varno == ROWID_VAR)
      return "it changes a partitioned or inherited table";
  }
  // A merge join adds its sort keys to the sides' columns.
  if (list_length(columns) + 2 * list_length(restrictions) > MaxTupleAttributeNumber)
    return "it has too many columns";
  for (const Node* wanted : elements<Node>(IS_OUTER_JOIN(type) ? join.reltarget->exprs : NIL)) {
    if (find_column(columns, wanted) == nullptr)
      return "it is an outer join that computes a column of its own";
  }
  return nullptr;
}

void add_nodes(PlannerInfo* root, RelOptInfo* join, RelOptInfo* outer, RelOptInfo* inner, JoinType type,
               JoinPathExtraData* extra) {
  if (earlier_hook != nullptr) earlier_hook(root, join, outer, inner, type, extra);
  if (!settings().enable_join || !JoinOutput::of(type)) return;
  JoinSides sides{root, outer, inner, extra->restrictlist};
  List* filters = NIL;
  for (RestrictInfo* restriction : elements<RestrictInfo>(IS_OUTER_JOIN(type) ? extra->restrictlist : NIL)) {
    if (!RINFO_IS_PUSHED_DOWN(restriction, join->relids)) continue;
    filters = lappend(filters, restriction->clause);
    sides.restrictions = list_delete_ptr(list_copy(sides.restrictions), restriction);
  }
  const std::optional<JoinConditions> conditions = sort_conditions(sides);
  if (!conditions) return;
  if (const char* const obstacle = find_obstacle(*join, sides, type, extra->restrictlist)) {
    refuse_join(obstacle);
    return;
  }
  for (List* paths : {join->pathlist, join->partial_pathlist}) {
    ListCell* cell = nullptr;
    foreach (cell, paths) {
      auto* const usual = static_cast<JoinPath*>(lfirst(cell));
      if (is_join_of(&usual->path, sides, type))
        lfirst(cell) = with_node(sides, *conditions, filters, *usual).value_or(&usual->path);
    }
  }
}

}  // namespace

void install_node() {
  RegisterCustomScanMethods(&node_scan_methods());
  RegisterCustomScanMethods(&feed_scan_methods());
  earlier_hook = set_join_pathlist_hook;
  set_join_pathlist_hook = add_nodes;
  install_demand_hook();
  install_counting();
}

}  // namespace vs::pg
