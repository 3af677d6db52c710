// Ranks a tree's points for a vector of probes in Euclidean space. Included after cpu/lane_ranks-inl.h.

template <int kAxes>
class PointRanks {
 public:
  using Probes = std::array<LaneRanks::Lanes, kAxes>;

  VS_INLINE PointRanks(const PointTree& tree, const Probes& probes, LaneRanks& ranks)
      : tree_(tree), probes_(probes), ranks_(ranks) {}

  // `index` counts the blocks of this level. False if too many points are near.
  bool visit_block(int level, uint32_t index) {
    const uint32_t block = tree_.block_number(level, index);
    const unsigned nodes = tree_.nodes_in_block(level, index);
    const auto gaps_of = [&](int lane, int first) HWY_ATTR {
      return QueryPoint<kAxes>(tree_, &probes_[0][0] + lane, kLanes).bounds(block, first).low;
    };
    return visit_nearest_first(nodes, ranks_.reach(), gaps_of, [&](int node) HWY_ATTR {
      if (!any(gaps_to(block, node) <= ranks_.reach())) return true;
      return level > 0 ? visit_block(level - 1, index * kSiblings + node)
                       : visit_leaf(index * kSiblings + node);
    });
  }

 private:
  [[nodiscard]] VS_INLINE Vector gaps_to(uint32_t block, int node) const {
    Vector total = splat(0.0);
    VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) {
      const double* const sides = tree_.low_sides(block, axis, kAxes) + node;
      const Vector at = load(probes_[axis].data());
      const Vector gap = at - lesser(greater(at, splat(sides[0])), splat(sides[kSiblings]));
      total = total + gap * gap;
    }
    return total;
  }

  VS_INLINE bool visit_leaf(uint32_t leaf) {
    if (!ranks_.has_room_for(kLeafPoints)) return false;
    const uint32_t members = tree_.points_in_leaf(leaf);
    for (uint32_t member = 0; member < members; ++member) {
      Vector total = splat(0.0);
      VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) {
        const Vector difference =
            splat(tree_.leaf_axis(leaf, axis, kAxes)[member]) - load(probes_[axis].data());
        total = total + difference * difference;
      }
      ranks_.offer(leaf * kLeafPoints + member, total);
    }
    ranks_.narrow();
    return true;
  }

  const PointTree& tree_;
  const Probes& probes_;
  LaneRanks& ranks_;
};
