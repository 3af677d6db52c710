#include "pg/join/keys.h"

#include <algorithm>

#include "core/radix_sort.h"
#include "pg/detoasted.h"
#include "pg/join/conversion.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/lsyscache.h>
#include <utils/uuid.h>
}

namespace vs::pg {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

// The first index of the range at which `is_before` is false.
template <class IsBefore>
size_t partition_point(Range range, IsBefore is_before) {
  while (range.size() > 0) {
    const size_t middle = range.begin + range.size() / 2;
    range = is_before(middle) ? Range{middle + 1, range.end} : Range{range.begin, middle};
  }
  return range.begin;
}

}  // namespace

std::optional<KeyFamily> key_family(Oid type) {
  if (is_integer_type(type) || type == NUMERICOID) return KeyFamily::kInteger;
  if (type == TEXTOID || type == VARCHAROID || type == BPCHAROID) return KeyFamily::kText;
  if (type == UUIDOID) return KeyFamily::kUuid;
  return std::nullopt;
}

Keys::Keys(Oid type, Budget& budget)
    : type_(type), is_integer_(key_family(type) == KeyFamily::kInteger), numbers_(budget), stored_(budget) {}

void Keys::add(Datum key) {
  if (is_integer_)
    return numbers_.push_back(type_ == NUMERICOID ? numeric_id(key) : integer_value(type_, key));
  if (type_ == UUIDOID) return store({bytes_of(key), UUID_LEN});
  store(Detoasted(key).text());
}

void Keys::add_from(const Keys& other, size_t i) {
  if (is_integer_) return numbers_.push_back(other.numbers_[i]);
  add(other.datum(i));
}

void Keys::clear() {
  numbers_.clear();
  stored_.clear();
}

void Keys::store(std::string_view content) {
  const size_t offset = stored_.size();
  const size_t header = type_ == UUIDOID ? 0 : VARHDRSZ;
  stored_.resize(offset + INTALIGN(header + content.size()));
  if (header > 0) SET_VARSIZE(&stored_[offset], header + content.size());
  std::copy(content.begin(), content.end(), stored_.data() + offset + header);
  numbers_.push_back(static_cast<int64_t>(offset));
}

std::string_view Keys::content(size_t i) const {
  const char* const value = &stored_[numbers_[i]];
  if (type_ == UUIDOID) return {value, UUID_LEN};
  const std::string_view text(value + VARHDRSZ, VARSIZE(value) - VARHDRSZ);
  return type_ == BPCHAROID ? text.substr(0, text.find_last_not_of(' ') + 1) : text;
}

Buffer<uint32_t> Keys::sort(const Call& call) {
  if (is_integer_) {
    Buffer<uint64_t> ordered(call.memory, size());
    parallel_each(call, size(), 1, [&](size_t i) { ordered[i] = numbers_[i] ^ kSignBit; });
    Buffer<uint32_t> origins = sort_keys(ordered, call);
    parallel_each(call, size(), 1,
                  [&](size_t i) { numbers_[i] = static_cast<int64_t>(ordered[i] ^ kSignBit); });
    return origins;
  }

  InterruptCheck interrupts(call.monitor);
  Buffer<uint32_t> origins(call.memory, size());
  parallel_each(call, size(), 1, [&](size_t i) { origins[i] = static_cast<uint32_t>(i); });
  std::sort(origins.begin(), origins.end(), [&](uint32_t i, uint32_t j) {
    interrupts.spend(cost(i));
    const int order = compare(i, *this, j);
    return order != 0 ? order < 0 : i < j;
  });
  reorder(origins, call);
  return origins;
}

void Keys::reorder(const Buffer<uint32_t>& origins, const Call& call) {
  Buffer<int64_t> reordered(call.memory, size());
  parallel_each(call, size(), 8, [&](size_t i) { reordered[i] = numbers_[origins[i]]; });
  numbers_ = std::move(reordered);
}

Range Keys::find(const Keys& other, size_t j, size_t guess) const {
  const auto is_less = [&](size_t i) { return compare(i, other, j) < 0; };
  const auto is_equal = [&](size_t i) { return i < size() && compare(i, other, j) == 0; };
  const auto begins_at = [&](size_t i) { return is_equal(i) && (i == 0 || is_less(i - 1)); };
  // Serial numbers say where they are.
  if (is_integer_ && size() > 0 && !begins_at(guess))
    guess = static_cast<uint64_t>(other.numbers_[j]) - numbers_[0];
  const size_t begin = begins_at(guess) ? guess : partition_point({0, size()}, is_less);
  if (!is_equal(begin)) return {begin, begin};
  return {begin, is_equal(begin + 1) ? partition_point({begin, size()}, is_equal) : begin + 1};
}

char* key_text(Oid type, Datum key) {
  return call_server([&] {
    Oid output = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(type, &output, &is_varlena);
    return OidOutputFunctionCall(output, key);
  });
}

}  // namespace vs::pg
