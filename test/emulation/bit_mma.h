// Emulation of the tensor cores' product of single bits.
#pragma once

#include <array>
#include <cstdint>

namespace vs::emulation {

// mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc on this lane's registers, with D in the place of
// C.
void mma_m16n8k256_and_popc(const std::array<uint32_t, 4>& a, const std::array<uint32_t, 2>& b,
                            std::array<uint32_t, 4>& c);

}  // namespace vs::emulation
