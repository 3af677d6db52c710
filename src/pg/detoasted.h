#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

#include "pg/guard.h"

namespace vs::pg {

// Like pg_detoast_datum(), but it can be cancelled at any size. Server code, which may ereport().
varlena* detoast(varlena* value);

// Whether the value must be fetched or decompressed before it can be read.
inline bool is_toasted(Datum value) {
  return VARATT_IS_EXTERNAL(varlena_of(value)) || VARATT_IS_COMPRESSED(varlena_of(value));
}

// For refusing a value that must be small, without fetching it.
bool is_toasted_and_huge(Datum value);

// The bytes of a variable-length value, fetched and decompressed if need be. They may be unaligned.
class Detoasted {
 public:
  explicit Detoasted(Datum datum) : value_(varlena_of(datum)) {
    if (is_toasted(datum)) value_ = copy_ = call_server([&] { return detoast(value_); });
  }
  Detoasted(const Detoasted&) = delete;
  Detoasted& operator=(const Detoasted&) = delete;
  ~Detoasted() {
    if (copy_ != nullptr) pfree(copy_);
  }

  [[nodiscard]] std::string_view text() const { return {VARDATA_ANY(value_), VARSIZE_ANY_EXHDR(value_)}; }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    const std::string_view content = text();
    return std::as_bytes(std::span(content));
  }

 private:
  varlena* value_;
  varlena* copy_ = nullptr;
};

// Detoasts a value that is read more than once. A copy lasts as long as the current memory context.
inline Datum fetched(Datum value) {
  return is_toasted(value) ? PointerGetDatum(call_server([&] { return detoast(varlena_of(value)); })) : value;
}

// A value with these bytes, in the current memory context.
inline Datum new_varlena(std::span<const std::byte> bytes) {
  void* const value = call_server([&] { return palloc(VARHDRSZ + bytes.size()); });
  SET_VARSIZE(value, VARHDRSZ + bytes.size());
  std::memcpy(VARDATA(value), bytes.data(), bytes.size());
  return PointerGetDatum(value);
}

}  // namespace vs::pg
