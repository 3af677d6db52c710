// All that plain C++ sees of CUDA.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/device.h"
#include "core/engine.h"

namespace vs {

// Side b of a join on a card. Threads may share it, each with runs of its own, which it must outlive.
class JoinIndex {
 public:
  virtual ~JoinIndex() = default;

  [[nodiscard]] virtual std::unique_ptr<JoinRun> open(const Call& call) const = 0;
};

// One card. Threads may share it, each with runs of its own. A run throws Cause::kOutOfMemory if the card's
// budget has no room for it, and Cause::kGpuFailed for a CUDA error.
class GpuEngine : public Engine {
 public:
  // The job's arrays and the call's budget must outlive it.
  virtual std::unique_ptr<JoinIndex> build_index(const JoinJob& job, const Call& call) = 0;

  // Copies from and to pinned host memory are several times faster. Pinning may fail, which costs only speed.
  virtual void pin(std::span<std::byte> memory) noexcept = 0;
  virtual void unpin(std::span<std::byte> memory) noexcept = 0;

  // False after an error from which CUDA recovers only in a new process.
  [[nodiscard]] virtual bool is_healthy() noexcept = 0;
};

// With kUnused, a card that has tensor cores runs the kernels for cards that have none.
enum class TensorCores { kWherePresent, kUnused };

// The result is never empty: without a card, its one entry says why.
std::vector<Device> list_devices();

// Throws Cause::kNoGpu with the reason as its detail. A limit of 0 means half of the card's memory.
std::unique_ptr<GpuEngine> open_gpu(int device, size_t memory_limit,
                                    TensorCores tensor_cores = TensorCores::kWherePresent);

}  // namespace vs
