#include "pg/hamming/widening.h"

#include <utility>

extern "C" {
#include <access/xact.h>
#include <catalog/pg_proc.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/supportnodes.h>
#include <parser/parse_coerce.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace vs::pg {
namespace {

bool is_widened(const Node* value) {
  if (IsA(value, ArrayCoerceExpr)) {
    const auto* const cast = reinterpret_cast<const ArrayCoerceExpr*>(value);
    const Oid element = get_base_element_type(exprType(reinterpret_cast<const Node*>(cast->arg)));
    return cast->coerceformat == COERCE_IMPLICIT_CAST && is_narrow_integer(getBaseType(element));
  }
  const auto* const cast = reinterpret_cast<const FuncExpr*>(value);
  return IsA(value, FuncExpr) && cast->funcformat == COERCE_IMPLICIT_CAST &&
         (cast->funcid == F_INT8_INT4 || cast->funcid == F_INT8_INT2);
}

// The planner has folded the cast of a constant away, so only its size can tell.
bool is_small_constant(const Node* value) {
  if (!IsA(value, Const)) return false;
  return std::in_range<int32>(DatumGetInt64(reinterpret_cast<const Const*>(value)->constvalue));
}

Node* as_int_array(const Node* widened) {
  auto* const array = reinterpret_cast<Node*>(reinterpret_cast<const ArrayCoerceExpr*>(widened)->arg);
  return coerce_to_target_type(nullptr, array, exprType(array), INT4ARRAYOID, -1, COERCION_IMPLICIT,
                               COERCE_IMPLICIT_CAST, -1);
}

// The body of an SQL function cannot see its caller's casts. So a call of VS_HammingJoin on two widened
// arrays becomes one of _vs_hamming_join_int on the arrays as they were, with the same other arguments.
Node* join_of_ints(const FuncExpr& call) {
  constexpr int kOptions = 5;
  const int count = list_length(call.args);
  const int b = count - kOptions - 1;
  const int a = b / 2;
  const auto argument = [&](int i) { return static_cast<const Node*>(list_nth(call.args, i)); };
  if (!is_widened(argument(a)) || !is_widened(argument(b))) return nullptr;

  Oid* types = nullptr;
  int declared = 0;
  get_func_signature(call.funcid, &types, &declared);
  types[a] = types[b] = INT4ARRAYOID;
  auto* const result = static_cast<FuncExpr*>(copyObjectImpl(&call));
  result->funcid = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum("_vs_hamming_join_int"),
                                   PointerGetDatum(buildoidvector(types, declared)),
                                   ObjectIdGetDatum(get_func_namespace(call.funcid)));
  for (const int i : {a, b}) lfirst(list_nth_cell(result->args, i)) = as_int_array(argument(i));
  return OidIsValid(result->funcid) ? reinterpret_cast<Node*>(result) : nullptr;
}

}  // namespace

bool has_widened_arguments(const Arguments& args) {
  const Node* const call = args.info()->flinfo->fn_expr;
  if (call == nullptr || !IsA(call, FuncExpr)) return false;
  const List* const values = reinterpret_cast<const FuncExpr*>(call)->args;
  const auto* const a = static_cast<const Node*>(linitial(values));
  const auto* const b = static_cast<const Node*>(lsecond(values));
  return is_widened(a) ? is_widened(b) || is_small_constant(b) : is_widened(b) && is_small_constant(a);
}

void warn_of_widening(const char* function) {
  static TimestampTz warned_statement = 0;
  const TimestampTz statement = GetCurrentStatementStartTimestamp();
  if (std::exchange(warned_statement, statement) == statement) return;
  call_server([&] {
    ereport(
        WARNING, errmsg("negative integers are widened to 64 bits in %s", function),
        errdetail("The added sign bits count towards the distance between a negative and any other hash."),
        errhint("Cast int hashes to bit(32), and smallint ones with ::int::bit(16). If 64 bits are meant, "
                "cast them to bigint."));
  });
}

VS_FUNCTION(vs_hamming_join_support, "_vs_hamming_join_support") {
  const auto* const request = reinterpret_cast<const SupportRequestSimplify*>(DatumGetPointer(args.datum(0)));
  if (!IsA(request, SupportRequestSimplify)) return Datum{0};
  return PointerGetDatum(call_server([&] { return join_of_ints(*request->fcall); }));
}

}  // namespace vs::pg
