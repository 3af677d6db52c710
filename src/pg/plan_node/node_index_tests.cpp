#include "pg/plan_node/node_index_tests.h"

extern "C" {
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>
}

namespace vs::pg {
namespace {

bool is_call(const void* node, int arguments) {
  return IsA(node, FuncExpr) && list_length(static_cast<const FuncExpr*>(node)->args) == arguments;
}

// `indexed && box(other, distance)`, if the scan has derived that from a call of the function.
const OpExpr* find_in_scan(const IndexPath& scan, const FuncExpr& call) {
  ListCell* cell = nullptr;
  foreach (cell, scan.indexclauses) {
    const auto* const clause = lfirst_node(IndexClause, cell);
    const Expr* const source = clause->rinfo->clause;
    if (!is_funcclause(source) || castNode(FuncExpr, source)->funcid != call.funcid) continue;
    const Expr* const test = linitial_node(RestrictInfo, clause->indexquals)->clause;
    if (is_opclause(test) && is_call(llast(castNode(OpExpr, test)->args), 2)) return castNode(OpExpr, test);
  }
  return nullptr;
}

const OpExpr* find_in_paths(List* paths, const FuncExpr& call) {
  ListCell* cell = nullptr;
  foreach (cell, paths) {
    const void* path = lfirst(cell);
    if (IsA(path, BitmapHeapPath)) path = static_cast<const BitmapHeapPath*>(path)->bitmapqual;
    const OpExpr* test = nullptr;
    if (IsA(path, IndexPath)) test = find_in_scan(*static_cast<const IndexPath*>(path), call);
    if (IsA(path, AppendPath)) test = find_in_paths(static_cast<const AppendPath*>(path)->subpaths, call);
    if (test != nullptr) return test;
  }
  return nullptr;
}

const OpExpr* find_for_value(PlannerInfo* root, Node* value, const FuncExpr& call) {
  Relids used = pull_varnos(root, value);
  for (int id = -1; (id = bms_next_member(used, id)) >= 0;) {
    const RelOptInfo* const table = root->simple_rel_array[id];  // none for an outer join
    if (const OpExpr* test = table != nullptr ? find_in_paths(table->pathlist, call) : nullptr) return test;
  }
  return nullptr;
}

}  // namespace

List* index_tests(const NodeCandidate& candidate) {
  const FuncExpr& call = *castNode(FuncExpr, candidate.condition->clause);
  List* tests = NIL;
  for (const int indexed : {0, 1}) {
    auto* const value = static_cast<Node*>(list_nth(call.args, indexed));
    const OpExpr* const found = find_for_value(candidate.root, value, call);
    if (found == nullptr) continue;
    // The scan's own arguments may be a partition's columns.
    auto* const test = static_cast<OpExpr*>(copyObjectImpl(found));
    linitial(test->args) = value;
    llast_node(FuncExpr, test->args)->args =
        lappend(lappend(NIL, list_nth(call.args, 1 - indexed)), lthird(call.args));
    tests = lappend(tests, test);
  }
  return tests;
}

}  // namespace vs::pg
