// Fills in the nodes of a BoxTree, on the host.
#pragma once

#include <algorithm>
#include <optional>

#include "core/call.h"
#include "core/shapes/one_lane_searches.h"

namespace vs {

template <SpaceKind kSpace, class BoxOfChild>
void fill_node(BoxNode<kSpace>& node, uint32_t first_child, uint32_t children_in_level, BoxOfChild box_of) {
  for (uint32_t k = 0; k < kFanOut; ++k) {
    put(node, k, first_child + k < children_in_level ? box_of(first_child + k) : empty_box<double, kSpace>());
  }
}

// The lowest level is filled already.
template <SpaceKind kSpace>
void fill_upper_levels(BoxNode<kSpace>* nodes, uint32_t leaves, InterruptCheck& interrupts) {
  for (int height = 2; nodes_at(height - 1, leaves) > 1; ++height) {
    BoxNode<kSpace>* const level = nodes + first_node_at(height, leaves);
    const BoxNode<kSpace>* const below = level + nodes_at(height, leaves);
    for (uint32_t i = 0; i < nodes_at(height, leaves); ++i) {
      interrupts.spend(256);
      fill_node<kSpace>(level[i], kFanOut * i, nodes_at(height - 1, leaves),
                        [&](uint32_t child) { return joint_box(below[child]); });
    }
  }
}

template <SpaceKind kSpace, class BoxOfLeaf>
void fill_tree(BoxNode<kSpace>* nodes, uint32_t leaves, InterruptCheck& interrupts, BoxOfLeaf box_of) {
  BoxNode<kSpace>* const lowest = nodes + first_node_at(1, leaves);
  for (uint32_t i = 0; i < nodes_at(1, leaves); ++i) {
    interrupts.spend(256);
    fill_node<kSpace>(lowest[i], kFanOut * i, leaves, box_of);
  }
  fill_upper_levels<kSpace>(nodes, leaves, interrupts);
}

// A strip around the convex hulls of some leaves' vertices. It runs between the two vertices that are
// farthest apart on an axis.
template <SpaceKind kSpace, class VerticesOfLeaf>
Strip<double, kSpace> strip_around(Range leaves, VerticesOfLeaf vertices_of, InterruptCheck& interrupts) {
  std::array<Segment<double, kSpace>, kAxesIn<kSpace>> extremes;
  extremes.fill({vertices_of(leaves.begin)[0], vertices_of(leaves.begin)[0]});
  for (uint64_t leaf = leaves.begin; leaf < leaves.end; ++leaf) {
    const Samples<double, kSpace> vertices = vertices_of(leaf);
    for (int i = 0; i < vertices.count; ++i) {
      interrupts.spend(4);
      for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) {
        if (vertices[i][axis] < extremes[axis].from[axis]) extremes[axis].from = vertices[i];
        if (vertices[i][axis] > extremes[axis].to[axis]) extremes[axis].to = vertices[i];
      }
    }
  }
  const auto length = [](const Segment<double, kSpace>& s) { return squared_distance(s.from, s.to); };
  Strip<double, kSpace> strip{one_lane::normal_of(std::ranges::max(extremes, {}, length)), kInfinity<double>,
                              -kInfinity<double>};
  for (uint64_t leaf = leaves.begin; leaf < leaves.end; ++leaf) {
    const Samples<double, kSpace> vertices = vertices_of(leaf);
    Strip<double, kSpace> own{strip.normal, kInfinity<double>, -kInfinity<double>};
    Box<double, kSpace> box = empty_box<double, kSpace>();
    for (int i = 0; i < vertices.count; ++i) {
      interrupts.spend(4);
      own.low = lesser(own.low, dot(own.normal, vertices[i]));
      own.high = greater(own.high, dot(own.normal, vertices[i]));
      box = joint_box(box, {vertices[i], vertices[i]});
    }
    own = one_lane::with_margin(own, box);
    strip = {strip.normal, lesser(strip.low, own.low), greater(strip.high, own.high)};
  }
  return strip;
}

// For the nodes from `least_height` up. What has a leaf before `first_thin_leaf` gets a strip that holds all.
template <SpaceKind kSpace, class VerticesOfLeaf>
void fill_strips(StripNode<kSpace>* strips, uint32_t leaves, int least_height, uint32_t first_thin_leaf,
                 InterruptCheck& interrupts, VerticesOfLeaf vertices_of) {
  for (int height = least_height; height <= tree_height(leaves); ++height) {
    StripNode<kSpace>* const level = strips + first_node_at(height, leaves);
    const int shift = 3 * (height - 1);
    for (uint64_t child = 0; child < uint64_t{kFanOut} * nodes_at(height, leaves); ++child) {
      interrupts.spend(8);
      const Range own{child << shift, std::min<uint64_t>((child + 1) << shift, leaves)};
      const Strip<double, kSpace> strip = own.begin >= first_thin_leaf && own.begin < leaves
                                              ? strip_around<kSpace>(own, vertices_of, interrupts)
                                              : Strip<double, kSpace>{};
      StripNode<kSpace>& node = level[child / kFanOut];
      put(node.normal, child % kFanOut, strip.normal);
      node.low[child % kFanOut] = strip.low;
      node.high[child % kFanOut] = strip.high;
    }
  }
}

}  // namespace vs
