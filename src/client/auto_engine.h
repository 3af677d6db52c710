#pragma once

#include "client/service_engine.h"
#include "core/engine.h"

namespace vs {

// How well a job prunes cannot be told from its size, so every job starts on the CPU. It moves to the GPU
// once its pace there shows that the card would finish first, and back if the card fails.
class AutoEngine final : public Engine {
 public:
  AutoEngine(Engine& cpu, ServiceEngine& gpu) : cpu_(cpu), gpu_(gpu) {}

  std::unique_ptr<CurveRun> open(const CurveJob& job, const Call& call) override;

 private:
  Engine& cpu_;
  ServiceEngine& gpu_;
};

}  // namespace vs
