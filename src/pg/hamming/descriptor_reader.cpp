#include "pg/hamming/descriptor_reader.h"

#include <cstring>

#include "core/error.h"
#include "core/hamming/descriptors.h"

extern "C" {
#include <catalog/pg_type.h>
}

namespace vs::pg {

bool is_descriptor_type(Oid type) {
  return type == BYTEAOID || type == BITOID || type == VARBITOID || type == INT8OID;
}

DescriptorReader::DescriptorReader(Datum value, Oid type, const char* function) : function_(function) {
  const auto too_long = [&](const std::string& length) {
    return BadValue(Cause::kLimit, concat("descriptor is too long in ", function),
                    concat("has ", length, " bits, and the limit is ", kMaxDescriptorBits, "."),
                    "Give one descriptor a value, not all those of an image.");
  };
  if (type != INT8OID && is_toasted_and_huge(value)) throw too_long("millions of");
  if (type == INT8OID) hash_ = DatumGetInt64(value);
  bytes_ = type == INT8OID ? std::as_bytes(std::span(&hash_, 1)) : stored_.emplace(value).bytes();
  bits_ = 8 * bytes_.size();
  if (type == BITOID || type == VARBITOID) {
    int32 length = 0;
    std::memcpy(&length, bytes_.data(), sizeof length);
    bits_ = length;
    bytes_ = bytes_.subspan(sizeof length);
  }
  if (bits_ > kMaxDescriptorBits) throw too_long(std::to_string(bits_));
}

void DescriptorReader::expect_bits(uint64_t bits, const char* others) const {
  if (bits_ == bits) return;
  throw BadValue(Cause::kInvalidParameter, concat("descriptors of unequal length in ", function_),
                 concat("has ", bits_, " bits; ", others, " ", bits, "."),
                 "Compare only descriptors of one kind and length.");
}

}  // namespace vs::pg
