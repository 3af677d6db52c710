// What the files of kernel benchmarks share. Each adds its own by defining one BenchmarkFamily.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "core/call.h"

namespace vs::bench {

// `add` is called once a card has been opened.
struct BenchmarkFamily {
  explicit BenchmarkFamily(void (*add)()) noexcept;
};

// Registers a benchmark of ten iterations that gives its own times.
void add_benchmark(const std::string& name, const std::function<void(benchmark::State&)>& run);

using Timing = std::function<Seconds()>;

// Runs the iterations after one to warm up, and returns their mean time. A baseline takes turns with them,
// and is reported beside them.
Seconds time_iterations(benchmark::State& state, const Timing& kernel, const Timing& baseline = {});

// Fails the benchmark, and the program, unless the answers were right.
void expect_right(benchmark::State& state, bool is_right);

}  // namespace vs::bench
