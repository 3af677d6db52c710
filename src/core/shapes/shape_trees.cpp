#include "core/shapes/shape_trees.h"

#include <atomic>

#include "core/error.h"
#include "core/parallel.h"
#include "core/points/point_order.h"
#include "core/shapes/box_tree_build.h"

namespace vs {
namespace {

// Returns the number of the tree's root.
uint32_t add_tree(uint64_t& nodes, uint32_t leaves) {
  const uint64_t root = std::exchange(nodes, nodes + first_node_at(0, leaves));
  if (nodes >= kNoNode) {
    throw Error(Cause::kLimit, "too many vertices", "The shapes are more than one index can hold.",
                "Make the smaller side b.");
  }
  return static_cast<uint32_t>(root);
}

// Whether the boxes of neighbouring leaves mostly cover each other, as those of a star's rays or of hatching
// do.
template <SpaceKind kSpace>
bool is_spiky(const BoxTree<kSpace>& tree, InterruptCheck& interrupts) {
  constexpr uint32_t kFewLeaves = 32;
  if (tree.leaves <= kFewLeaves) return false;
  double own_areas = 0;
  double joint_areas = 0;
  for (const BoxNode<kSpace>& node :
       std::span(tree.nodes + first_node_at(1, tree.leaves), tree.leaves / kFanOut)) {
    interrupts.spend(32);
    for (int k = 0; k < kFanOut; ++k) own_areas += face_area(child_box(node, k));
    joint_areas += face_area(joint_box(node));
  }
  return own_areas > 2 * joint_areas;
}

}  // namespace

Buffer<uint32_t> hilbert_order(const Points& points, std::span<const uint32_t> groups, const Call& call) {
  const PointRows rows{.coordinates = points.coordinates.data(),
                       .size = static_cast<uint32_t>(points.size()),
                       .groups = data_or_null(groups),
                       .grouping = groups.empty() ? Grouping::kNone : Grouping::kWithin};
  return order_points(PointSpace({}, points, call), rows, call);
}

template <SpaceKind kSpace>
void ShapeTrees<kSpace>::build(const Geometries& geometries, const Call& call) {
  const SubMonitor preparing(call, 0, 0);
  InterruptCheck own_interrupts(preparing.call.monitor);
  lay_out(geometries, own_interrupts);
  side_ = {geometries, ShapeSet<kSpace>::of(geometries, arrays(), kInPlace)};
  if (nodes_.empty()) return;

  const ShapeSet<kSpace>& shapes = side_.set;
  const uint64_t grain = 1 + geometries.size() * 64 / nodes_.size();
  const auto for_each_geometry = [&](auto step) {
    parallel_for(preparing.call, geometries.size(), grain, [&](Range range, int, InterruptCheck& interrupts) {
      for (uint64_t geometry = range.begin; geometry < range.end; ++geometry) step(geometry, interrupts);
    });
  };
  const auto for_each_chain_tree = [&](auto step) {
    if (chain_trees_.empty()) return;
    for_each_geometry([&](uint64_t geometry, InterruptCheck& interrupts) {
      for (uint64_t i = shapes.geometry_starts[geometry]; i < shapes.geometry_starts[geometry + 1]; ++i) {
        interrupts.spend(4);
        if (chain_trees_[i].node != kNoNode) step(shapes.part(i), chain_trees_[i], interrupts);
      }
    });
  };

  std::atomic<uint64_t> strips = 0;
  for_each_chain_tree([&](const ShapePart<kSpace>& part, TreeStart& start, InterruptCheck& interrupts) {
    fill_tree<kSpace>(&nodes_[start.node], part.chains.leaves, interrupts,
                      [&](uint32_t chain) { return one_lane::box_of(part.chain(chain)); });
    if (!is_spiky(part.chains, interrupts)) return;
    start.strip = static_cast<uint32_t>(strips.fetch_add(first_node_at(0, part.chains.leaves)));
  });
  if (strips > 0) {
    strips_.resize(strips);
    side_.set.strips = strips_.data();
    for_each_chain_tree([&](const ShapePart<kSpace>& part, TreeStart& start, InterruptCheck& interrupts) {
      if (start.strip == kNoNode) return;
      fill_strips<kSpace>(&strips_[start.strip], part.chains.leaves, 1, 0, interrupts,
                          [&](uint64_t chain) { return part.chain(chain); });
    });
  }
  if (part_trees_.empty()) return;
  for_each_geometry([&](uint64_t geometry, InterruptCheck& interrupts) {
    TreeStart& start = part_trees_[geometry];
    if (start.node == kNoNode) return;
    build_part_tree(geometry, interrupts);
    const BoxTree<kSpace> tree = ShapeView<kSpace>(shapes, geometry).part_tree();
    if (is_spiky(tree, interrupts))
      start.strip = static_cast<uint32_t>(strips.fetch_add(first_node_at(0, tree.leaves)));
  });
  if (strips == strips_.size()) return;
  strips_.resize(strips);
  side_.set.strips = strips_.data();
  for_each_geometry([&](uint64_t geometry, InterruptCheck& interrupts) {
    if (part_trees_[geometry].strip == kNoNode) return;
    const ShapeView<kSpace> shape(shapes, geometry);
    fill_strips<kSpace>(&strips_[part_trees_[geometry].strip], shape.part_count(), 1, 0, interrupts,
                        [&](uint64_t leaf) { return shape.part(shape.leaf(leaf).part).vertices; });
  });
}

template <SpaceKind kSpace>
void ShapeTrees<kSpace>::build(const Geometries& geometries, InterruptCheck& interrupts) {
  build(geometries, SingleThreadCall(*memory_, interrupts).call);
}

template <SpaceKind kSpace>
void ShapeTrees<kSpace>::lay_out(const Geometries& geometries, InterruptCheck& interrupts) {
  const auto fill = [&]<class T>(Buffer<T>& buffer, uint64_t size, T value) {
    for (buffer.resize(size), buffer.clear(); buffer.size() < size; interrupts.spend(4))
      buffer.push_back(value);
  };
  strips_.clear();
  chain_trees_.clear();
  part_trees_.clear();
  part_leaves_.clear();
  const std::span<const uint64_t> part_starts = geometries.part_starts;
  uint64_t nodes = 0;
  for (uint64_t geometry = 0; geometry < geometries.size(); ++geometry) {
    interrupts.spend(2);
    if (geometries.sample_count(geometry) <= kFanOut + 1) continue;
    const uint64_t parts = geometries.part_count(geometry);
    if (parts > 1 && geometries.sample_count(geometry) > kFewVertices) {
      if (part_trees_.empty()) fill(part_trees_, geometries.size(), {kNoNode, kNoNode});
      part_leaves_.resize(part_starts.size() - 1);
      part_trees_[geometry].node = add_tree(nodes, parts);
    }
    for (uint64_t i = geometries.geometry_starts[geometry]; i < geometries.geometry_starts[geometry + 1];
         ++i) {
      interrupts.spend(2);
      const uint32_t chains = count_chains(part_starts[i + 1] - part_starts[i]);
      if (chains == 1) continue;
      if (chain_trees_.empty()) fill(chain_trees_, part_starts.size() - 1, {kNoNode, kNoNode});
      chain_trees_[i].node = add_tree(nodes, chains);
    }
  }
  nodes_.resize(nodes);
}

template <SpaceKind kSpace>
void ShapeTrees<kSpace>::build_part_tree(uint64_t geometry, InterruptCheck& interrupts) {
  Budget& memory = *memory_;
  const ShapeView<kSpace> shape(side_.set, geometry);
  InterruptCounter counter{interrupts};
  Buffer<double> centres(memory, size_t{shape.part_count()} * kAxesIn<kSpace>);
  Buffer<uint32_t> shells(memory, shape.part_count());
  for (uint32_t i = 0; i < shape.part_count(); ++i) {
    interrupts.spend(32);
    const Box<double, kSpace> box = one_lane::box_of(shape.part(i), counter);
    for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) {
      centres[size_t{i} * kAxesIn<kSpace> + axis] = box.low[axis] + box.high[axis];
    }
    shells[i] = i > 0 && shape.role(i) == kHole ? shells[i - 1] : i;
  }
  const Buffer<uint32_t> order =
      hilbert_order({centres, kAxesIn<kSpace>}, {}, SingleThreadCall(memory, interrupts).call);
  PartLeaf* const leaves = &part_leaves_[side_.set.geometry_starts[geometry]];
  fill_tree<kSpace>(&nodes_[part_trees_[geometry].node], shape.part_count(), interrupts, [&](uint32_t leaf) {
    leaves[leaf] = {order[leaf], shells[order[leaf]]};
    return one_lane::box_of(shape.part(order[leaf]), counter);
  });
}

template class ShapeTrees<kPlane>;
template class ShapeTrees<kSphere>;

}  // namespace vs
