#include "pg/function.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "core/error.h"
#include "pg/detoasted.h"

extern "C" {
#include <mb/pg_wchar.h>
}

namespace vs::pg {

double Arguments::distance(int i, const char* name) const {
  const char* const hint = "Give a distance of 0 or more.";
  if (is_null(i)) throw Error(Cause::kNullValue, concat(name, " must not be NULL in ", function_), {}, hint);
  const double value = DatumGetFloat8(datum(i));
  if (value >= 0) return value;
  throw Error(Cause::kInvalidParameter, concat(name, " is out of range in ", function_),
              concat("It is ", value, "."), hint);
}

int Arguments::word(int i, const char* name, std::initializer_list<std::string_view> words) const {
  const Detoasted value(required(i, name));
  const std::string_view given = value.text();
  int position = 0;
  for (const std::string_view word : words) {
    if (std::ranges::equal(given, word, {}, pg_ascii_tolower, pg_ascii_tolower)) return position;
    ++position;
  }

  constexpr int kLongestQuote = 64;
  const int quoted = pg_mbcliplen(given.data(), static_cast<int>(given.size()), kLongestQuote);
  std::string choices;
  for (const std::string_view word : words) choices += concat(choices.empty() ? "'" : ", '", word, "'");
  throw Error(Cause::kInvalidParameter, concat("unknown value for ", name, " in ", function_),
              concat("It is '", given.substr(0, quoted), "'."), concat("Use one of ", choices, "."));
}

void Arguments::refuse_null(const char* name) const {
  throw Error(Cause::kNullValue, concat(name, " must not be NULL in ", function_), {},
              "Leave the option out to get its default.");
}

}  // namespace vs::pg
