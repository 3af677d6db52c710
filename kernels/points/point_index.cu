#include "kernels/points/point_index.cuh"
#include "kernels/points/point_order.cuh"

namespace vs::gpu {
namespace {

// A thread takes one position.
__global__ void set_points(const __grid_constant__ PointTree tree, PointRows input, const uint32_t* rows) {
  if (thread_index() / kLeafPoints < tree.nodes_on(0)) tree.set_point(input, rows, thread_index());
}

// A thread takes one node.
__global__ void set_nodes(const __grid_constant__ PointTree tree, int level) {
  if (thread_index() < tree.padded_nodes_on(level)) tree.set_node(level, thread_index());
}

template <class T>
DeviceArray<T> uploaded(const Stream& stream, const T* values, size_t count) {
  return {stream, std::span(values, values != nullptr ? count : 0)};
}

}  // namespace

DevicePointIndex::DevicePointIndex(const Stream& stream, const PointSpace& space, const PointRows& host)
    : tree_(space, host.size) {
  const auto coordinates = uploaded(stream, host.coordinates, size_t{host.size} * space.dimensions);
  const auto tie_ranks = uploaded(stream, host.tie_ranks, host.size);
  const auto groups = uploaded(stream, host.groups, host.size);
  const auto weights = uploaded(stream, host.weights, host.size);
  const PointRows input{coordinates.data(), host.size,      tie_ranks.data(),
                        groups.data(),      weights.data(), host.grouping};
  const DeviceArray<uint32_t> rows(stream, host.size);
  order_points(stream, space, input, rows.data());

  tree_.for_each_array(input, [&](auto*& data, size_t count) {
    data = reinterpret_cast<std::remove_reference_t<decltype(data)>>(
        arrays_.emplace_back(stream, count * sizeof *data).data());
  });
  stream.launch(set_points, warps_for(uint64_t{tree_.nodes_on(0)} * kLeafPoints), tree_, input, rows.data());
  set_tree_nodes(stream, tree_);
}

void set_tree_nodes(const Stream& stream, const PointTree& tree) {
  for (int level = 0; level <= tree.top; ++level) {
    stream.launch(set_nodes, warps_for(tree.padded_nodes_on(level)), tree, level);
  }
}

}  // namespace vs::gpu
