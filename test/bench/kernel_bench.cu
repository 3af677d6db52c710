// Times the kernels alone, with their input already on the card.
#include "test/bench/kernel_bench.h"

#include <cstdio>
#include <vector>

#include "core/error.h"
#include "kernels/gpu_engine.h"

namespace vs::bench {
namespace {

bool all_right = true;

std::vector<void (*)()>& families() {
  static std::vector<void (*)()> list;
  return list;
}

}  // namespace

BenchmarkFamily::BenchmarkFamily(void (*add)()) noexcept { families().push_back(add); }

void add_benchmark(const std::string& name, const std::function<void(benchmark::State&)>& run) {
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Iterations(10)
      ->Unit(benchmark::kMillisecond);
}

Seconds time_iterations(benchmark::State& state, const Timing& kernel, const Timing& baseline) {
  kernel();
  if (baseline) baseline();
  Seconds total{};
  Seconds baseline_total{};
  while (state.KeepRunning()) {
    const Seconds elapsed = kernel();
    state.SetIterationTime(elapsed.count());
    total += elapsed;
    if (baseline) baseline_total += baseline();
  }
  const auto runs = static_cast<double>(state.iterations());
  if (baseline) {
    state.counters["baseline_ms"] = 1e3 * baseline_total.count() / runs;
    state.counters["ratio"] = baseline_total / total;
  }
  return total / runs;
}

void expect_right(benchmark::State& state, bool is_right) {
  all_right &= is_right;
  if (!is_right) state.SkipWithError("the results differ from the CPU engine's");
}

}  // namespace vs::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    const auto card = vs::open_gpu(0, 0);
    for (const auto add : vs::bench::families()) add();
    benchmark::RunSpecifiedBenchmarks();
  } catch (const vs::Error& error) {
    std::fprintf(stderr, "%s: %s\n", error.what(), error.detail.c_str());
    return 1;
  }
  return vs::bench::all_right ? 0 : 1;
}
