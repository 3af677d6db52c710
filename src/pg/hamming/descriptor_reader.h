#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "pg/detoasted.h"

namespace vs::pg {

bool is_descriptor_type(Oid type);

// The bits of a bytea, a bit string or a bigint.
class DescriptorReader {
 public:
  // Throws BadValue for one that is too long.
  DescriptorReader(Datum value, Oid type, const char* function);

  // Throws BadValue unless it has as many bits as `others`, which names them with a verb: "a has".
  void expect_bits(uint64_t bits, const char* others) const;

  [[nodiscard]] uint64_t bits() const { return bits_; }

  // The bits that the last one has to spare are zero.
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

 private:
  const char* function_;
  int64 hash_ = 0;
  std::optional<Detoasted> stored_;
  std::span<const std::byte> bytes_;
  uint64_t bits_ = 0;
};

}  // namespace vs::pg
