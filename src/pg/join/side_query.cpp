#include "pg/join/side_query.h"

#include <optional>

#include "core/error.h"
#include "pg/array_reader.h"

extern "C" {
#include <access/xact.h>
#include <catalog/pg_type.h>
#include <parser/analyze.h>
#include <rewrite/rewriteHandler.h>
#include <tcop/tcopprot.h>
#include <tcop/utility.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
}

namespace vs::pg {
namespace {

constexpr const char* kOneSelect = "Give one read-only query: SELECT id, value [, group] ...";

char* c_string(Datum value) { return TextDatumGetCString(value); }

// A command id that nothing has written with yet. In a parallel operation no function can write.
CommandId fresh_command_id() {
  if (!IsInParallelMode()) CommandCounterIncrement();
  return GetCurrentCommandId(false);
}

void describe_error(void* erased) {
  const auto& query = *static_cast<const SideQuery*>(erased);
  // A position refers to this query's text, not to the statement that the client sent.
  if (const int position = geterrposition(); position > 0) {
    errposition(0);
    internalerrposition(position);
    internalerrquery(query.text());
  }
  const int code = geterrcode();
  if (InSecurityRestrictedOperation() &&
      (code == ERRCODE_UNDEFINED_TABLE || code == ERRCODE_UNDEFINED_FUNCTION ||
       code == ERRCODE_UNDEFINED_OBJECT)) {
    errhint(
        "A materialized view may be refreshed without a search_path, so give the schema of each table, type "
        "and function.");
  }
  errcontext("%s of %s", query.name(), query.function());
}

}  // namespace

SideQuery::SideQuery(const Arguments& args, int source, const char* name, int params, Reading reading)
    : function_(args.function()), name_(name), reading_(reading) {
  if (args.is_null(source))
    throw Error(Cause::kNullValue, concat(name, " must not be NULL in ", function_), {}, kOneSelect);
  text_ = call_server([&] { return c_string(args.datum(source)); });
  RawStmt* const statement = parse();

  // As for a client's untyped parameters, each takes the type that its place in the query calls for.
  Oid* types = nullptr;
  int count = 0;
  Query* query = nullptr;
  call([&] { query = parse_analyze_varparams(statement, text_, &types, &count, nullptr); });
  if (reading != Reading::kNever || !args.is_null(params)) bind(args, params, types, count);

  call([&] {
    // Views and row security come in here.
    query = linitial_node(Query, QueryRewrite(query));
    const int options = reading == Reading::kAtOnce ? CURSOR_OPT_PARALLEL_OK : 0;
#if PG_VERSION_NUM >= 190000
    plan_ = pg_plan_query(query, text_, options, params_, nullptr);
#else
    plan_ = pg_plan_query(query, text_, options, params_);
#endif
  });
  if (!CommandIsReadOnly(plan_)) {
    throw Error(Cause::kReadOnly, concat(name_, " must not write in ", function_),
                "It changes or locks rows.", kOneSelect);
  }
}

RawStmt* SideQuery::parse() const {
  List* statements = nullptr;
  call([&] { statements = pg_parse_query(text_); });
  if (list_length(statements) != 1) {
    throw Error(Cause::kInvalidParameter, concat(name_, " must be one SELECT in ", function_),
                concat("It has ", list_length(statements), " statements."), kOneSelect);
  }
  auto* const statement = linitial_node(RawStmt, statements);
  const SelectStmt* select =
      IsA(statement->stmt, SelectStmt) ? castNode(SelectStmt, statement->stmt) : nullptr;
  while (select != nullptr && select->op != SETOP_NONE) select = select->larg;  // which has the INTO
  if (select == nullptr || select->intoClause != nullptr) {
    throw Error(Cause::kReadOnly, concat(name_, " must not write in ", function_),
                "It is not a plain SELECT.", kOneSelect);
  }
  return statement;
}

void SideQuery::bind(const Arguments& args, int params, const Oid* types, int count) {
  std::optional<ArrayReader> given;
  if (!args.is_null(params)) given.emplace(args, params, "params");
  const uint64_t available = given ? given->size() : 0;
  if (static_cast<uint64_t>(count) > available) {
    throw Error(Cause::kInvalidParameter, concat("too few params in ", function_),
                concat("There is a $", count, " in ", name_, ", and params has ", available, "."),
                "Give a value for each, such as params => ARRAY['2024', 'bus'].");
  }
  params_ = call_server([&] { return makeParamList(count); });
  for (int i = 0; i < count && given; ++i) {
    const std::optional<Datum> word = given->next();
    // The other query may be the only one to use it.
    ParamExternData& param =
        params_->params[i] = {0, !word, PARAM_FLAG_CONST, OidIsValid(types[i]) ? types[i] : TEXTOID};
    call([&] {
      Oid input = InvalidOid;
      Oid argument = InvalidOid;
      getTypeInputInfo(param.ptype, &input, &argument);
      param.value = OidInputFunctionCall(input, word ? c_string(*word) : nullptr, argument, -1);
    });
  }
}

// XactReadOnly also binds the functions that the query calls, but lets them write temporary tables. In
// PostgreSQL 15 they can also write large objects, and reset the flag. Every write uses up a command id, so
// a changed id reveals those, and the error undoes them.
void SideQuery::call_read_only(void (*step)(void*), void* argument) const {
  ErrorContextCallback context{error_context_stack, describe_error, const_cast<SideQuery*>(this)};
  const bool was_read_only = XactReadOnly;
  const CommandId command = fresh_command_id();
  error_context_stack = &context;
  XactReadOnly = true;
  PG_TRY();
  {
    step(argument);
    if (fresh_command_id() != command) {
      ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
              errmsg("%s must not write in %s", name_, function_),
              errdetail("A function that it calls changes or locks rows."), errhint("%s", kOneSelect));
    }
  }
  PG_FINALLY();
  {
    XactReadOnly = was_read_only;
    error_context_stack = context.previous;
  }
  PG_END_TRY();
  error_context_stack = context.previous;
}

}  // namespace vs::pg
