#include "client/engine_selector.h"

#include <algorithm>
#include <utility>

namespace vs {
namespace {

constexpr Seconds kLeastTimeToMove{0.5e-3};
constexpr Seconds kLeastTimeToStartService{20e-3};
constexpr Seconds kShortestSample{0.06e-3};
constexpr double kLeastShare = 1e-3;

}  // namespace

void EngineSelector::begin_batch(Estimator estimator, Seconds least_time, Seconds opening_time) {
  missed_savings_ += std::max(batch_time_ - gpu_batch_time_.value_or(batch_time_), Seconds{});
  earlier_batches_ += std::exchange(batch_time_, {});
  estimator_ = std::move(estimator);
  estimate_.reset();
  gpu_batch_time_.reset();
  opening_time_ = opening_time;
  sample_start_ = {};
  next_check_ = kLeastTimeToMove;

  if (phase_ != Phase::kCpuTrial || least_time < kLeastTimeToMove) return;
  const std::optional<Device> card = service_.ready_device();
  if (card && time_on(*card, least_time) < least_time + trial_time(call_.threads))
    phase_ = Phase::kMovingToGpu;
}

Seconds EngineSelector::time_on(const Device& card, Seconds cpu_time) {
  if (!estimate_) estimate_ = estimator_();
  gpu_batch_time_ = estimate_->time_on(card, cpu_time, cores());
  return *gpu_batch_time_ + std::max(opening_time_ - missed_savings_, Seconds{});
}

void EngineSelector::poll(double share_done) {
  call_.monitor.poll(share_done);
  if (!is_timing_) return;
  const Seconds elapsed = batch_time_ + (Clock::now() - step_start_);
  // The sample begins at the first progress, which leaves out the set-up, and again with each later pass.
  if (share_done > 0 && (sample_start_.share == 0 || share_done < sample_start_.share)) {
    sample_start_ = {elapsed, share_done};
    next_check_ = elapsed + kShortestSample;
  }
  if (elapsed < next_check_) return;
  const Seconds sample = elapsed - sample_start_.time;
  next_check_ = elapsed + sample / 4;

  const double gain = share_done - sample_start_.share;
  const Seconds whole = sample / std::max(gain, kLeastShare);
  const Seconds left = (1 - share_done) * whole;
  if (earlier_batches_ + left < kLeastTimeToMove) return;
  const std::optional<Device> card = service_.ready_device();
  if (!card) {
    if (earlier_batches_ + elapsed > kLeastTimeToStartService &&
        earlier_batches_ + left > kLeastTimeToStartService)
      service_.start_soon();
    return;
  }
  // The trial lasts at least a 32nd of the card's time, or a quarter while the CPU reports no progress.
  const Seconds gpu_time = time_on(*card, whole);
  if (left > gpu_time && sample > gpu_time / (gain > 0 ? 32 : 4)) throw GpuIsFaster{};
}

}  // namespace vs
