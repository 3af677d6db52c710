#include "cpu/points/point_index.h"

#include "core/parallel.h"
#include "core/points/point_order.h"

namespace vs {
namespace {

struct TreeHeader {
  PointSpace space;
  uint32_t size;
};

}  // namespace

// Sorting comes first, so that its memory is free again when the tree's is taken.
Index build_point_index(const PointSpace& space, const PointRows& input, const Call& call) {
  const Buffer<uint32_t> rows = order_points(space, input, SubMonitor(call, 0, 0).call);
  Index index;
  index.add(index.keep(std::array{TreeHeader{space, input.size}}));
  PointTree tree(space, input.size);
  tree.for_each_array(input, [&]<class T>(T*& data, size_t count) {
    Buffer<T>& array = index.keep(Buffer<T>(call.memory, count));
    data = array.data();
    index.add(array);
  });
  parallel_each(call, uint64_t{tree.nodes_on(0)} * kLeafPoints, 8 * space.dimensions,
                [&](uint32_t position) { tree.set_point(input, rows.data(), position); });
  set_tree_nodes(tree, SubMonitor(call, 1, 1).call);
  return index;
}

PointTree point_tree_in(Index::Reader index) {
  const TreeHeader& header = index.next<TreeHeader>().front();
  PointTree tree(header.space, header.size);
  tree.for_each_array(
      {}, [&]<class T>(T*& data, size_t /*count*/) { data = const_cast<T*>(data_or_null(index.next<T>())); });
  return tree;
}

void set_tree_nodes(const PointTree& tree, const Call& call) {
  for (int level = 0; level <= tree.top; ++level) {
    parallel_each(call, tree.padded_nodes_on(level), 2 * kLeafPoints * tree.space.dimensions,
                  [&](uint32_t index) { tree.set_node(level, index); });
  }
}

}  // namespace vs
