// What the planner asks of VS_DWithin and of each VS_...Within.
#include <array>

#include "pg/function.h"
#include "pg/within/search_box.h"
#include "pg/within/within_estimate.h"

extern "C" {
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/pathnodes.h>
#include <optimizer/optimizer.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace vs::pg {
namespace {

// The _vs_search_box for this type, beside the function that was called. No search_path is involved.
Oid search_box_function(Oid called, Oid type) {
  const std::array<Oid, 2> parameters{type, FLOAT8OID};
  return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum("_vs_search_box"),
                         PointerGetDatum(buildoidvector(parameters.data(), parameters.size())),
                         ObjectIdGetDatum(get_func_namespace(called)));
}

// Under a period, which is the only array among the options, values with distant boxes can be near.
bool may_have_period(const List* arguments) {
  const auto* const last = static_cast<const Const*>(llast(arguments));
  if (exprType(reinterpret_cast<const Node*>(last)) != FLOAT8ARRAYOID) return false;
  return !IsA(last, Const) || last->constisnull || ARR_NDIM(DatumGetArrayTypeP(last->constvalue)) > 0;
}

// `indexed && _vs_search_box(other, max_distance)`. Under any metric some point of each geometry is within
// the distance of the other, so this holds in either order, and the metric need not be constant.
List* index_conditions(SupportRequestIndexCondition& request) {
  if (!is_funcclause(request.node) || request.indexarg > 1) return NIL;
  const List* arguments = reinterpret_cast<FuncExpr*>(request.node)->args;
  if (may_have_period(arguments)) return NIL;
  auto* indexed = static_cast<Expr*>(list_nth(arguments, request.indexarg));
  auto* other = static_cast<Node*>(list_nth(arguments, 1 - request.indexarg));
  auto* distance = static_cast<Node*>(list_nth(arguments, 2));
  const Oid type = getBaseType(exprType(other));
  const Oid overlaps = overlap_operator(request.opfamily, type);
  const Oid box_function = search_box_function(request.funcid, type);
  if (!OidIsValid(overlaps) || !OidIsValid(box_function)) return NIL;

  auto* box = makeFuncExpr(box_function, type, lappend(lappend(NIL, other), distance), InvalidOid, InvalidOid,
                           COERCE_EXPLICIT_CALL);
  if (!is_pseudo_constant_for_index(request.root, reinterpret_cast<Node*>(box), request.index)) return NIL;
  request.lossy = true;
  return lappend(NIL, make_opclause(overlaps, BOOLOID, false, indexed, reinterpret_cast<Expr*>(box),
                                    InvalidOid, InvalidOid));
}

}  // namespace

VS_FUNCTION(vs_within_support, "_vs_within_support") {
  auto* const request = reinterpret_cast<Node*>(DatumGetPointer(args.datum(0)));
  if (IsA(request, SupportRequestIndexCondition)) {
    return PointerGetDatum(call_server(
        [&] { return index_conditions(*reinterpret_cast<SupportRequestIndexCondition*>(request)); }));
  }
  if (IsA(request, SupportRequestSelectivity)) {
    auto* const question = reinterpret_cast<SupportRequestSelectivity*>(request);
    question->selectivity = estimate_within(*question);
    return PointerGetDatum(question);
  }
  return Datum{0};
}

}  // namespace vs::pg
