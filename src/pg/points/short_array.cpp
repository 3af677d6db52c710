#include "pg/points/short_array.h"

#include <cstring>

#include "core/error.h"
#include "pg/detoasted.h"

extern "C" {
#include <utils/array.h>
}

namespace vs::pg {

ShortArray::ShortArray(Datum datum) {
  const char* const hint = "Give a flat array of 1 to 8 numbers, one for each axis.";
  if (is_toasted_and_huge(datum)) throw BadValue(Cause::kLimit, "too many axes", "is a huge array.", hint);
  int rank = 0;
  bool has_nulls = false;
  call_server([&] {
    ArrayType* array = DatumGetArrayTypeP(datum);
    rank = ARR_NDIM(array);
    size_ = rank == 0 ? 0 : ARR_DIMS(array)[0];
    has_nulls = array_contains_nulls(array);
    if (!has_nulls && size_ <= kMaxDimensions)
      std::memcpy(values_.data(), ARR_DATA_PTR(array), size_ * sizeof(double));
    if (PointerGetDatum(array) != datum) pfree(array);
  });

  if (rank != 1) {
    throw BadValue(Cause::kArrayShape, "array must have one value for each axis",
                   rank == 0 ? "is an empty array." : concat("is an array of ", rank, " dimensions."), hint);
  }
  if (size_ > kMaxDimensions)
    throw BadValue(Cause::kLimit, "too many axes", concat("has ", size_, " values."), hint);
  if (has_nulls)
    throw BadValue(Cause::kNullValue, "array must not contain NULL", "has a NULL for an axis.", hint);
}

}  // namespace vs::pg
