// The algorithms that come from CUB, which is slow to compile and so is kept to one file. All spans are on
// the card.
#pragma once

#include <cstdint>
#include <span>

#include "core/join.h"
#include "kernels/stream.cuh"

namespace vs::gpu {

// Replaces each value by the sum of those before it.
void exclusive_sum(const Stream& stream, std::span<uint64_t> values);

// Stably, by the keys' lowest `bits`.
void sort_by_key(const Stream& stream, std::span<uint64_t> keys, std::span<uint32_t> values, int bits);

// By comes_before().
void sort_matches(const Stream& stream, std::span<Match> matches);

// Moves the matches of finite distance to the front, in order, and returns their number.
uint64_t remove_infinite(const Stream& stream, std::span<Match> matches);

}  // namespace vs::gpu
