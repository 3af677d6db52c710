// The fragments are those of the PTX manual for mma.m16n8k256. In lane 4g + t:
//
//   register r of A has row g + 8 (r % 2), and the 32 columns from 32 t + 128 (r / 2);
//   register r of B has column g, and the 32 rows from 32 t + 128 r;
//   register r of C has row g + 8 (r / 2) and column 2 t + r % 2.
#include "test/emulation/bit_mma.h"

#include <bit>

#include "test/emulation/warp_fibers.h"

namespace vs::emulation {
namespace {

using Bits256 = std::array<uint32_t, 8>;

struct Operands {
  std::array<Bits256, 16> rows_of_a;
  std::array<Bits256, 8> columns_of_b;
};

// Two sets, because early lanes give their next operands before late ones have read the last.
thread_local std::array<Operands, 2> operands;
thread_local std::array<unsigned, 32> turns;

}  // namespace

void mma_m16n8k256_and_popc(const std::array<uint32_t, 4>& a, const std::array<uint32_t, 2>& b,
                            std::array<uint32_t, 4>& c) {
  const unsigned lane = threadIdx.x % 32;
  const unsigned g = lane / 4;
  const unsigned t = lane % 4;
  auto& [rows, columns] = operands[turns[lane]++ % 2];
  for (unsigned r = 0; r < a.size(); ++r) rows[g + 8 * (r % 2)][t + 4 * (r / 2)] = a[r];
  for (unsigned r = 0; r < b.size(); ++r) columns[g][t + 4 * r] = b[r];
  exchange(0);
  for (unsigned r = 0; r < c.size(); ++r) {
    const Bits256& row = rows[g + 8 * (r / 2)];
    const Bits256& column = columns[2 * t + r % 2];
    for (unsigned i = 0; i < row.size(); ++i) c[r] += std::popcount(row[i] & column[i]);
  }
}

}  // namespace vs::emulation
