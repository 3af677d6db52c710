#include "pg/nearest/nearest_ways.h"

#include "pg/lists.h"
#include "pg/plan_node/node_conditions.h"
#include "pg/plan_node/node_inner_path.h"
#include "pg/within/search_box.h"

extern "C" {
#include <catalog/pg_am.h>
#include <catalog/pg_class.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>

#include <optimizer/appendinfo.h>
#include <optimizer/cost.h>
#include <optimizer/pathnode.h>
#include <optimizer/restrictinfo.h>
#include <optimizer/tlist.h>
#include <utils/lsyscache.h>
}

namespace vs::pg {
namespace {

// Calls `visit` with the table or each of its partitions, and with two lists in terms of that one's columns.
// False as soon as that is, and for a foreign table.
template <class Visit>
bool for_each_partition(PlannerInfo* root, RelOptInfo& table, List* columns, List* others,
                        const Visit& visit) {
  const RangeTblEntry& entry = *root->simple_rte_array[table.relid];
  if (!entry.inh) return entry.relkind != RELKIND_FOREIGN_TABLE && visit(table, columns, others);
  for (AppendRelInfo* member : elements<AppendRelInfo>(root->append_rel_list)) {
    if (member->parent_relid != table.relid) continue;
    RelOptInfo* const child = root->simple_rel_array[member->child_relid];
    const auto in_child = [&](List* list) {
      return reinterpret_cast<List*>(adjust_appendrel_attrs(root, reinterpret_cast<Node*>(list), 1, &member));
    };
    if (!IS_DUMMY_REL(child) && !for_each_partition(root, *child, in_child(columns), in_child(others), visit))
      return false;
  }
  return true;
}

PathTarget* target_of(PlannerInfo* root, List* columns) {
  PathTarget* const target = create_empty_pathtarget();
  for (Expr* column : elements<Expr>(columns)) add_column_to_pathtarget(target, column, 0);
  return set_pathtarget_cost_width(root, target);
}

Path* scan_whole_table(PlannerInfo* root, RelOptInfo& table, List* columns, List* conditions) {
  List* scans = NIL;
  const auto add_scan = [&](const RelOptInfo& partition, List* own_columns, List* own_conditions) {
    RelOptInfo* const copy = with_conditions(root, partition, own_conditions, target_of(root, own_columns));
    scans = lappend(scans, create_seqscan_path(root, copy, nullptr, 0));
    return true;
  };
  if (!for_each_partition(root, table, columns, conditions, add_scan)) return nullptr;
  if (!root->simple_rte_array[table.relid]->inh) return static_cast<Path*>(linitial(scans));
  RelOptInfo* const all = with_conditions(root, table, NIL, target_of(root, columns));
#if PG_VERSION_NUM >= 190000
  return &create_append_path(root, all, {scans, NIL, NIL}, NIL, nullptr, 0, false, -1)->path;
#else
  return &create_append_path(root, all, scans, NIL, NIL, nullptr, 0, false, -1)->path;
#endif
}

void add_hashes(const Expr& condition, NearestWay& way) {
  if (!is_opclause(&condition)) return;
  const auto& equality = reinterpret_cast<const OpExpr&>(condition);
  if (list_length(equality.args) != 2 || !op_strict(equality.opno)) return;
  const int row = is_plain_column(get_leftop(&equality)) ? 0 : 1;
  auto* const column = static_cast<Node*>(list_nth(equality.args, row));
  auto* const other = static_cast<Node*>(list_nth(equality.args, 1 - row));
  if (!is_plain_column(column) || is_plain_column(other) || !is_plain_value(other) ||
      !op_hashjoinable(equality.opno, exprType(column))) {
    return;
  }
  if (Expr* const hash = hash_of_operand(equality, row)) {
    way.row_hashes = lappend(way.row_hashes, hash);
    way.probe_hashes = lappend(way.probe_hashes, hash_of_operand(equality, 1 - row));
  }
}

List* radius_of(const Expr& condition, const NearestQuery& query) {
  const std::optional<Predicate> predicate = recognise_predicate(condition);
  if (!predicate || !limits_distance(*predicate, query.distance)) return NIL;
  auto* const radius = static_cast<Node*>(list_nth(predicate->arguments, kDistanceArgument));
  return contain_var_clause(radius) ? NIL : list_of(radius);
}

// Of the whole table, with the column first.
Oid find_gist_index(const RelOptInfo& table, const Var& column) {
  for (const IndexOptInfo* index : elements<IndexOptInfo>(table.indexlist)) {
    if (index->relam == GIST_AM_OID && !index->hypothetical && index->indexkeys[0] == column.varattno &&
        (index->indpred == NIL || index->predOK) &&
        OidIsValid(overlap_operator(index->opfamily[0], index->opcintype[0]))) {
      return index->indexoid;
    }
  }
  return InvalidOid;
}

}  // namespace

std::optional<NearestWay> way_by_engine(PlannerInfo* root, const NearestQuery& query, List* columns) {
  if (query.outer_parameters == nullptr) return std::nullopt;
  if (query.varies(query.value()) ||
      query.varies(list_copy_tail(query.distance.arguments, kFirstOptionArgument)))
    return refuse_nearest("the table's value or an option depends on the outer row");
  if (query.probe_argument == 1 && !may_swap_values(query.distance))
    return refuse_nearest("the measure is from the table's rows");

  NearestWay way;
  List* of_scan = NIL;
  for (RestrictInfo* condition : elements<RestrictInfo>(query.conditions)) {
    if (!query.varies(condition->clause) && !is_risky(*root, *condition)) {
      of_scan = lappend(of_scan, condition);
      continue;
    }
    way.conditions = lappend(way.conditions, condition->clause);
    add_hashes(*condition->clause, way);
    if (way.radius == NIL) way.radius = radius_of(*condition->clause, query);
  }
  way.whole_table = scan_whole_table(root, *query.table, columns, of_scan);
  return way.whole_table != nullptr ? std::optional(way) : refuse_nearest("the table is foreign");
}

std::optional<NearestWay> way_by_index(PlannerInfo* root, const NearestQuery& query, List* columns) {
  if (!metric_function_of(query.distance.id)) return std::nullopt;
  NearestWay way{.conditions = extract_actual_clauses(query.conditions, false)};
  const auto add_index = [&](const RelOptInfo& partition, List* own_columns, List* values) {
    List* numbers = NIL;
    for (const Var* column : elements<Var>(own_columns)) {
      if (!IsA(column, Var)) return false;
      numbers = lappend_int(numbers, column->varattno);
    }
    const Oid index = find_gist_index(partition, *linitial_node(Var, values));
    way.indexes = lappend_oid(way.indexes, index);
    way.index_columns = lappend(way.index_columns, numbers);
    return OidIsValid(index);
  };
  if (is_plain_column(query.value()) &&
      for_each_partition(root, *query.table, columns, pull_var_clause(query.value(), 0), add_index)) {
    return way;
  }
  return refuse_nearest(
      "the value is not a column with a GiST index, or a partition's whole row is asked for");
}

}  // namespace vs::pg
