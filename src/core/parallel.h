#pragma once

#include <cstdint>
#include <functional>

#include "core/call.h"

namespace vs {

struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  [[nodiscard]] constexpr uint64_t size() const { return end - begin; }
};

// `worker` is below call.threads, and no two threads have the same, so it can index scratch space.
using RangeTask = std::function<void(Range range, int worker, InterruptCheck& interrupts)>;

// Runs `task` over [0, count) in ranges of `grain`. The calling thread starts alone and brings in the
// others at its first poll, so small work never pays for threads. They take no signals, and have ended
// when this returns or throws the first exception of any task or of the monitor.
void parallel_for(const Call& call, uint64_t count, uint64_t grain, const RangeTask& task);

// Calls `step` with each index below `count`. `cost` is that of one, in the units of InterruptCheck.
template <class Step>
void parallel_each(const Call& call, uint64_t count, uint64_t cost, const Step& step) {
  constexpr uint64_t kWorkInRange = 1 << 15;
  parallel_for(call, count, kWorkInRange / cost + 1,
               [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
                 interrupts.spend(cost * range.size());
                 for (uint64_t i = range.begin; i < range.end; ++i) step(i);
               });
}

// memcpy() on several threads, which also shares out the page faults of fresh memory.
void parallel_copy(const Call& call, void* to, const void* from, size_t bytes);

// For cleaning up that nobody need wait for. Without a thread to spare it is done at once.
void run_detached(void (*work)(void*), void* argument) noexcept;

// Stops and joins the threads of a parallel_for() that this thread is inside of. For a process that
// exits from within a poll, without unwinding.
void abandon_parallel_work() noexcept;

}  // namespace vs
