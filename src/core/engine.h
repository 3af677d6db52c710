#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/call.h"
#include "core/curve_job.h"

namespace vs {

// A job that an engine has made ready. After an exception it is only good for destroying.
class CurveRun {
 public:
  virtual ~CurveRun() = default;

  // The distances of the pairs from `first_pair` on; NaN where a curve has no parts.
  virtual void measure(uint64_t first_pair, std::span<double> distances) = 0;
};

// The CPU, a card, or a stand-in for either. All give the same bits.
class Engine {
 public:
  virtual ~Engine() = default;

  // The arrays of the job, and what the call refers to, must outlive the run.
  virtual std::unique_ptr<CurveRun> open(const CurveJob& job, const Call& call) = 0;
};

}  // namespace vs
