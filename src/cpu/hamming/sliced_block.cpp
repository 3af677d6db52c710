// A row's score is its number of zeros, plus twice its ones in the planes that count. Of n bits, with `ones`
// set in the probe, the distance is n + ones - score if the probe's ones count, and score + ones - n if its
// zeros do.
#include "cpu/hamming/sliced_block.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>
#include <span>

#include "core/shapes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/hamming/sliced_block.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vs::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kPlaneWords = SlicedBlock::kPlaneWords;
constexpr hn::CappedTag<uint64_t, kPlaneWords> kWords;
using Words = hn::Vec<decltype(kWords)>;
constexpr size_t kWordsInVector = hn::MaxLanes(kWords);

// Transposes eight squares of 64 by 64 bits, whose lines are interleaved, by swapping ever smaller quarters.
template <int kSide = 32>
HWY_INLINE void transpose(uint64_t* lines) {
  const Words low_halves = hn::Set(kWords, ~uint64_t{0} / ((uint64_t{1} << kSide) + 1));
  constexpr size_t kApart = kSide * kPlaneWords;
  for (uint64_t* square = lines; square < lines + 64 * kPlaneWords; square += 2 * kApart) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kApart; i += kWordsInVector) {
      const Words upper = hn::Load(kWords, square + i);
      const Words lower = hn::Load(kWords, square + i + kApart);
      const Words change = hn::And(hn::Xor(hn::ShiftRight<kSide>(upper), lower), low_halves);
      hn::Store(hn::Xor(upper, hn::ShiftLeft<kSide>(change)), kWords, square + i);
      hn::Store(hn::Xor(lower, change), kWords, square + i + kApart);
    }
  }
  if constexpr (kSide > 1) transpose<kSide / 2>(lines);
}

void slice_tiles(const uint64_t* tiles, uint32_t words, uint64_t* planes) {
  uint64_t* const zeros = planes + SlicedBlock::kRows * words;
  std::fill_n(zeros, SlicedBlock::kRows, 0);
  for (size_t word = 0; word < words; ++word, planes += SlicedBlock::kRows) {
    for (size_t row = 0; row < SlicedBlock::kRows; row += kWordsInVector) {
      const Words bits =
          hn::Load(kWords, tiles + (row / kTileRows * words + word) * kTileRows + row % kTileRows);
      hn::Store(bits, kWords, planes + row);
      hn::Store(hn::Add(hn::Load(kWords, zeros + row), hn::PopulationCount(hn::Not(bits))), kWords,
                zeros + row);
    }
    transpose(planes);
  }
  transpose(zeros);
}

// A bit for each of some rows. One vector alone would mostly wait for its own carries. Where it holds a whole
// plane the two are the same, and the compiler drops one. GCC would keep an array of them in memory.
struct Bits {
  Words left;
  Words right;
};

HWY_INLINE Bits load(const uint64_t* words) {
  return {hn::Load(kWords, words), hn::Load(kWords, words + kWordsInVector % kPlaneWords)};
}
HWY_INLINE Bits all(bool bit) {
  const Words words = hn::Set(kWords, -static_cast<uint64_t>(bit));
  return {words, words};
}
HWY_INLINE Bits operator^(Bits a, Bits b) { return {hn::Xor(a.left, b.left), hn::Xor(a.right, b.right)}; }
HWY_INLINE Bits operator|(Bits a, Bits b) { return {hn::Or(a.left, b.left), hn::Or(a.right, b.right)}; }
HWY_INLINE Bits without(Bits a, Bits b) { return {hn::AndNot(b.left, a.left), hn::AndNot(b.right, a.right)}; }

// Two bits of one weight. In this form, two full adders take eight operations instead of ten (Demenkov,
// Kojevnikov, Kulikov and Yaroslavtsev, "New upper bounds on the Boolean circuit complexity of symmetric
// functions", 2010).
struct TwoBits {
  Bits first;
  Bits differ;
};

// Adds 2 << kDigits planes to the lowest digits of a binary number for each row. Returns the carries.
template <int kDigits>
HWY_INLINE TwoBits add_planes(const uint64_t* planes, const uint16_t* offsets, Bits* digits) {
  if constexpr (kDigits == 0) {
    const Bits first = load(planes + offsets[0]);
    return {first, first ^ load(planes + offsets[1])};
  } else {
    // Each of the two carries is found as its difference from the digit between the two additions.
    Bits& digit = digits[kDigits - 1];
    const TwoBits a = add_planes<kDigits - 1>(planes, offsets, digits);
    const Bits of_a = (a.first ^ digit) | a.differ;
    const Bits between = digit ^ a.differ;
    const TwoBits b = add_planes<kDigits - 1>(planes, offsets + (1 << kDigits), digits);
    const Bits of_b = without(b.first ^ between, b.differ);
    digit = between ^ b.differ;
    return {of_a ^ between, of_a ^ of_b};
  }
}

