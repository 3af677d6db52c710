#pragma once

#include "core/engine.h"

namespace vs {

// Keeps no state between runs, so threads may share one.
class CpuEngine final : public Engine {
 public:
  std::unique_ptr<CurveRun> open(const CurveJob& job, const Call& call) override;
  std::unique_ptr<CountRun> open(const CountJob& job, const Call& call) override;
  std::unique_ptr<ClueRun> open(const ClueJob& job, const Call& call) override;
  std::unique_ptr<JoinRun> open(const JoinJob& job, const Call& call) override;
};

// The instruction set that run-time dispatch chose, such as "AVX2".
const char* simd_target();

}  // namespace vs
