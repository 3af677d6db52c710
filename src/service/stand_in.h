#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "core/protocol/messages.h"
#include "cpu/cpu_engine.h"
#include "kernels/gpu_engine.h"

namespace vs {

// The CPU engine in the place of a card, so that a machine without one can run the service's whole path. As
// on a card, a run's input and its working memory count against vibespatial.gpu_memory.
class StandIn : public GpuEngine {
 public:
  // Without a limit it has all the memory that it asks for.
  explicit StandIn(uint64_t memory_limit = 0)
      : memory_(memory_limit > 0 ? memory_limit : std::numeric_limits<int64_t>::max(),
                "vibespatial.gpu_memory") {}

  std::unique_ptr<CurveRun> open(const CurveJob& job, const Call& call) override;
  std::unique_ptr<CountRun> open(const CountJob& job, const Call& call) override;
  std::unique_ptr<ClueRun> open(const ClueJob& job, const Call& call) override;
  std::unique_ptr<JoinRun> open(const JoinJob& job, const Call& call) override;
  void pin(std::span<std::byte> /*memory*/) noexcept override {}
  void unpin(std::span<std::byte> /*memory*/) noexcept override {}
  bool is_healthy() noexcept override { return true; }

  static Greeting greeting(const ServiceSettings& settings);

 private:
  CpuEngine cpu_;
  Budget memory_;
};

}  // namespace vs
