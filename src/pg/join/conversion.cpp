#include "pg/join/conversion.h"

#include <array>
#include <charconv>
#include <cstring>
#include <optional>

#include "core/error.h"
#include "pg/detoasted.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/fmgrprotos.h>
#include <utils/lsyscache.h>
}

namespace vs::pg {
namespace {

bool is_whole_number_type(Oid type) {
  return type == NUMERICOID || (is_integer_type(type) && type != OIDOID);
}

std::string numeric_text(Datum value) {
  char* const digits = call_server([&] {
    varlena* const stored = varlena_of(value);
    varlena* const whole = detoast(stored);
    char* const result = DatumGetCString(DirectFunctionCall1(numeric_out, PointerGetDatum(whole)));
    if (whole != stored) pfree(whole);
    return result;
  });
  std::string text = digits;
  pfree(digits);
  return text;
}

// Nothing if the number has a fraction or does not fit.
template <class Integer>
std::optional<Integer> parse_whole(std::string_view text) {
  Integer number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const bool is_whole = text.find_first_not_of(".0", end - text.begin()) == std::string_view::npos;
  return error == std::errc() && is_whole ? std::optional(number) : std::nullopt;
}

// A hash is its 64 bits, whether it was written as signed or unsigned.
Datum numeric_hash(Datum value) {
  const std::string text = numeric_text(value);
  if (const auto hash = parse_whole<int64_t>(text)) return Int64GetDatum(*hash);
  if (const auto hash = parse_whole<uint64_t>(text)) return UInt64GetDatum(*hash);
  throw BadValue(
      Cause::kOutOfRange, "numeric is not a hash of 64 bits", concat("is ", text.substr(0, 64), "."),
      "Give whole numbers from -2^63 to 2^64 - 1, and longer descriptors as bytea or bit varying.");
}

}  // namespace

Oid type_as_read(Oid type) {
  if (is_whole_number_type(type)) return INT8OID;
  const Oid element = call_server([&] {
    const Oid declared = get_element_type(type);
    return OidIsValid(declared) ? getBaseType(declared) : InvalidOid;
  });
  const bool is_point =
      type == POINTOID || element == FLOAT4OID || element == FLOAT8OID || is_whole_number_type(element);
  return is_point ? FLOAT8ARRAYOID : type;
}

ValueConversion::ValueConversion(Oid type)
    : type_(type),
      is_array_(type != POINTOID && type_as_read(type) == FLOAT8ARRAYOID),
      cast_(type, type == POINTOID || type == NUMERICOID ? type : type_as_read(type)) {
  if (type != POINTOID) return;
  std::array<Datum, 2> zeros{};
  point_ = call_server(
      [&] { return construct_array(zeros.data(), 2, FLOAT8OID, sizeof(double), true, TYPALIGN_DOUBLE); });
}

Datum ValueConversion::operator()(Datum value) {
  if (type_ == NUMERICOID) return numeric_hash(value);
  // The reader refuses a huge array without fetching it.
  if (is_array_ && is_toasted_and_huge(value)) return value;
  if (type_ != POINTOID) return cast_(value);
  std::memcpy(ARR_DATA_PTR(point_), DatumGetPointer(value), 2 * sizeof(double));
  return PointerGetDatum(point_);
}

int64_t numeric_id(Datum id) {
  if (const auto number = parse_whole<int64_t>(numeric_text(id))) return *number;
  throw BadValue(Cause::kOutOfRange, "id is not a bigint", "has an id with a fraction, or too large a one.",
                 "Use the array form, with array_agg(id::text).");
}

}  // namespace vs::pg
