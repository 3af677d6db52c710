#pragma once

#include "core/engine.h"
#include "kernels/slab.cuh"

namespace vs::gpu {

// The curves stay on the card, and the pairs go through in slabs.
class GpuCurveRun final : public CurveRun {
 public:
  GpuCurveRun(const Card& card, const CurveJob& job, const Call& call);

  void measure(uint64_t first_pair, std::span<double> distances) override;

  // Pairs from `first_pair` on, one for each of the results.
  [[nodiscard]] SlabWork slab_work(uint64_t first_pair, std::span<double> device_results) const;

  [[nodiscard]] const Stream& stream() const { return stream_; }

 private:
  [[nodiscard]] uint64_t pairs_in_slab() const;

  const CurveJob job_;
  const uint64_t longest_a_ = job_.a.longest();
  const uint64_t longest_b_ = job_.b.longest();
  Stream stream_;
  UploadedCurves a_;
  UploadedCurves b_;
};

}  // namespace vs::gpu
