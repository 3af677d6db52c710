#pragma once

#include "core/shapes/shape_trees.h"
#include "kernels/stream.cuh"

namespace vs::gpu {

// Geometries with their trees, on the host and on the card.
template <SpaceKind kSpace>
struct MirroredShapes {
  ShapeSide<kSpace> on_host;
  ShapeSet<kSpace> on_card;
};

// The trees are built on the host.
template <SpaceKind kSpace>
class DeviceShapes {
 public:
  DeviceShapes(const Stream& stream, const Geometries& geometries)
      : trees_(geometries, stream.call()),
        copies_(stream),
        view_{trees_.side(), ShapeSet<kSpace>::of(geometries, trees_.arrays(), copies_)} {}

  [[nodiscard]] const MirroredShapes<kSpace>& view() const { return view_; }

 private:
  ShapeTrees<kSpace> trees_;
  DeviceCopies copies_;
  MirroredShapes<kSpace> view_;
};

// The fewest blocks that a multiprocessor is to hold at once. The searches wait for memory, so more warps are
// worth some spilled registers.
constexpr int kLeastBlocks = 4;

}  // namespace vs::gpu
