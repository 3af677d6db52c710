#include "client/gpu_estimate.h"

#include "core/protocol/wire.h"

namespace vs {
namespace {

constexpr Seconds kRoundTrips{400e-6};

// Through the arena and over the bus.
Seconds transfer_time(uint64_t bytes) {
  constexpr double kBytesASecond = 4e9;
  return kRoundTrips + Seconds(static_cast<double>(bytes) / kBytesASecond);
}

Seconds sending_time(const Request& request) { return transfer_time(encode<Request>(request).arena_end); }

// For work that both engines prune alike. Searches wait for memory as much as for arithmetic, so even a card
// with slow doubles is worth a good many cores.
Seconds time_at_pace(CpuPace pace, const Device& card) {
  constexpr double kRateOfACore = 0.1e12;
  constexpr double kLeastCores = 16;
  return pace.whole * pace.threads / (kLeastCores + card.binary64_rate / kRateOfACore);
}

}  // namespace

Seconds gpu_time(const CurveJob& job, uint64_t results, CpuPace pace, const Device& card) {
  constexpr double kShortPairCells = 512 * 512;
  constexpr double kCostOfCell = 16;  // in the card's binary64 operations
  const auto pairs = static_cast<double>(job.pair_count());
  const double cells = job.cell_count();
  Seconds computing = time_at_pace(pace, card);
  // The kernels prune long pairs little or not at all.
  if (cells > pairs * kShortPairCells) {
    computing = Seconds(static_cast<double>(results) / pairs * cells * kCostOfCell / card.binary64_rate);
  }
  // A Fréchet grid cannot be crossed faster than one row or column after another.
  if (job.options.measure == Measure::kFrechet) {
    constexpr Seconds kRow{300e-9};
    computing += kRow * static_cast<double>(job.a.longest() + job.b.longest());
  }
  return sending_time(Open{job}) + transfer_time(results * sizeof(double)) + computing;
}

Seconds gpu_time(const CountJob& job, uint64_t results, CpuPace pace, const Device& card) {
  return sending_time(Open{job}) + transfer_time(results * sizeof(int64_t)) + time_at_pace(pace, card);
}

Seconds gpu_time(const ClueJob& job, uint64_t results, CpuPace pace, const Device& card) {
  constexpr Seconds kWaitsBetweenSteps{1e-3};
  return sending_time(Open{job}) + transfer_time(results * sizeof(ClueResult)) + kWaitsBetweenSteps +
         time_at_pace(pace, card);
}

Seconds gpu_opening_time(const JoinJob& job) { return 2 * sending_time(Open{job}); }

Seconds gpu_time(const Probes& probes, CpuPace pace, const Device& card) {
  return sending_time(Probe{probes}) + time_at_pace(pace, card);
}

}  // namespace vs
