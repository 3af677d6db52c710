// The planner's estimate of the rows that a Query form returns, from the plans of its two queries.
#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

#include "core/error.h"
#include "pg/join/side_query.h"

extern "C" {
#include <access/xact.h>
#include <executor/executor.h>
#include <funcapi.h>
#include <nodes/supportnodes.h>
#include <optimizer/optimizer.h>
#include <utils/resowner.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
}

namespace vs::pg {
namespace {

constexpr double kMatchesWithinDistance = 10;  // a guess, for each row of side a

// The call's argument of that name, if the planner can tell its value.
const Const* known_argument(const SupportRequestRows& request, const char* name) {
  return call_server([&]() -> const Const* {
    HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(request.funcid));
    Oid* types = nullptr;
    char** names = nullptr;
    char* modes = nullptr;
    get_func_arg_info(function, &types, &names, &modes);
    ReleaseSysCache(function);
    const List* const arguments = reinterpret_cast<const FuncExpr*>(request.node)->args;
    for (int i = 0; i < list_length(arguments); ++i) {
      if (std::strcmp(names[i], name) != 0) continue;
      const Node* value = estimate_expression_value(request.root, static_cast<Node*>(list_nth(arguments, i)));
      return IsA(value, Const) ? reinterpret_cast<const Const*>(value) : nullptr;
    }
    return nullptr;
  });
}

double planned_rows(const SupportRequestRows& request, const Const& text, const char* name) {
  const Const* const params = known_argument(request, "params");
  LOCAL_FCINFO(info, 2);
  info->args[0] = {text.constvalue, text.constisnull};
  info->args[1] =
      params != nullptr ? NullableDatum{params->constvalue, params->constisnull} : NullableDatum{0, true};
  const SideQuery query({info, "a join"}, 0, name, 1, SideQuery::Reading::kNever);
  // An estimate tells of a table's content, so it takes the privileges that EXPLAIN does.
  call_server([&] {
#if PG_VERSION_NUM >= 160000
    ExecCheckPermissions(query.plan()->rtable, query.plan()->permInfos, true);
#else
    ExecCheckRTPerms(query.plan()->rtable, true);
#endif
  });
  return query.plan()->planTree->plan_rows;
}

double matches_for_each_row(const SupportRequestRows& request) {
  const Const* const k = known_argument(request, "k");
  const Const* const distance = known_argument(request, "max_distance");
  constexpr double kAll = std::numeric_limits<double>::infinity();
  const bool lacks_k = k != nullptr && k->constisnull;
  const bool lacks_distance = distance != nullptr && distance->constisnull;
  if (lacks_k && lacks_distance) return 1;  // the best descriptor
  const bool reaches_all =
      lacks_distance || (distance != nullptr && DatumGetFloat8(distance->constvalue) == kAll);
  const double most = lacks_k        ? kAll
                      : k != nullptr ? static_cast<double>(DatumGetInt64(k->constvalue))
                                     : kMatchesWithinDistance;
  return reaches_all ? most : std::min(most, kMatchesWithinDistance);
}

// A fault in a query is no error yet, since the call may never run. A cancel, a timeout or a shortage is.
bool is_fault_of_query(const ServerError& error) {
  const int category = ERRCODE_TO_CATEGORY(error.report->sqlerrcode);
  return category != ERRCODE_OPERATOR_INTERVENTION && category != ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE &&
         category != ERRCODE_TRANSACTION_ROLLBACK && category != ERRCODE_INSUFFICIENT_RESOURCES;
}

// Whatever happens in its lifetime is rolled back, so that an error can be ignored.
class Subtransaction {
 public:
  static inline bool is_open = false;

  Subtransaction() {
    call_server([] { BeginInternalSubTransaction(nullptr); });
    MemoryContextSwitchTo(context_);
    is_open = true;
  }
  Subtransaction(const Subtransaction&) = delete;
  Subtransaction& operator=(const Subtransaction&) = delete;
  ~Subtransaction() {
    is_open = false;
    RollbackAndReleaseCurrentSubTransaction();
    MemoryContextSwitchTo(context_);
    CurrentResourceOwner = owner_;
  }

 private:
  MemoryContext context_ = CurrentMemoryContext;
  ResourceOwner owner_ = CurrentResourceOwner;
};

std::optional<double> estimate_rows(const SupportRequestRows& request) {
  // A query within a query gets no estimate, which bounds the time that planning takes.
  if (request.root == nullptr || IsInParallelMode() || !ActiveSnapshotSet() || Subtransaction::is_open)
    return std::nullopt;
  const Subtransaction undone;
  try {
    const Const* const a = known_argument(request, "a_query");
    const Const* const b = known_argument(request, "b_query");
    if (a == nullptr || b == nullptr) return std::nullopt;
    return planned_rows(request, *a, "a_query") *
           std::min(matches_for_each_row(request), planned_rows(request, *b, "b_query"));
  } catch (const ServerError& error) {
    if (!is_fault_of_query(error)) throw;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

VS_FUNCTION(vs_join_query_support, "_vs_join_query_support") {
  auto* const request = reinterpret_cast<SupportRequestRows*>(DatumGetPointer(args.datum(0)));
  const std::optional<double> rows =
      IsA(request, SupportRequestRows) ? estimate_rows(*request) : std::nullopt;
  if (!rows) return Datum{0};
  request->rows = *rows;
  return PointerGetDatum(request);
}

}  // namespace vs::pg
