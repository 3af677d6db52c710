#include "test/emulation/warp_fibers.h"

#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace vs::emulation {
namespace {

constexpr unsigned kLanes = 32;
constexpr size_t kStackBytes = size_t{64} << 10;

// The lanes take turns in order, each up to its next exchange.
struct Warp {
  const std::function<void()>* kernel = nullptr;
  unsigned first_thread = 0;
  ucontext_t launcher{};
  std::array<ucontext_t, kLanes> fibers{};
  std::vector<char> stacks = std::vector<char>(kLanes * kStackBytes);
  // Two sets, because early lanes give their next values before late ones have read the last.
  std::array<LaneValues, 2> values{};
  std::array<uint64_t, kLanes> turns{};
  std::array<bool, kLanes> has_left{};
};

thread_local Warp warp;

// Lane 0 leads, so each of the others must do in its turn what lane 0 did in its own.
void check_in_step(unsigned lane) {
  if (warp.turns[lane] == warp.turns[0] && warp.has_left[lane] == warp.has_left[0]) return;
  std::fputs("emulation: the lanes of a warp went different ways\n", stderr);
  std::abort();
}

void run_lane(unsigned lane) {
  threadIdx.x = warp.first_thread + lane;
  (*warp.kernel)();
  warp.has_left[lane] = true;
  check_in_step(lane);
}

void run_warp() {
  warp.turns = {};
  warp.has_left = {};
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    ucontext_t& fiber = warp.fibers[lane];
    getcontext(&fiber);
    fiber.uc_stack = {&warp.stacks[lane * kStackBytes], 0, kStackBytes};
    fiber.uc_link = lane + 1 < kLanes ? &warp.fibers[lane + 1] : &warp.launcher;
    makecontext(&fiber, reinterpret_cast<void (*)()>(run_lane), 1, lane);
  }
  swapcontext(&warp.launcher, warp.fibers.data());
}

}  // namespace

void run_grid(unsigned blocks, unsigned threads_in_block, const std::function<void()>& kernel) {
  warp.kernel = &kernel;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    for (warp.first_thread = 0; warp.first_thread < threads_in_block; warp.first_thread += kLanes) run_warp();
  }
}

const LaneValues& exchange(uint64_t value) {
  const unsigned lane = threadIdx.x % kLanes;
  LaneValues& values = warp.values[warp.turns[lane]++ % 2];
  values[lane] = value;
  check_in_step(lane);
  swapcontext(&warp.fibers[lane], &warp.fibers[(lane + 1) % kLanes]);
  threadIdx.x = warp.first_thread + lane;
  return values;
}

}  // namespace vs::emulation
