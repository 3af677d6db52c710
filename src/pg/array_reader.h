#pragma once

#include <cstdint>
#include <optional>

#include "pg/function.h"

namespace vs::pg {

// The elements of a one-dimensional array argument, by position, whatever its lower bound.
class ArrayReader {
 public:
  ArrayReader(const Arguments& args, int i, const char* name);
  ArrayReader(const ArrayReader&) = delete;
  ArrayReader& operator=(const ArrayReader&) = delete;
  ~ArrayReader();

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] Oid element_type() const { return ARR_ELEMTYPE(array_); }
  [[nodiscard]] uint64_t size() const { return ARR_NDIM(array_) == 0 ? 0 : ARR_DIMS(array_)[0]; }
  [[nodiscard]] size_t bytes() const { return ARR_SIZE(array_); }

  // The number of elements read so far.
  [[nodiscard]] uint64_t position() const { return position_; }
  [[nodiscard]] bool is_at_end() const { return position_ == size(); }

  // Nothing for NULL.
  std::optional<Datum> next();
  void rewind();

 private:
  const char* name_;
  ArrayType* array_;
  bool is_copy_;
  ArrayIterator iterator_ = nullptr;
  uint64_t position_ = 0;
};

[[noreturn]] void refuse_unequal_lengths(const char* function, const ArrayReader& first,
                                         const ArrayReader& second, const char* hint);

}  // namespace vs::pg
