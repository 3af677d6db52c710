#include "pg/distance_array.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/buffer.h"
#include "core/error.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/memutils.h>
}

namespace vs::pg {

bool DistanceArray::matrix_fits(uint64_t count, uint64_t not_null) {
  const uint64_t header = not_null < count ? ARR_OVERHEAD_WITHNULLS(2, count) : ARR_OVERHEAD_NONULLS(2);
  return header + not_null * sizeof(double) <= MaxAllocSize;
}

void DistanceArray::refuse(uint64_t count) {
  throw Error(Cause::kLimit, "result is too large for an array",
              concat("Its ", count, " distances do not fit in PostgreSQL's 1 GB."),
              "Split the first array, and make several calls.");
}

DistanceArray::DistanceArray(std::initializer_list<uint64_t> shape) {
  uint64_t count = 1;
  for (const uint64_t extent : shape) count *= extent;
  if (count == 0) {
    array_ = call_server([] { return construct_empty_array(FLOAT8OID); });
    return;
  }

  const auto dimensions = static_cast<int>(shape.size());
  const uint64_t bytes = ARR_OVERHEAD_NONULLS(dimensions) + count * sizeof(double);
  if (bytes > MaxAllocSize) refuse(count);
  const uint64_t with_bitmap = ARR_OVERHEAD_WITHNULLS(dimensions, count) + count * sizeof(double);
  array_ =
      static_cast<ArrayType*>(call_server([&] { return palloc(std::min<Size>(with_bitmap, MaxAllocSize)); }));
  prefer_huge_pages(array_, bytes);

  SET_VARSIZE(array_, bytes);
  array_->ndim = dimensions;
  array_->dataoffset = 0;
  array_->elemtype = FLOAT8OID;
  std::transform(shape.begin(), shape.end(), ARR_DIMS(array_),
                 [](uint64_t n) { return static_cast<int>(n); });
  std::fill_n(ARR_LBOUND(array_), dimensions, 1);
  values_ = {reinterpret_cast<double*>(ARR_DATA_PTR(array_)), count};
}

// The bitmap goes in front of the values, so they are first packed together and then moved up.
void DistanceArray::turn_nan_into_null(InterruptCheck& interrupts) {
  const uint64_t count = values_.size();
  const uint64_t header = ARR_OVERHEAD_WITHNULLS(ARR_NDIM(array_), count);
  const uint64_t bitmap_bytes = header - ARR_OVERHEAD_NONULLS(ARR_NDIM(array_));
  auto* bitmap = static_cast<uint8_t*>(call_server([&] { return palloc0(bitmap_bytes); }));
  uint64_t kept = 0;
  for (uint64_t i = 0; i < count; ++i) {
    interrupts.spend(2);
    if (std::isnan(values_[i])) continue;
    bitmap[i / 8] |= 1U << i % 8;
    values_[kept++] = values_[i];
  }
  if (header + kept * sizeof(double) > MaxAllocSize) refuse(count);

  double* const moved = values_.data() + bitmap_bytes / sizeof(double);
  for (uint64_t i = kept; i-- > 0;) {
    interrupts.spend(1);
    moved[i] = values_[i];
  }
  std::memcpy(values_.data(), bitmap, bitmap_bytes);
  pfree(bitmap);
  array_->dataoffset = static_cast<int32>(header);
  SET_VARSIZE(array_, header + kept * sizeof(double));
  values_ = {};
}

}  // namespace vs::pg
