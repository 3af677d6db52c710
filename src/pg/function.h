// How an SQL function is written in C++.
#pragma once

#include <initializer_list>
#include <string_view>

#include "pg/guard.h"

extern "C" {
#include <utils/array.h>
}

namespace vs::pg {

// The arguments of a call. A getter with a name throws if that argument is NULL.
class Arguments {
 public:
  Arguments(FunctionCallInfo info, const char* function) : info_(info), function_(function) {}

  [[nodiscard]] FunctionCallInfo info() const { return info_; }
  [[nodiscard]] const char* function() const { return function_; }
  [[nodiscard]] int size() const { return info_->nargs; }
  [[nodiscard]] bool is_null(int i) const { return info_->args[i].isnull; }
  [[nodiscard]] Datum datum(int i) const { return info_->args[i].value; }

  [[nodiscard]] Datum required(int i, const char* name) const {
    if (is_null(i)) refuse_null(name);
    return datum(i);
  }
  [[nodiscard]] double float8(int i, const char* name) const { return DatumGetFloat8(required(i, name)); }
  [[nodiscard]] bool boolean(int i, const char* name) const { return DatumGetBool(required(i, name)); }

  // Not negative and not NaN; it may be infinite.
  [[nodiscard]] double distance(int i, const char* name) const;

  // The position among `words` of a text argument, in any letter case.
  [[nodiscard]] int word(int i, const char* name, std::initializer_list<std::string_view> words) const;

  [[nodiscard]] Datum null_result() const {
    info_->isnull = true;
    return 0;
  }

 private:
  [[noreturn]] void refuse_null(const char* name) const;

  FunctionCallInfo info_;
  const char* function_;
};

}  // namespace vs::pg

// Defines the entry point `symbol` of the SQL function `name`. The body that follows gets `args`, returns a
// Datum and may throw.
#define VS_FUNCTION(symbol, name)                                              \
  static Datum symbol##_body(const vs::pg::Arguments& args);                   \
  extern "C" {                                                                 \
  PG_FUNCTION_INFO_V1(symbol);                                                 \
  VS_EXPORT Datum symbol(PG_FUNCTION_ARGS) {                                   \
    Datum result = 0;                                                          \
    vs::pg::called_by_server([&] { result = symbol##_body({fcinfo, name}); }); \
    return result;                                                             \
  }                                                                            \
  }                                                                            \
  static Datum symbol##_body([[maybe_unused]] const vs::pg::Arguments& args)
