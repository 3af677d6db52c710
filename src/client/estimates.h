// How long each engine would take, for `auto` to choose by.
#pragma once

#include "core/call.h"
#include "core/clue/clue_job.h"
#include "core/curves/curve_job.h"
#include "core/device.h"
#include "core/join.h"

namespace vs {

// What the CPU has shown of the work in question.
struct CpuPace {
  Seconds whole;  // what all of it will take
  int threads;
};

// What one core needs even if the work prunes as well as can be hoped.
Seconds least_cpu_work(const CurveJob& job, uint64_t results);
Seconds least_cpu_work(const CountJob& job, uint64_t results);
Seconds least_cpu_work(const ClueJob& job, uint64_t results);
Seconds least_cpu_work(const JoinJob& job, const Probes& probes);

// Opening the run and giving `results` of its results.
Seconds gpu_time(const CurveJob& job, uint64_t results, CpuPace pace, const Device& card);
Seconds gpu_time(const CountJob& job, uint64_t results, CpuPace pace, const Device& card);
Seconds gpu_time(const ClueJob& job, uint64_t results, CpuPace pace, const Device& card);

// Opening the run, and one batch on a run that is open.
Seconds gpu_opening_time(const JoinJob& job);
Seconds gpu_time(const Probes& probes, CpuPace pace, const Device& card);

}  // namespace vs