// Gives a bit for each row whose score is below `bar`. `planes` points at those rows in the first plane.
HWY_INLINE Bits scores_below(const uint64_t* planes, uint32_t words, const uint16_t* offsets, uint64_t bar) {
  constexpr int kMostDigits = std::bit_width(SlicedBlock::score_ceiling(SlicedBlock::kMostWords));
  constexpr int kTop = std::countr_zero(SlicedBlock::kCountedInAWord);  // only one carry a word gets past it
  const int used = std::bit_width(SlicedBlock::score_ceiling(words));

  // The loops over the digits unroll, so that the busiest stay in registers.
  std::array<Bits, kMostDigits> digits;
#pragma GCC unroll 16
  for (int i = 0; i < kMostDigits; ++i)
    digits[i] = load(planes + SlicedBlock::kRows * words + i * kPlaneWords);
  for (uint32_t word = 0; word < words; ++word, offsets += SlicedBlock::kCountedInAWord) {
    const TwoBits sum = add_planes<kTop - 1>(planes, offsets, &digits[1]);
    digits[kTop] = digits[kTop] ^ sum.differ;
    Bits carry = without(sum.first, sum.differ) | without(sum.differ, digits[kTop]);
#pragma GCC unroll 16
    for (int i = kTop + 1; i < kMostDigits; ++i) {
      if (i >= used) break;
      digits[i] = digits[i] ^ carry;
      carry = without(carry, digits[i]);
    }
  }

  Bits is_below = all(false);
#pragma GCC unroll 16
  for (int i = 0; i < kMostDigits; ++i) {
    if (i > kTop && i >= used) break;
    const Bits of_bar = all((bar >> i & 1) != 0);
    is_below = without(of_bar, digits[i]) | without(is_below, digits[i] ^ of_bar);
  }
  return is_below;
}

// Bit i tells whether a row from 8 * i to 8 * i + 7 is near enough.
HWY_INLINE uint64_t near_rows(const uint64_t* planes, uint32_t words, const uint16_t* offsets,
                              SlicedBlock::Probe probe) {
  const bool wants_below = probe.counts_zeros(words);
  const int64_t slack = probe.limit - probe.ones;
  const uint64_t bar = std::clamp<int64_t>(int64_t{64} * words + (wants_below ? slack : 1 - slack), 0,
                                           SlicedBlock::score_ceiling(words));
  Words found = hn::Zero(kWords);
  for (size_t i = 0; i < kPlaneWords; i += 2 * kWordsInVector) {
    const Bits wanted = scores_below(planes + i, words, offsets, bar) ^ all(!wants_below);
    found = hn::Or(found, hn::Or(wanted.left, wanted.right));
  }
  std::array<uint64_t, kWordsInVector> lanes;
  hn::StoreU(found, kWords, lanes.data());
  return std::reduce(lanes.begin(), lanes.end(), uint64_t{0}, std::bit_or());
}

HWY_INLINE SlicedBlock::Near first_near(const uint64_t* planes, uint32_t words, const uint16_t* offsets,
                                        std::span<const SlicedBlock::Probe> probes, size_t probe) {
  constexpr uint64_t kBitsForTile = kTileRows / kPlaneWords;
  for (; probe < probes.size(); ++probe) {
    if (probes[probe].limit == 0) continue;
    const uint64_t near =
        near_rows(planes, words, offsets + probe * SlicedBlock::kCountedInAWord * words, probes[probe]);
    if (near != 0)
      return {probe, {std::countr_zero(near) / kBitsForTile, (std::bit_width(near) - 1) / kBitsForTile + 1}};
  }
  return {probe, {}};
}

// With a known length, the unused digits drop out.
SlicedBlock::Near find_near(const uint64_t* planes, uint32_t words, const uint16_t* offsets,
                            std::span<const SlicedBlock::Probe> probes, size_t probe) {
  switch (words) {
    case 1:
      return first_near(planes, 1, offsets, probes, probe);
    case 2:
      return first_near(planes, 2, offsets, probes, probe);
    case 4:
      return first_near(planes, 4, offsets, probes, probe);
    default:
      return first_near(planes, words, offsets, probes, probe);
  }
}

}  // namespace
}  // namespace vs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vs {

HWY_EXPORT(slice_tiles);
HWY_EXPORT(find_near);

SlicedBlock::SlicedBlock(const DescriptorTiles& tiles, size_t probes, Budget& budget)
    : tiles_(tiles),
      probes_(budget, probes),
      offsets_(budget, probes * kCountedInAWord * tiles.words_each),
      storage_(budget, words_for(tiles.words_each)),
      planes_(first_aligned(storage_)) {
  std::fill(probes_.begin(), probes_.end(), Probe{});
}

void SlicedBlock::set_words(size_t probe, const uint64_t* words) {
  const uint32_t count = tiles_.words_each;
  for (uint32_t word = 0; word < count; ++word) probes_[probe].ones += std::popcount(words[word]);
  uint16_t* offset = &offsets_[probe * kCountedInAWord * count];
  // No row has so many zeros that the last plane would hold a one.
  std::fill_n(offset, kCountedInAWord * count, kRows * (count + 1) - kPlaneWords);
  for (uint32_t word = 0; word < count; ++word) {
    for (uint64_t bits = probes_[probe].counts_zeros(count) ? ~words[word] : words[word]; bits != 0;
         bits &= bits - 1) {
      *offset++ = kRows * word + kPlaneWords * std::countr_zero(bits);
    }
  }
}

void SlicedBlock::slice(uint64_t first_tile) {
  first_tile_ = first_tile;
  HWY_DYNAMIC_DISPATCH(slice_tiles)
  (tiles_.words + first_tile * kTileRows * tiles_.words_each, tiles_.words_each, planes_);
}

SlicedBlock::Near SlicedBlock::next_near(size_t probe) const {
  const Near near =
      HWY_DYNAMIC_DISPATCH(find_near)(planes_, tiles_.words_each, offsets_.data(), probes_, probe);
  return {near.probe, {first_tile_ + near.tiles.begin, first_tile_ + near.tiles.end}};
}

}  // namespace vs
#endif
