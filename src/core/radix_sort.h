#pragma once

#include <cstdint>

#include "core/buffer.h"
#include "core/call.h"

namespace vs {

// Sorts the keys, stably and on the call's threads, and returns the position that each came from. The time
// goes with the number of bits in which the keys differ.
Buffer<uint32_t> sort_keys(Buffer<uint64_t>& keys, const Call& call);

// The same positions, for keys with far more bits than it takes to tell them apart, such as those of doubles.
// It leaves the keys in no useful order.
Buffer<uint32_t> sort_wide_keys(Buffer<uint64_t>& keys, const Call& call);

}  // namespace vs
