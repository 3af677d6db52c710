// The ids of a join's rows, or the texts of their groups.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/buffer.h"
#include "core/call.h"
#include "core/parallel.h"
#include "pg/guard.h"

namespace vs::pg {

// Keys of one family compare with each other: integers by value, the others by their bytes. A numeric counts
// as an integer.
enum class KeyFamily { kInteger, kText, kUuid };

// Nothing for a base type that cannot be a key.
std::optional<KeyFamily> key_family(Oid type);

class Keys {
 public:
  // The type must have a family.
  Keys(Oid type, Budget& budget);

  // Throws BadValue for a numeric that is no bigint.
  void add(Datum key);
  void add_from(const Keys& other, size_t i);
  void clear();

  [[nodiscard]] size_t size() const { return numbers_.size(); }
  [[nodiscard]] size_t bytes() const { return numbers_.size() * sizeof(int64_t) + stored_.size(); }

  // Good until the keys next change.
  [[nodiscard]] Datum datum(size_t i) const {
    return is_integer_ ? Int64GetDatum(numbers_[i]) : PointerGetDatum(&stored_[numbers_[i]]);
  }

  void prefetch(size_t i) const { __builtin_prefetch(&numbers_[i]); }

  // Negative, zero or positive, as key i is before, equal to or after key j of the other.
  [[nodiscard]] int compare(size_t i, const Keys& other, size_t j) const {
    if (!is_integer_) return content(i).compare(other.content(j));
    return numbers_[i] < other.numbers_[j] ? -1 : static_cast<int>(numbers_[i] > other.numbers_[j]);
  }

  // The most that copying or comparing key i takes, in the units of InterruptCheck.
  [[nodiscard]] uint64_t cost(size_t i) const { return is_integer_ ? 8 : 32 + content(i).size() / 4; }

  // Sorts stably, and returns the position that each key came from.
  Buffer<uint32_t> sort(const Call& call);

  // Key i becomes the one that was at origins[i].
  void reorder(const Buffer<uint32_t>& origins, const Call& call);

  // For sorted keys: those equal to key j of the other. The search is shortest if they begin at `guess`.
  [[nodiscard]] Range find(const Keys& other, size_t j, size_t guess) const;

 private:
  [[nodiscard]] std::string_view content(size_t i) const;
  void store(std::string_view content);

  Oid type_;
  bool is_integer_;
  Buffer<int64_t> numbers_;  // the integers themselves, or else offsets into stored_
  Buffer<char> stored_;      // values as the server lays them out
};

// The text of a key, in the current memory context.
char* key_text(Oid type, Datum key);

}  // namespace vs::pg
