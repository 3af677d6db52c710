// The index of points on both engines: a packed Hilbert R-tree (Kamel and Faloutsos, "On packing R-trees",
// 1993). A leaf holds kLeafPoints consecutive points. The children of any other node are a block of kSiblings
// consecutive nodes, so the tree needs no links.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/bits.h"
#include "core/join.h"
#include "core/points/point_space.h"

namespace vs {

constexpr int kLeafBits = 4;
constexpr int kSiblingBits = 3;
constexpr int kLeafPoints = 1 << kLeafBits;
constexpr int kSiblings = 1 << kSiblingBits;
constexpr uint32_t kPointsInCache = 1 << 18;  // of a processor, in a tree

// A point's position is its number in the tree's order.
struct PositionRange {
  uint32_t begin = 0;
  uint32_t end = 0;

  [[nodiscard]] VS_INLINE uint32_t size() const { return end - begin; }
};

constexpr uint32_t kPastAllPositions = 1U << 31;

// The first of the sorted values that is not below `wanted`.
template <class T>
VS_INLINE uint32_t first_not_below(const T* values, uint32_t count, T wanted) {
  PositionRange left{0, count};
  while (left.size() > 0) {
    const uint32_t middle = left.begin + left.size() / 2;
    left = values[middle] < wanted ? PositionRange{middle + 1, left.end} : PositionRange{left.begin, middle};
  }
  return left.begin;
}

// The points to index, row after row, on the host or on a card. Null stands for none.
struct PointRows {
  const double* coordinates;
  uint32_t size;
  const uint32_t* tie_ranks = nullptr;  // a permutation; without it a row's tie rank is its number
  const uint32_t* groups = nullptr;
  const int64_t* weights = nullptr;  // by tie rank
  Grouping grouping = Grouping::kNone;

  [[nodiscard]] VS_INLINE uint32_t tie_rank(uint32_t row) const {
    return tie_ranks != nullptr ? tie_ranks[row] : row;
  }
};

inline PointRows rows_of(const JoinJob& job) {
  const auto& b = std::get<Points>(job.b);
  return {b.coordinates.data(),     static_cast<uint32_t>(b.size()), data_or_null(job.tie_ranks),
          data_or_null(job.groups), data_or_null(job.weights),       job.grouping};
}

// What a point must be to count as a neighbour.
struct Neighborhood {
  double limit;  // of the score
  bool exclude_coincident = false;
  ProbeFilter filter{};
  PositionRange positions{0, kPastAllPositions};  // all, or exactly those that some node can have

  [[nodiscard]] VS_INLINE Neighborhood in(PositionRange slice) const {
    return {limit, exclude_coincident, filter, slice};
  }
};

// As the `enough` of NeighborSearch::weight(), it asks for the whole sum.
constexpr int64_t kAnyWeight = std::numeric_limits<int64_t>::max();

// What a search knows of a node's points, besides their box.
struct NodeSummary {
  static constexpr uint32_t kSeveralGroups = kForeignGroup - 1;

  int64_t weight;
  uint32_t first_tie_rank;
  uint32_t last_tie_rank;
  uint32_t group;

  VS_INLINE void add(const NodeSummary& other) {
    weight += other.weight;
    if (other.first_tie_rank < first_tie_rank) first_tie_rank = other.first_tie_rank;
    if (other.last_tie_rank > last_tie_rank) last_tie_rank = other.last_tie_rank;
    if (other.group != group) group = kSeveralGroups;
  }

  [[nodiscard]] VS_INLINE bool has_none_for(const ProbeFilter& filter) const {
    return (first_tie_rank >= filter.excluded_begin && last_tie_rank < filter.excluded_end) ||
           (filter.grouping == Grouping::kAcross && group == filter.group);
  }

  [[nodiscard]] VS_INLINE bool has_all_for(const ProbeFilter& filter) const {
    return (filter.grouping == Grouping::kNone || (group != kSeveralGroups && filter.admits_group(group))) &&
           (filter.excluded_begin >= filter.excluded_end || last_tie_rank < filter.excluded_begin ||
            first_tie_rank >= filter.excluded_end);
  }
};

// A view of a tree's arrays, on the host or on a card. Levels count from the leaves up to `top`, which is one
// block. Nodes are numbered from the top down.
struct PointTree {
  PointTree(const PointSpace& point_space, uint32_t points) : space(point_space), size(points) {
    while (nodes_on(top) > kSiblings) ++top;
  }

  [[nodiscard]] VS_INLINE uint32_t nodes_on(int level) const {
    const int shift = kLeafBits + kSiblingBits * level;
    return (size + (1U << shift) - 1) >> shift;
  }

  // Vectors read whole blocks, so the last is filled up.
  [[nodiscard]] VS_INLINE uint32_t padded_nodes_on(int level) const {
    return (nodes_on(level) + kSiblings - 1) / kSiblings * kSiblings;
  }

  // Each level above has room for all the nodes that it could have: 8 + 64 + ...
  [[nodiscard]] VS_INLINE uint32_t node(int level, uint32_t index) const {
    return (01111111110U & ((kSiblings << kSiblingBits * (top - level)) - 1)) + index;
  }

  // The number of a level's `index`th block in the whole tree.
  [[nodiscard]] VS_INLINE uint32_t block_number(int level, uint32_t index) const {
    return node(level, 0) / kSiblings + index;
  }

