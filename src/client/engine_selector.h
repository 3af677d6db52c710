#pragma once

#include <functional>
#include <optional>

#include "client/estimates.h"
#include "client/service_engine.h"
#include "core/error.h"

namespace vs {

// Chooses the engine for one run under `auto`. The run starts on the CPU, whose rate of progress is sampled.
// It moves to the GPU if the card would finish first, and returns to the CPU for good if the card fails.
class EngineSelector final : private ProgressMonitor {
 public:
  // Estimates a batch's time on the card. It is not called for short batches.
  using Estimator = std::function<GpuEstimate()>;

  EngineSelector(Connector& service, const Call& call) : service_(service), call_(call) {}

  // Begins a batch of work, to which the reported progress then refers. The batch goes straight to the card
  // if that beats the CPU's `least_time` plus the cost of a trial. `opening_time` is the one-time cost of
  // moving. It is reduced by what the card would have saved on earlier batches, as more are likely to follow.
  void begin_batch(Estimator estimator, Seconds least_time, Seconds opening_time = {});

  [[nodiscard]] int threads() const { return call_.threads; }

  // Each of the processes has a run like this one, and all would move to the card together.
  void share_card_among(int processes) { processes_ = processes; }
  [[nodiscard]] int cores() const { return processes_ * call_.threads; }

  // Runs `step(engine, call)`. If the engine changes, it runs `close()` and then the step again.
  template <class Step, class Close>
  auto run(Engine& cpu, Step step, Close close) {
    if (phase_ == Phase::kCpuTrial) {
      try {
        const Stopwatch stopwatch(batch_time_);
        step_start_ = Clock::now();
        return step(cpu, trial_call_);
      } catch (const GpuIsFaster&) {
        phase_ = Phase::kMovingToGpu;
      }
    }
    if (phase_ == Phase::kMovingToGpu) {
      close();
      phase_ = Phase::kOnGpu;
    }
    if (phase_ == Phase::kOnGpu) {
      try {
        return step(gpu_, call_);
      } catch (const Error&) {
        phase_ = Phase::kBackOnCpu;
      }
      close();
    }
    return step(cpu, call_);
  }

  // Runs work that does not count towards the batch's rate, such as building an index.
  template <class Work>
  void untimed(Work work) {
    const Clock::time_point start = Clock::now();
    is_timing_ = false;
    work();
    is_timing_ = true;
    batch_time_ -= Clock::now() - start;
  }

 private:
  enum class Phase { kCpuTrial, kMovingToGpu, kOnGpu, kBackOnCpu };
  struct GpuIsFaster {};
  struct Progress {
    Seconds time{};
    double share = 0;
  };

  void poll(double share_done) override;
  // A rate needs two polls. Frequent polls shorten the trial, whose work is wasted if the run moves.
  [[nodiscard]] uint64_t work_per_poll() const override { return ProgressMonitor::work_per_poll() / 4; }
  // The batch's time if it moved to the card now, given its whole time on the CPU.
  Seconds time_on(const Device& card, Seconds cpu_time);

  Connector& service_;
  ServiceEngine gpu_{service_, Fallback::kCpu};
  const Call call_;
  const Call trial_call_{call_.memory, *this, call_.report, call_.threads};
  Phase phase_ = Phase::kCpuTrial;
  int processes_ = 1;
  Estimator estimator_;
  std::optional<GpuEstimate> estimate_;
  Seconds opening_time_{};
  Seconds earlier_batches_{};
  Seconds missed_savings_{};
  std::optional<Seconds> gpu_batch_time_;  // by the latest estimate
  Seconds batch_time_{};                   // on the CPU, without the present step
  Progress sample_start_;
  Seconds next_check_{};
  Clock::time_point step_start_;
  bool is_timing_ = true;
};

}  // namespace vs
