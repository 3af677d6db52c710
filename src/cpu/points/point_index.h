#pragma once

#include "core/buffer.h"
#include "core/call.h"
#include "core/points/point_tree.h"

namespace vs {

// A PointTree in the host's memory, built on the call's threads. It does not refer to its input.
class PointIndex {
 public:
  PointIndex(const PointSpace& space, const PointRows& input, const Call& call);

  [[nodiscard]] const PointTree& tree() const { return tree_; }

 private:
  PointIndex(const PointSpace& space, const PointRows& input, const Buffer<uint32_t>& rows, const Call& call);

  PointTree tree_;
  PointTreeArrays<Buffer> arrays_;
};

// Works out the nodes from the points, which is needed again after a change of their weights or places.
void set_tree_nodes(const PointTree& tree, const Call& call);

}  // namespace vs
