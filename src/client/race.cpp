#include "client/race.h"

#include <algorithm>
#include <utility>

namespace vs {
namespace {

constexpr Seconds kFirstLook{1e-3};
constexpr Seconds kWorthAStart{20e-3};
constexpr Seconds kThreadStart{40e-6};
constexpr double kLeastShare = 1e-3;

}  // namespace

void Race::begin_lap(Rival rival, Seconds least_work, Seconds entry_cost) {
  rival_ = std::move(rival);
  entry_cost_ = entry_cost;
  missed_savings_ += std::max(lap_time_ - rival_lap_.value_or(lap_time_), Seconds{});
  rival_lap_.reset();
  earlier_laps_ += std::exchange(lap_time_, {});
  next_look_ = kFirstLook;

  if (phase_ != Phase::kOnTrial || least_work < kFirstLook) return;
  const std::optional<Device> card = gpu_.ready_device();
  const Seconds least = least_work / call_.threads + kThreadStart * (call_.threads - 1);
  if (card && rival_time(least, *card) < least) phase_ = Phase::kOnGpu;
}

Seconds Race::rival_time(Seconds whole, const Device& card) {
  rival_lap_ = rival_({whole, call_.threads}, card);
  return *rival_lap_ + std::max(entry_cost_ - missed_savings_, Seconds{});
}

void Race::poll(double share_done) {
  call_.watch.poll(share_done);
  if (!is_timing_) return;
  const Seconds elapsed = lap_time_ + (Clock::now() - step_start_);
  if (elapsed < next_look_) return;
  next_look_ = 1.25 * elapsed;

  const Seconds whole = elapsed / std::max(share_done, kLeastShare);
  const Seconds left = whole - elapsed;
  const std::optional<Device> card = gpu_.ready_device();
  if (!card) {
    if (earlier_laps_ + elapsed > kWorthAStart && earlier_laps_ + left > kWorthAStart) gpu_.start_soon();
    return;
  }
  const Seconds rival = rival_time(whole, *card);
  // The first moments say little: threads are starting, and items differ.
  if (elapsed > rival / 32 && left > rival) throw Lost{};
}

}  // namespace vs
