// How long each engine would take, for `auto` to choose by. The constants are from Xeons beside an H100.
#pragma once

#include <optional>

#include "core/call.h"
#include "core/clue/clue_job.h"
#include "core/curves/curve_job.h"
#include "core/device.h"
#include "core/join.h"

namespace vs {

// What a card needs for some work.
struct GpuEstimate {
  Seconds fixed;
  // The binary64 operations, where they can be counted. Other work is pruned alike on both engines.
  std::optional<double> operations = std::nullopt;
  // Of the CPU engine's time, what the service spends on the host too.
  double share_on_host = 0;

  // `cpu_time` is what `threads` threads of the CPU take for the same work.
  [[nodiscard]] Seconds time_on(const Device& card, Seconds cpu_time, int threads) const;
};

// What is wasted when work that began on the CPU moves to the card.
Seconds trial_time(int threads);

// Opening the run and giving `results` of its results; for the CPU, if the work prunes as well as any does.
Seconds least_cpu_time(const CurveJob& job, uint64_t results, int threads);
Seconds least_cpu_time(const ClueJob& job, uint64_t results, int threads);
GpuEstimate gpu_estimate(const CurveJob& job, uint64_t results);
GpuEstimate gpu_estimate(const ClueJob& job, uint64_t results);

// Opening a join, and one batch on a join that is open.
Seconds cpu_opening_time(const JoinJob& job, int threads);
Seconds gpu_opening_time(const JoinJob& job);
Seconds least_cpu_time(const JoinJob& job, const Search& search, int threads);
GpuEstimate gpu_estimate(const JoinJob& job, const Search& search);

}  // namespace vs
