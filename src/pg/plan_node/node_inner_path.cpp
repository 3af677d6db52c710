#include "pg/plan_node/node_inner_path.h"

#include <algorithm>
#include <new>

#include "pg/lists.h"
#include "pg/plan_node/node_conditions.h"
#include "pg/plan_node/node_plan.h"

extern "C" {
#include <catalog/pg_class.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>

#include <optimizer/clauses.h>
#include <optimizer/cost.h>
#include <optimizer/pathnode.h>
#include <optimizer/paths.h>
#include <optimizer/restrictinfo.h>
#include <optimizer/tlist.h>
#include <utils/fmgroids.h>
}

namespace vs::pg {
namespace {

// How a relation can be read for the same rows once more. Each includes those before it.
enum class Rereading { kNever, kByRescan, kBySecondPlan };

bool is_volatile(void* expression) { return contain_volatile_functions(static_cast<Node*>(expression)); }

Rereading rereading_of(const RangeTblEntry& entry) {
  switch (entry.rtekind) {
    case RTE_RELATION:
      return entry.tablesample != nullptr || entry.relkind == RELKIND_FOREIGN_TABLE
                 ? Rereading::kNever
                 : Rereading::kBySecondPlan;
    case RTE_VALUES:
      return is_volatile(entry.values_lists) ? Rereading::kNever : Rereading::kBySecondPlan;
    case RTE_CTE:
      return entry.self_reference ? Rereading::kByRescan : Rereading::kBySecondPlan;
    case RTE_SUBQUERY:
      return is_volatile(entry.subquery) || entry.subquery->limitCount != nullptr ? Rereading::kNever
                                                                                  : Rereading::kByRescan;
    default:
      return Rereading::kByRescan;  // These scans keep their rows.
  }
}

Rereading rereading_of(PlannerInfo* root, ::Index id) {
  const RelOptInfo* const relation = root->simple_rel_array[id];
  if (relation == nullptr) return Rereading::kBySecondPlan;  // The id is an outer join's.
  if (is_volatile(relation->baserestrictinfo) || is_volatile(relation->joininfo) ||
      is_volatile(relation->reltarget->exprs)) {
    return Rereading::kNever;
  }
  const RangeTblEntry& entry = *root->simple_rte_array[id];
  const bool has_subplan =
      may_go_stale(*root, relation->baserestrictinfo) || may_go_stale(*root, relation->joininfo);
  if (!entry.inh)
    return std::min(rereading_of(entry), has_subplan ? Rereading::kByRescan : Rereading::kBySecondPlan);
  Rereading least = entry.tablesample != nullptr ? Rereading::kNever : Rereading::kBySecondPlan;
  for (const AppendRelInfo* member : elements<AppendRelInfo>(root->append_rel_list)) {
    if (member->parent_relid == id) least = std::min(least, rereading_of(root, member->child_relid));
  }
  return least;
}

Rereading rereading_of(PlannerInfo* root, const RelOptInfo& side) {
  Rereading least = Rereading::kBySecondPlan;
  for (int id = -1; (id = bms_next_member(side.relids, id)) >= 0;)
    least = std::min(least, rereading_of(root, id));
  return least;
}

// A remainder is not leakproof, since the divisor may be 0. By any other constant it cannot fail, and
// `id % 20 = 0` is how people take a sample. So for judging a condition, the dividend stands in its place.
Node* without_safe_remainders(Node* node, void* /*context*/) {
  if (node == nullptr) return nullptr;
  if (IsA(node, OpExpr)) {
    const OpExpr& operation = *castNode(OpExpr, node);
    const auto* const divisor = static_cast<const Const*>(llast(operation.args));
    const Oid function = operation.opfuncid;
    const bool is_remainder = function == F_INT2MOD || function == F_INT4MOD || function == F_INT8MOD;
    if (is_remainder && IsA(divisor, Const) && divisor->constvalue != 0)
      return without_safe_remainders(static_cast<Node*>(linitial(operation.args)), nullptr);
  }
  return expression_tree_mutator(node, tree_callback(without_safe_remainders), nullptr);
}

List* risky_conditions(PlannerInfo* root, const RelOptInfo& table) {
  List* risky = NIL;
  for (RestrictInfo* condition : elements<RestrictInfo>(table.baserestrictinfo)) {
    if (is_risky(*root, *condition)) risky = lappend(risky, condition);
  }
  return risky;
}

bool has_risky_conditions(PlannerInfo* root, const RelOptInfo& side) {
  for (int id = -1; (id = bms_next_member(side.relids, id)) >= 0;) {
    const RelOptInfo* const table = root->simple_rel_array[id];
    if (table != nullptr && risky_conditions(root, *table) != NIL) return true;
  }
  return false;
}

// A merge join stops when one side ends, so it may never come to the last rows of another that is in order.
bool may_leave_risky_rows(PlannerInfo* root, const JoinPath& usual) {
  const auto has_some = [&](const Path& side) {
    return side.pathkeys != NIL && has_risky_conditions(root, *side.parent);
  };
  const JoinOutput output = JoinOutput::of(usual.jointype).value_or(JoinOutput{});
  return IsA(&usual, MergePath) && ((!is_given(output.outer, false) && has_some(*usual.outerjoinpath)) ||
                                    (!is_given(output.inner, false) && has_some(*usual.innerjoinpath)));
}

// The node tests those conditions on the pairs that it finds, as the usual join does.
std::optional<WholeInner> scan_without_risky_conditions(PlannerInfo* root, const RelOptInfo& side,
                                                        const Path* share) {
  if (!IS_SIMPLE_REL(&side) || side.rtekind != RTE_RELATION || root->simple_rte_array[side.relid]->inh)
    return refuse_join(
        "the inner side is not one plain table, and has conditions that its index spares most rows");
  List* const risky = risky_conditions(root, side);
  PathTarget* const columns = copy_pathtarget(side.reltarget);
  add_new_columns_to_pathtarget(columns,
                                pull_var_clause(reinterpret_cast<Node*>(extract_actual_clauses(risky, false)),
                                                PVC_RECURSE_PLACEHOLDERS));
  RelOptInfo* const table =
      with_conditions(root, side, list_difference_ptr(side.baserestrictinfo, risky), columns);
  return WholeInner{
      create_seqscan_path(root, table, nullptr, 0), risky,
      share != nullptr ? create_seqscan_path(root, table, nullptr, share->parallel_workers) : nullptr};
}

}  // namespace

bool is_risky(const PlannerInfo& root, const RestrictInfo& condition) {
  return condition.security_level >= root.qual_security_level &&
         contain_leaked_vars(without_safe_remainders(reinterpret_cast<Node*>(condition.clause), nullptr));
}

RelOptInfo* with_conditions(PlannerInfo* root, const RelOptInfo& table, List* conditions,
                            PathTarget* columns) {
  auto* const copy = new (palloc(sizeof table)) RelOptInfo(table);
  copy->baserestrictinfo = conditions;
  cost_qual_eval(&copy->baserestrictcost, conditions, root);
  copy->rows = clamp_row_est(table.tuples * clauselist_selectivity(root, conditions, 0, JOIN_INNER, nullptr));
  copy->reltarget = columns;
  return copy;
}

std::optional<WholeInner> find_whole_inner(PlannerInfo* root, const JoinPath& usual) {
  if (may_leave_risky_rows(root, usual))
    return refuse_join("it is a merge join that may stop before rows on which a condition could fail");
  const Path* const own = usual.innerjoinpath;
  const RelOptInfo& inner = *own->parent;
  const Rereading rereading = rereading_of(root, inner);
  const bool may_share = usual.path.parallel_workers > 0 && rereading == Rereading::kBySecondPlan;
  Path* const share = may_share && inner.partial_pathlist != NIL
                          ? static_cast<Path*>(linitial(inner.partial_pathlist))
                          : nullptr;
  if (IsA(&usual, NestPath) && IsA(own, MaterialPath) && own->param_info == nullptr)
    return WholeInner{nullptr, NIL, share};
  // A merge join is always in the middle of its inner side, and Parallel Hash reads only a share of it.
  const bool is_whole = own->param_info == nullptr && !IsA(&usual, MergePath) && !usual.path.parallel_aware;
  if (rereading < (is_whole ? Rereading::kByRescan : Rereading::kBySecondPlan))
    return refuse_join("the inner side might give other rows if it were read again");
  if (is_whole) return WholeInner{nullptr, NIL, share};
  Path* second = get_cheapest_parallel_safe_total_inner(inner.pathlist);
  if (second == nullptr && !usual.path.parallel_safe) second = inner.cheapest_total_path;
  if (second == nullptr || second->param_info != nullptr)
    return refuse_join("the inner side depends on the outer");
  if (own->param_info != nullptr && has_risky_conditions(root, inner))
    return scan_without_risky_conditions(root, inner, share);
  return WholeInner{second, NIL, share};
}

}  // namespace vs::pg
