// A slab is the run of a job's pairs that the kernels work on at once.
#pragma once

#include <cstdint>

#include "core/curves/samples.h"
#include "kernels/curves/device_curves.cuh"

namespace vs::gpu {

// A curve in binary32, moved from its own frame into that of a pair as it is read. Cards with slow doubles
// thus use them once a curve, and a few times a pair.
struct NarrowSamples {
  const NarrowPoint* points;
  int count;
  float scale;
  Point<float> offset;

  VS_DEVICE Point<float> operator[](int i) const {
    const NarrowPoint p = points[i];
    return {fmaf(p.x, scale, offset.x), fmaf(p.y, scale, offset.y)};
  }

  [[nodiscard]] VS_DEVICE NarrowSamples slice(uint64_t first, int length) const {
    return {points + first, length, scale, offset};
  }
};

template <class Real, int kAxes>
using CurveIn = std::conditional_t<std::is_same_v<Real, float>, NarrowSamples, Samples<double, kAxes>>;

// Calls `action` with a number of the type to compute in, and with the number of axes as with_axes() does.
template <class Action>
void with_arithmetic(const CurveOptions& options, Action action) {
  if (options.float32) return action(0.0F, std::integral_constant<int, kPlane>{});
  with_axes(options.radius > 0 ? kSphere : kPlane, [&](auto axes) { action(0.0, axes); });
}

// Which curve of each side.
struct PairIndex {
  uint32_t a;
  uint32_t b;
};

struct Slab {
  DeviceCurves a;
  DeviceCurves b;
  CurveOptions options;
  PairIndex first;
  uint32_t columns;  // of a matrix; 0 for pair by pair
  uint32_t size;
  double* results;                  // squared, and for float32 in the pair's frame, until the last kernel
  const PairIndex* list = nullptr;  // of a join's candidates, in place of `first` and `columns`

  [[nodiscard]] VS_INLINE PairIndex pair(uint32_t i) const {
    if (list != nullptr) return list[i];
    if (columns == 0) return {first.a + i, first.b + i};
    return {first.a + (first.b + i) / columns, (first.b + i) % columns};
  }

  [[nodiscard]] VS_DEVICE Frame frame(PairIndex pair) const {
    return frame_of(joint_box(a.boxes[pair.a], b.boxes[pair.b]));
  }

  template <class Real, int kAxes = kPlane>
  [[nodiscard]] VS_DEVICE CurveIn<Real, kAxes> curve(const DeviceCurves& side, uint32_t index,
                                                     PairIndex pair) const {
    const CurveHeader& header = side.headers[index];
    if constexpr (std::is_same_v<Real, double>) {
      Samples<double, kAxes> all{{}, 0};
      VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) all.axes[axis] = side.coordinates[axis];
      return all.slice(header.first_sample, header.samples);
    } else {
      const Frame own = frame_of(side.boxes[index]);
      const Frame joint = frame(pair);
      return {side.narrow + header.first_sample, header.samples, ldexpf(1, own.exponent - joint.exponent),
              in_frame(own.centre, joint)};
    }
  }
};

// A slab, and what its kernels' launchers need besides.
struct SlabWork {
  const Stream& stream;
  const CurveJob& job;
  uint64_t longest_a;
  uint64_t longest_b;
  Slab slab;
  double share_before;  // of the measure() call
  double share;
  const PairIndex* host_list = nullptr;  // a copy of the slab's list, if it has one and a pair may be long

  void finish(double share_of_slab) const { stream.finish(share_before + share * share_of_slab); }
};

// Each leaves the squared distances of all pairs without an empty curve in slab.results.
void launch_hausdorff(const SlabWork& work);

// The benchmark turns pruning off, to count cells.
enum class Pruning { kOn, kOff };
void launch_frechet(const SlabWork& work, Pruning pruning = Pruning::kOn);

}  // namespace vs::gpu
