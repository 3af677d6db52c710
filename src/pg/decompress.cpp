// The server and liblz4 decompress a value in one step, which takes seconds for the largest, and neither can
// resume. This checks for interrupts as it goes, and is quicker than the server on pglz.
#include "pg/decompress.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/buffer.h"

extern "C" {
#include <access/toast_compression.h>
}

namespace vs::pg {
namespace {

constexpr size_t kBetweenChecks = size_t{1} << 20;

constexpr size_t kShortRepeat = 16;
// Behind the output, for what the items under one byte of flags can write before they are checked.
constexpr size_t kSpareBytes = 9 * kShortRepeat;

// Both of the server's formats are a series of literal bytes and repeats of earlier output.
class Decompression {
 public:
  Decompression(std::span<const uint8_t> input, std::span<char> output) : input_(input), output_(output) {}

  // A byte of flags says which of the next eight items are repeats.
  void read_pglz() {
    read_pglz_in_words();
    while (!is_complete()) {
      unsigned flags = next_byte();
      for (int item = 0; item < 8 && !is_complete(); ++item, flags >>= 1) {
        if ((flags & 1) == 0) {
          output_[written_++] = static_cast<char>(next_byte());
          continue;
        }
        read_pglz_repeat();
      }
      CHECK_FOR_INTERRUPTS();
    }
  }

  // A token has the lengths of a run of literals and of the repeat after it. The last has no repeat.
  void read_lz4() {
    while (!is_complete()) {
      const size_t token = next_byte();
      copy_literals(lz4_length(token >> 4));
      if (is_complete()) return;
      const size_t low = next_byte();
      const size_t distance = next_byte() << 8 | low;
      repeat(distance, 4 + lz4_length(token & 0xF));
    }
  }

  void expect_end_of_input() const { expect(read_ == input_.size()); }

 private:
  static void expect(bool is_sound) {
    if (!is_sound) ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("compressed data is corrupt"));
  }

  [[nodiscard]] bool is_complete() const { return written_ == output_.size(); }

  size_t next_byte() {
    expect(read_ < input_.size());
    return input_[read_++];
  }

  void read_pglz_repeat() {
    const size_t first = next_byte();
    const size_t distance = (first & 0xF0) << 4 | next_byte();
    repeat(distance, 3 + (first & 0xF) + ((first & 0xF) == 0xF ? next_byte() : 0));
  }

  // Coordinates compress into short runs of literals and short repeats. Copies of a fixed size take them
  // without a branch on their length, and so this stops short of the input's end.
  void read_pglz_in_words() {
    constexpr size_t kMostForFlags = 1 + 8 * 3 + 8;
    const uint8_t* const input = input_.data();
    char* const output = output_.data();
    size_t read = 0;
    size_t written = 0;
    while (read + kMostForFlags <= input_.size() && written < output_.size()) {
      CHECK_FOR_INTERRUPTS();
      for (unsigned flags = input[read++] | 0x100;; flags >>= 1) {
        const int literals = std::countr_zero(flags);
        std::memcpy(output + written, input + read, 8);
        read += literals;
        written += literals;
        flags >>= literals;
        if (flags == 1) break;
        const size_t length = 3 + (input[read] & 0xF);
        const size_t distance = (input[read] & 0xF0) << 4 | input[read + 1];
        if (length <= kShortRepeat && length <= distance && distance <= written) {
          std::memmove(output + written, output + written - distance, kShortRepeat);
          read += 2;
          written += length;
          continue;
        }
        go_to(read, written);
        read_pglz_repeat();
        read = read_;
        written = written_;
      }
    }
    go_to(read, written);
  }

  void go_to(size_t read, size_t written) {
    expect(written <= output_.size());
    read_ = read;
    written_ = written;
  }

  size_t lz4_length(size_t length) {
    for (size_t more = length == 0xF ? 0xFF : 0; more == 0xFF; length += more) more = next_byte();
    return length;
  }

  void copy_literals(size_t length) {
    expect(length <= input_.size() - read_ && length <= output_.size() - written_);
    for (const size_t end = read_ + length; read_ < end;) read_ += append(&input_[read_], end - read_);
  }

  // A repeat may overlap its source, which then grows with each copy.
  void repeat(size_t distance, size_t length) {
    expect(distance > 0 && distance <= written_ && length <= output_.size() - written_);
    const size_t source = written_ - distance;
    const size_t end = written_ + length;
    for (size_t available = distance; written_ < end;) {
      append(&output_[source], std::min(available, end - written_));
      if (written_ - source <= kBetweenChecks) available = written_ - source;
    }
  }

  // Returns how many of the bytes it took.
  size_t append(const void* bytes, size_t count) {
    CHECK_FOR_INTERRUPTS();
    count = std::min(count, kBetweenChecks);
    std::memcpy(&output_[written_], bytes, count);
    written_ += count;
    return count;
  }

  const std::span<const uint8_t> input_;
  const std::span<char> output_;
  size_t read_ = 0;
  size_t written_ = 0;
};

}  // namespace

varlena* decompress(varlena* value) {
  const size_t size = VARDATA_COMPRESSED_GET_EXTSIZE(value);
  auto* const result = static_cast<varlena*>(palloc_extended(VARHDRSZ + size + kSpareBytes, MCXT_ALLOC_HUGE));
  prefer_huge_pages(result, size);
  SET_VARSIZE(result, VARHDRSZ + size);
  Decompression decompression(
      std::span(reinterpret_cast<const uint8_t*>(value), VARSIZE(value)).subspan(VARHDRSZ_COMPRESSED),
      {VARDATA(result), size});
  if (VARDATA_COMPRESSED_GET_COMPRESS_METHOD(value) == TOAST_PGLZ_COMPRESSION_ID) {
    decompression.read_pglz();
  } else {
    decompression.read_lz4();
  }
  decompression.expect_end_of_input();
  return result;
}

}  // namespace vs::pg
