#include "pg/array_reader.h"

#include <utility>

#include "core/error.h"
#include "pg/detoasted.h"

namespace vs::pg {

ArrayReader::ArrayReader(const Arguments& args, int i, const char* name)
    : name_(name),
      array_(call_server([&] { return reinterpret_cast<ArrayType*>(detoast(varlena_of(args.datum(i)))); })),
      is_copy_(PointerGetDatum(array_) != args.datum(i)) {
  if (ARR_NDIM(array_) > 1) {
    throw Error(Cause::kArrayShape, concat("array must be one-dimensional in ", args.function()),
                concat("Array ", name, " has ", ARR_NDIM(array_), " dimensions."),
                "Flatten it with ARRAY(SELECT unnest(...)).");
  }
  rewind();
}

ArrayReader::~ArrayReader() {
  if (iterator_ != nullptr) array_free_iterator(iterator_);
  if (is_copy_) pfree(array_);
}

std::optional<Datum> ArrayReader::next() {
  Datum value = 0;
  bool is_null = true;
  array_iterate(iterator_, &value, &is_null);
  ++position_;
  return is_null ? std::nullopt : std::optional(value);
}

void ArrayReader::rewind() {
  if (iterator_ != nullptr) array_free_iterator(std::exchange(iterator_, nullptr));
  iterator_ = call_server([&] { return array_create_iterator(array_, 0, nullptr); });
  position_ = 0;
}

void refuse_unequal_lengths(const char* function, const ArrayReader& first, const ArrayReader& second,
                            const char* hint) {
  throw Error(Cause::kArrayShape, concat("arrays of unequal length in ", function),
              concat("Array ", first.name(), " has ", first.size(), " elements, and array ", second.name(),
                     " has ", second.size(), "."),
              hint);
}

}  // namespace vs::pg
