#pragma once

#include <cstdint>
#include <span>

namespace vs {

constexpr uint32_t kMaxDescriptorBits = 65'536;

// Bit strings of one length. Each is filled up with zeros to whole words, and has at least one.
struct Descriptors {
  std::span<const uint64_t> words;
  uint32_t words_each = 1;

  [[nodiscard]] uint64_t size() const { return words.size() / words_each; }
  [[nodiscard]] const uint64_t* at(uint64_t i) const { return words.data() + i * words_each; }
  [[nodiscard]] Descriptors slice(uint64_t first, uint64_t count) const {
    return {words.subspan(first * words_each, count * words_each), words_each};
  }
};

// The measure of descriptors, which has no options.
struct Hamming {};

}  // namespace vs
