#include "client/auto_engine.h"

#include <algorithm>
#include <optional>

#include "core/error.h"

namespace vs {
namespace {

// What the card would need for a share of the job.
Seconds gpu_time(const CurveJob& job, double share, const Device& card) {
  constexpr double kRoundTrips = 400e-6;
  constexpr double kBytesASecond = 5e9;  // through the arena and over the bus
  constexpr double kShortPairCells = 512 * 512;
  const auto pairs = static_cast<double>(job.pair_count());
  const double cells = job.cell_count();
  const auto samples = static_cast<double>(job.a.total_samples() + job.b.total_samples());
  // In the card's binary64 operations, as measured. The kernels prune short pairs much as the CPU does.
  const double cost_of_cell = cells > pairs * kShortPairCells ? 16 : 2;
  // A Fréchet grid cannot be crossed faster than one row or column after another.
  constexpr double kSecondsARow = 300e-9;
  const bool is_frechet = job.options.measure == Measure::kFrechet;
  const double crossing =
      is_frechet ? kSecondsARow * static_cast<double>(job.a.longest() + job.b.longest()) : 0;
  return Seconds(kRoundTrips + crossing + (2 * samples + share * pairs) * sizeof(double) / kBytesASecond +
                 share * cells * cost_of_cell / card.binary64_rate);
}

// Watches the CPU at work, and stops it by throwing Lost.
class Race final : public Watch {
 public:
  struct Lost {};

  Race(const CurveJob& job, ServiceEngine& gpu, Watch& outer) : job_(job), gpu_(gpu), outer_(outer) {}

  void start(uint64_t pairs) {
    share_of_job_ = static_cast<double>(pairs) / static_cast<double>(job_.pair_count());
    start_ = Clock::now();
    next_look_ = kFirstLook;
  }

  void call_off() { start_.reset(); }

  void poll(double share_done) override {
    outer_.poll(share_done);
    if (!start_) return;
    const Seconds elapsed = Clock::now() - *start_;
    if (elapsed < next_look_) return;
    next_look_ = 1.25 * elapsed;

    const Seconds left = elapsed * (1 - share_done) / std::max(share_done, kLeastShare);
    const std::optional<Device> card = gpu_.ready_device();
    if (!card) {
      if (elapsed > kWorthAStart && left > kWorthAStart) gpu_.start_soon();
      return;
    }
    // The first moments say little: threads are starting, and pairs differ.
    const Seconds rival = gpu_time(job_, share_of_job_, *card);
    if (elapsed > rival / 32 && left > rival) throw Lost{};
  }

 private:
  static constexpr Seconds kFirstLook{1e-3};
  static constexpr Seconds kWorthAStart{20e-3};
  static constexpr double kLeastShare = 1e-3;

  const CurveJob& job_;
  ServiceEngine& gpu_;
  Watch& outer_;
  double share_of_job_ = 1;
  std::optional<Clock::time_point> start_;
  Seconds next_look_{};
};

class AutoCurveRun final : public CurveRun {
 public:
  AutoCurveRun(const CurveJob& job, const Call& call, Engine& cpu, ServiceEngine& gpu)
      : job_(job), call_(call), cpu_(cpu), gpu_(gpu), race_(job_, gpu, call.watch) {}

  void measure(uint64_t first_pair, std::span<double> distances) override {
    if (phase_ == Phase::kRacing) {
      try {
        if (!run_) run_ = open_on_cpu();
        race_.start(distances.size());
        return run_->measure(first_pair, distances);
      } catch (const Race::Lost&) {
        race_.call_off();
        enter(Phase::kOnGpu);
      }
    }
    if (phase_ == Phase::kOnGpu) {
      try {
        if (!run_) run_ = gpu_.open(job_, call_);
        return run_->measure(first_pair, distances);
      } catch (const Error&) {
        enter(Phase::kBackOnCpu);
      }
    }
    if (!run_) run_ = open_on_cpu();
    run_->measure(first_pair, distances);
  }

 private:
  enum class Phase { kRacing, kOnGpu, kBackOnCpu };

  std::unique_ptr<CurveRun> open_on_cpu() {
    return cpu_.open(job_, {call_.memory, race_, call_.report, call_.threads});
  }

  void enter(Phase phase) {
    run_.reset();
    phase_ = phase;
  }

  const CurveJob job_;
  const Call call_;
  Engine& cpu_;
  ServiceEngine& gpu_;
  Race race_;
  Phase phase_ = Phase::kRacing;
  std::unique_ptr<CurveRun> run_;
};

}  // namespace

std::unique_ptr<CurveRun> AutoEngine::open(const CurveJob& job, const Call& call) {
  return std::make_unique<AutoCurveRun>(job, call, cpu_, gpu_);
}

}  // namespace vs
