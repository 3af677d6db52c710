#include "pg/nearest/nearest_query.h"

#include <utility>

#include "pg/lists.h"

extern "C" {
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>

#include <optimizer/clauses.h>
#include <optimizer/cost.h>
#include <optimizer/restrictinfo.h>
#include <utils/typcache.h>
}

namespace vs::pg {
namespace {

const char* find_obstacle(const PlannerInfo& root) {
  Query& query = *root.parse;
  if (query.distinctClause != NIL || query.groupClause != NIL || query.groupingSets != NIL || query.hasAggs ||
      root.hasHavingQual || query.hasWindowFuncs || query.hasTargetSRFs) {
    return "it has DISTINCT, grouping, a window or a set-returning function";
  }
  if (query.rowMarks != NIL) return "it locks rows";
  if (query.limitOption == LIMIT_OPTION_WITH_TIES) return "it is WITH TIES";
  if (contain_volatile_functions(reinterpret_cast<Node*>(&query))) return "it calls a volatile function";
  return nullptr;
}

RelOptInfo* find_only_table(const PlannerInfo& root) {
  int id = 0;
  if (!bms_get_singleton_member(root.all_baserels, &id) || root.placeholder_list != NIL) return nullptr;
  RelOptInfo* const table = root.simple_rel_array[id];
  const bool is_table = table->rtekind == RTE_RELATION && root.simple_rte_array[id]->tablesample == nullptr;
  return is_table && !IS_DUMMY_REL(table) ? table : nullptr;
}

std::pair<::Index, Cost> rank_of(PlannerInfo* root, RestrictInfo* condition) {
  QualCost cost{};
  cost_qual_eval_node(&cost, reinterpret_cast<Node*>(condition), root);
  return {condition->security_level, cost.per_tuple};
}

void set_gates_and_conditions(PlannerInfo* root, NearestQuery& query) {
  for (RestrictInfo* condition : elements<RestrictInfo>(query.table->baserestrictinfo)) {
    if (condition->pseudoconstant) {
      query.gates = lappend(query.gates, condition->clause);
      continue;
    }
    int position = 0;
    for (RestrictInfo* earlier : elements<RestrictInfo>(query.conditions))
      position += rank_of(root, earlier) <= rank_of(root, condition) ? 1 : 0;
    query.conditions = list_insert_nth(query.conditions, position, condition);
  }
}

}  // namespace

bool NearestQuery::varies(void* expression) const {
  return bms_overlap(pull_paramids(static_cast<Expr*>(expression)), outer_parameters);
}

std::nullopt_t refuse_nearest(const char* reason) {
  ereport(DEBUG1, errmsg("vibespatial leaves a way to the nearest rows to PostgreSQL: %s", reason));
  return std::nullopt;
}

std::optional<NearestQuery> recognise_nearest(PlannerInfo* root) {
  const Query& parsed = *root->parse;
  if (parsed.limitCount == nullptr || parsed.sortClause == NIL || parsed.setOperations != nullptr)
    return std::nullopt;
  List* const keys = get_sortgrouplist_exprs(parsed.sortClause, root->processed_tlist);
  const std::optional<Predicate> distance = recognise_distance(*static_cast<Expr*>(linitial(keys)));
  if (!distance) return std::nullopt;

  const SortGroupClause& order = *linitial_node(SortGroupClause, parsed.sortClause);
  const Oid ascending =
      lookup_type_cache(exprType(static_cast<Node*>(linitial(keys))), TYPECACHE_LT_OPR)->lt_opr;
  if (order.sortop != ascending || order.nulls_first)
    return refuse_nearest("it is not ascending with NULLs last");
  if (const char* const obstacle = find_obstacle(*root)) return refuse_nearest(obstacle);
  RelOptInfo* const table = find_only_table(*root);
  if (table == nullptr) return refuse_nearest("it does not read just one table");

  const int probe_argument = contain_var_clause(static_cast<Node*>(linitial(distance->arguments))) ? 1 : 0;
  NearestQuery query{table, *distance, probe_argument, keys};
  if (contain_var_clause(query.probe()) || !contain_var_clause(query.value()))
    return refuse_nearest("the distance is not from the table's rows to one value");
  if (contain_var_clause(reinterpret_cast<Node*>(list_copy_tail(distance->arguments, kFirstOptionArgument))))
    return refuse_nearest("an option varies by row");
  set_gates_and_conditions(root, query);
  for (const PlannerInfo* above = root->parent_root; above != nullptr; above = above->parent_root) {
    for (const PlannerParamItem* parameter : elements<PlannerParamItem>(above->plan_params))
      query.outer_parameters = bms_add_member(query.outer_parameters, parameter->paramId);
  }
  // The node's copy of a subquery shares its plan with the usual plan's, and would miss a change of the outer
  // row.
  List* const all = list_of(root->processed_tlist, parsed.limitCount, parsed.limitOffset, query.gates,
                            extract_actual_clauses(query.conditions, false));
  if (contain_subplans(
          reinterpret_cast<Node*>(query.outer_parameters != nullptr ? all : distance->arguments)))
    return refuse_nearest(
        "it has a further subquery that is tested or computed for each of the table's rows");
  return query;
}

}  // namespace vs::pg
