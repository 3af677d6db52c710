#pragma once

#include "core/protocol/messages.h"
#include "cpu/cpu_engine.h"
#include "kernels/gpu_engine.h"

namespace vs {

// The CPU engine in the place of a card, so that a machine without one can run the service's whole path.
class StandIn : public EngineFor<StandIn, GpuEngine> {
 public:
  template <class Job>
  auto open_job(const Job& job, const Call& call) {
    return cpu_.open(job, call);
  }
  void pin(std::span<std::byte> /*memory*/) noexcept override {}
  void unpin(std::span<std::byte> /*memory*/) noexcept override {}
  bool is_healthy() noexcept override { return true; }

  static Greeting greeting(const ServiceSettings& settings) {
    Device card;
    card.index = settings.device;
    card.name = "CPU engine standing in for a card";
    // That of a data-centre card, so that `auto` sends it the jobs that it would send to one.
    card.binary64_rate = 16e12;
    return {settings, card, {card}};
  }

 private:
  CpuEngine cpu_;
};

}  // namespace vs
