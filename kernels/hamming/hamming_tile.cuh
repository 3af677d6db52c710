// The distances between 64 probes and 8 rows, which a warp finds in one step. They are spread over the lanes
// as the tensor cores spread a product: lane 4g + t gets those of probes g, g + 8, ... to rows 2t and 2t + 1.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/warp.cuh"

namespace vs::gpu {

constexpr int kTileProbes = 64;
constexpr int kStepRows = 8;
constexpr int kLaneProbes = 8;
constexpr int kLaneRows = 2;

template <class T>
using ForLaneProbes = std::array<T, kLaneProbes>;
using StepDistances = ForLaneProbes<std::array<uint32_t, kLaneRows>>;

// The g and the t of lane 4g + t.
VS_DEVICE uint32_t quad() { return lane() / 4; }
VS_DEVICE uint32_t lane_in_quad() { return lane() % 4; }

// A comparer is made from the words of a lane's probes, and then given the words of one step after another.
class PopcComparer {
 public:
  VS_DEVICE PopcComparer(const ForLaneProbes<const uint64_t*>& probes, uint32_t words)
      : probes_(probes), words_(words) {}

  VS_DEVICE StepDistances operator()(const uint64_t* rows) const {
    const uint64_t* const own = rows + size_t{kLaneRows} * lane_in_quad() * words_;
    StepDistances distances{};
    for (uint32_t word = 0; word < words_; ++word) {
      const uint64_t first = __ldg(own + word);
      const uint64_t second = __ldg(own + words_ + word);
#pragma unroll
      for (int i = 0; i < kLaneProbes; ++i) {
        const uint64_t probe = __ldg(probes_[i] + word);
        distances[i][0] += __popcll(probe ^ first);
        distances[i][1] += __popcll(probe ^ second);
      }
    }
    return distances;
  }

 private:
  ForLaneProbes<const uint64_t*> probes_;
  uint32_t words_;
};

// The compute capabilities whose tensor cores multiply single bits.
constexpr bool has_bit_mma(int capability) { return capability >= 80 && capability <= 90; }

// Adds the number of bits that each of 16 probes has in common with each of 8 rows, of 256 bits each. Lane
// 4g + t gives word t of probes g and g + 8 and of row g. That is not the instruction's order of bits, but it
// is the same on both sides.
VS_DEVICE void add_common_bits(uint64_t upper, uint64_t lower, uint64_t row,
                               std::array<uint32_t, kLaneRows>& of_upper,
                               std::array<uint32_t, kLaneRows>& of_lower) {
  const auto low = [](uint64_t word) { return static_cast<uint32_t>(word); };
  const auto high = [](uint64_t word) { return static_cast<uint32_t>(word >> 32); };
  [[maybe_unused]] const std::array<uint32_t, 4> a{low(upper), low(lower), high(upper), high(lower)};
  [[maybe_unused]] const std::array<uint32_t, 2> b{low(row), high(row)};
  std::array<uint32_t, 4> c{of_upper[0], of_upper[1], of_lower[0], of_lower[1]};
#if !defined(__CUDACC__)
  emulation::mma_m16n8k256_and_popc(a, b, c);
#elif __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ <= 900
  asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
  __trap();
#endif
  of_upper = {c[0], c[1]};
  of_lower = {c[2], c[3]};
}

constexpr uint32_t kMmaWords = 4;

// Counts the bits of a AND NOT b and of NOT a AND b. One product and the two sides' own counts would do, but
// the tensor cores have time to spare and the integer units have not. The first words of the probes stay in
// registers; without kIsLong they are all.
template <bool kIsLong>
class MmaComparer {
 public:
  VS_DEVICE MmaComparer(const ForLaneProbes<const uint64_t*>& probes, uint32_t words)
      : probes_(probes), words_(words), first_words_(probe_words(lane_in_quad())) {}

  VS_DEVICE StepDistances operator()(const uint64_t* rows) const {
    const uint64_t* const own = rows + size_t{quad()} * words_;
    StepDistances distances{};
    add(first_words_, word_of(own, lane_in_quad()), distances);
    for (uint32_t first = kMmaWords; kIsLong && first < words_; first += kMmaWords) {
      add(probe_words(first + lane_in_quad()), word_of(own, first + lane_in_quad()), distances);
    }
    return distances;
  }

 private:
  [[nodiscard]] VS_DEVICE uint64_t word_of(const uint64_t* descriptor, uint32_t word) const {
    return word < words_ ? __ldg(descriptor + word) : 0;
  }

  [[nodiscard]] VS_DEVICE ForLaneProbes<uint64_t> probe_words(uint32_t word) const {
    ForLaneProbes<uint64_t> words{};
#pragma unroll
    for (int i = 0; i < kLaneProbes; ++i) words[i] = word_of(probes_[i], word);
    return words;
  }

  static VS_DEVICE void add(const ForLaneProbes<uint64_t>& probes, uint64_t row, StepDistances& distances) {
#pragma unroll
    for (int i = 0; i < kLaneProbes; i += 2) {
      add_common_bits(probes[i], probes[i + 1], ~row, distances[i], distances[i + 1]);
      add_common_bits(~probes[i], ~probes[i + 1], row, distances[i], distances[i + 1]);
    }
  }

  ForLaneProbes<const uint64_t*> probes_;
  uint32_t words_;
  ForLaneProbes<uint64_t> first_words_;
};

}  // namespace vs::gpu
