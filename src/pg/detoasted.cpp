#include "pg/detoasted.h"

#include "pg/decompress.h"

extern "C" {
#include <access/detoast.h>
#include <access/toast_compression.h>
}

namespace vs::pg {

varlena* detoast(varlena* value) {
  constexpr size_t kDoneAtOnce = size_t{8} << 20;
  if (!VARATT_IS_EXTENDED(value)) return value;
  const ToastCompressionId method = toast_get_compression_id(value);
  const bool is_large_lz4 =
      method == TOAST_LZ4_COMPRESSION_ID && toast_raw_datum_size(PointerGetDatum(value)) > kDoneAtOnce;
  if (method != TOAST_PGLZ_COMPRESSION_ID && !is_large_lz4) return detoast_attr(value);
  if (!VARATT_IS_EXTERNAL(value)) return decompress(value);
  varlena* const fetched = detoast_external_attr(value);
  varlena* const result = decompress(fetched);
  pfree(fetched);
  return result;
}

bool is_toasted_and_huge(Datum value) {
  constexpr size_t kHuge = size_t{1} << 20;
  return is_toasted(value) && call_server([&] { return toast_raw_datum_size(value); }) > kHuge;
}

}  // namespace vs::pg
