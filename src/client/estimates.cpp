#include "client/estimates.h"

#include "core/protocol/wire.h"

namespace vs {
namespace {

constexpr Seconds kRoundTrips{400e-6};
constexpr Seconds kPointSearch{150e-9};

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

// Outlines let long curves cost no more than those of a few hundred samples.
Seconds least_cpu_work(const CurveJob& job, uint64_t results) {
  constexpr Seconds kPair{20e-9};
  constexpr Seconds kSample{1.5e-9};
  constexpr uint64_t kMostSamples = 128;
  const auto samples = [&](const Curves& side) {
    return static_cast<double>(
        std::min(side.total_samples() / std::max<uint64_t>(side.size(), 1), kMostSamples));
  };
  return static_cast<double>(results) * (kPair + kSample * (samples(job.a) + samples(job.b)));
}

// Building the index, and a search that finds nothing.
Seconds least_cpu_work(const CountJob& /*job*/, uint64_t results) {
  return static_cast<double>(results) * kPointSearch;
}

// It also ranks the points and searches for their parents.
Seconds least_cpu_work(const ClueJob& /*job*/, uint64_t results) {
  return static_cast<double>(results) * 2 * kPointSearch;
}

// Only descriptors are compared all against all.
Seconds least_cpu_work(const JoinJob& job, const Probes& probes) {
  constexpr Seconds kWord{0.04e-9};
  const auto* const b = std::get_if<Descriptors>(&job.b);
  if (b == nullptr || job.rules.grouping == Grouping::kWithin) return {};
  return static_cast<double>(size_of(probes.a)) * static_cast<double>(b->words.size()) * kWord;
}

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