  // A bit for each node of that block which exists.
  [[nodiscard]] VS_INLINE unsigned nodes_in_block(int level, uint32_t index) const {
    const uint32_t rest = nodes_on(level) - index * kSiblings;
    return (1U << (rest < kSiblings ? rest : kSiblings)) - 1;
  }

  [[nodiscard]] VS_INLINE uint32_t points_in_leaf(uint32_t leaf) const {
    const uint32_t rest = size - leaf * kLeafPoints;
    return rest < kLeafPoints ? rest : kLeafPoints;
  }

  // A leaf has its coordinates axis by axis. The dimensions are an argument so that they can be a constant.
  [[nodiscard]] VS_INLINE double* leaf_axis(uint32_t leaf, int axis, int dimensions) const {
    return coordinates + (size_t{leaf} * dimensions + axis) * kLeafPoints;
  }

  // A block has, for each axis, its low sides and then its high sides.
  [[nodiscard]] VS_INLINE double* low_sides(uint32_t block, int axis, int dimensions) const {
    return boxes + (size_t{block} * dimensions + axis) * 2 * kSiblings;
  }

  [[nodiscard]] VS_INLINE double& coordinate(uint32_t position, int axis) const {
    return leaf_axis(position / kLeafPoints, axis, space.dimensions)[position % kLeafPoints];
  }

  // The positions that can match a probe: groups to be matched within are sorted apart.
  [[nodiscard]] VS_INLINE PositionRange positions_for(const Neighborhood& wanted) const {
    const PositionRange all{wanted.positions.begin,
                            wanted.positions.end < size ? wanted.positions.end : size};
    if (wanted.filter.grouping != Grouping::kWithin) return all;
    if (wanted.filter.group >= size) return {};
    return {all.begin + first_not_below(groups + all.begin, all.size(), wanted.filter.group),
            all.begin + first_not_below(groups + all.begin, all.size(), wanted.filter.group + 1)};
  }

  // Building is set_point() for each position of each leaf, and then set_node() for each node of each padded
  // level, from the leaves up. What lies past the end repeats the last point or node.
  VS_INLINE void set_point(const PointRows& input, const uint32_t* rows, uint32_t position) const {
    const uint32_t row = rows[position < size ? position : size - 1];
    for (int axis = 0; axis < space.dimensions; ++axis) {
      coordinate(position, axis) = input.coordinates[size_t{row} * space.dimensions + axis];
    }
    if (weights != nullptr) weights[position] = input.weights[input.tie_rank(row)];
    if (position >= size) return;
    tie_ranks[position] = input.tie_rank(row);
    if (groups != nullptr) groups[position] = input.groups[row];
  }

  VS_INLINE void set_node(int level, uint32_t index) const {
    const uint32_t own = node(level, index);
    const PositionRange members = members_of(level, index < nodes_on(level) ? index : nodes_on(level) - 1);
    for (int axis = 0; axis < space.dimensions; ++axis) {
      Interval<double> extent = empty_interval();
      for (uint32_t i = members.begin; i < members.end; ++i) {
        extent = joint_interval(member_extent(level, i, axis), extent);
      }
      double* const low = low_side(own, axis);
      low[0] = extent.low;
      low[kSiblings] = extent.high;
    }
    NodeSummary summary = member_summary(level, members.begin);
    for (uint32_t i = members.begin + 1; i < members.end; ++i) summary.add(member_summary(level, i));
    summaries[own] = summary;
  }

  // A member is a leaf's point, or another node's child.
  [[nodiscard]] VS_INLINE NodeSummary member_summary(int level, uint32_t member) const {
    if (level > 0) return summaries[node(level - 1, member)];
    return {weights != nullptr ? weights[member] : 1, tie_ranks[member], tie_ranks[member],
            groups != nullptr ? groups[member] : 0};
  }

  // Calls visit(pointer&, count) for each array of a tree of these rows.
  template <class Visit>
  void for_each_array(const PointRows& input, Visit visit) {
    const size_t padded = size_t{nodes_on(0)} * kLeafPoints;
    const size_t nodes = node(0, padded_nodes_on(0));
    visit(coordinates, padded * space.dimensions);
    visit(tie_ranks, size);
    visit(groups, input.groups != nullptr ? size : 0);
    visit(weights, input.weights != nullptr ? padded : 0);
    visit(boxes, nodes * 2 * space.dimensions);
    visit(summaries, nodes);
  }

  PointSpace space;
  uint32_t size;
  int top = 0;

  double* coordinates = nullptr;
  uint32_t* tie_ranks = nullptr;  // these three by position, and the last two may be null
  uint32_t* groups = nullptr;
  int64_t* weights = nullptr;
  double* boxes = nullptr;
  NodeSummary* summaries = nullptr;

 private:
  [[nodiscard]] VS_INLINE double* low_side(uint32_t number, int axis) const {
    return low_sides(number / kSiblings, axis, space.dimensions) + number % kSiblings;
  }

  // A leaf's positions, or another node's children.
  [[nodiscard]] VS_INLINE PositionRange members_of(int level, uint32_t index) const {
    const uint32_t width = level == 0 ? kLeafPoints : kSiblings;
    const uint32_t all = level == 0 ? size : nodes_on(level - 1);
    return {index * width, all - index * width < width ? all : (index + 1) * width};
  }

  [[nodiscard]] VS_INLINE Interval<double> member_extent(int level, uint32_t member, int axis) const {
    if (level == 0) return space.footprint(coordinate(member, axis), axis);
    const double* const low = low_side(node(level - 1, member), axis);
    return {low[0], low[kSiblings]};
  }
};

}  // namespace vs
