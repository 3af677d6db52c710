#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

#include "pg/guard.h"

extern "C" {
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
}

namespace vs::pg {

// Like pg_detoast_datum(), but it can be cancelled at any size. Server code, which may ereport().
varlena* detoast(varlena* value);

// For refusing a value that must be small, without fetching it.
bool is_toasted_and_huge(Datum value);

// The bytes of a variable-length value, fetched and decompressed if need be. They may be unaligned.
class Detoasted {
 public:
  explicit Detoasted(Datum datum) : value_(reinterpret_cast<varlena*>(DatumGetPointer(datum))) {
    if (VARATT_IS_EXTERNAL(value_) || VARATT_IS_COMPRESSED(value_)) {
      value_ = copy_ = call_server([&] { return detoast(value_); });
    }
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

// The other way: a value with these bytes, in the current memory context.
inline Datum new_varlena(std::span<const std::byte> bytes) {
  void* const value = call_server([&] { return palloc(VARHDRSZ + bytes.size()); });
  SET_VARSIZE(value, VARHDRSZ + bytes.size());
  std::memcpy(VARDATA(value), bytes.data(), bytes.size());
  return PointerGetDatum(value);
}

}  // namespace vs::pg
