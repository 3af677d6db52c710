// Counts the neighbours of one leaf's points together. It is included by cpu/points/point_lanes-inl.h.
//
// They would take nearly the same way through the tree, and a walk's branches cost more than its arithmetic.
// So there is one walk, which takes into each node only the points that have to look into it.

template <int kAxes>
class LeafCount {
 public:
  using Sums = std::array<int64_t, kLeafPoints>;

  VS_INLINE LeafCount(const PointTree& tree, double limit, bool exclude_coincident,
                      InterruptCheck& interrupts)
      : tree_(tree), limit_(limit), too_near_(exclude_coincident ? 0 : -1), interrupts_(interrupts) {}

  // As NeighborSearch::weight(), for the points of the leaf that are given as bits.
  VS_INLINE const Sums& weights(uint32_t leaf, unsigned points) {
    leaf_ = leaf;
    sums_.fill(0);
    visit_block(tree_.top, 0, points);
    return sums_;
  }

 private:
  // For each point, a set of a block's nodes.
  class NodeSets {
   public:
    VS_INLINE void add(unsigned point, uint64_t nodes) {
      words_[point / kInWord] |= nodes << point % kInWord * kSiblings;
    }

    [[nodiscard]] VS_INLINE unsigned points_with(int node) const {
      static_assert(kSiblings == 8);
      unsigned points = 0;
      // The product has the lowest bits of all bytes in its highest byte.
      VS_UNROLL for (size_t i = 0; i < words_.size(); ++i) points |=
          ((words_[i] >> node & 0x0101010101010101) * 0x0102040810204080 >> 56) << i * kInWord;
      return points;
    }

   private:
    static constexpr unsigned kInWord = 64 / kSiblings;

    std::array<uint64_t, kLeafPoints / kInWord> words_{};
  };

  // `index` counts the blocks of this level.
  void visit_block(int level, uint32_t index, unsigned points) {
    const uint32_t block = tree_.block_number(level, index);
    const unsigned nodes = tree_.nodes_in_block(level, index);
    const double* const first_point = tree_.leaf_axis(leaf_, 0, tree_.space.dimensions);
    NodeSets open;
    unsigned open_to_any = 0;
    for (; points != 0; points &= points - 1) {
      const int point = lowest_bit(points);
      const QueryPoint<kAxes> query(tree_, first_point + point, kLeafPoints);
      unsigned near = 0;
      unsigned inside = 0;
      VS_UNROLL for (int i = 0; i < kSiblings; i += kLanes) {
        const Interval<Vector> bounds = query.bounds(block, i);
        near |= lane_bits(in_range(bounds.low, bounds.high)) << i;
        inside |= lane_bits(in_range(bounds.high, bounds.low)) << i;
      }
      open.add(point, near & ~inside);
      open_to_any |= near & ~inside;
      if ((inside & nodes) != 0) sums_[point] += weight_of(block, inside & nodes);
    }
    interrupts_.spend(uint64_t{kSiblings} * (kAxes == kAnySpace ? kLeafPoints : 1) *
                      QueryPoint<kAxes>::at(tree_, 0).cost_of_step());
    for (open_to_any &= nodes; open_to_any != 0; open_to_any &= open_to_any - 1) {
      const int node = lowest_bit(open_to_any);
      if (level > 0) {
        visit_block(level - 1, index * kSiblings + node, open.points_with(node));
      } else {
        visit_leaf(index * kSiblings + node, open.points_with(node));
      }
    }
  }

  // A score is the same both ways, so the lanes can hold the points that count.
  VS_INLINE void visit_leaf(uint32_t leaf, unsigned points) {
    const hn::RebindToSigned<Tag> words;
    const uint32_t members = tree_.points_in_leaf(leaf);
    for (int i = 0; i < kLeafPoints; i += kLanes) {
      const std::array<uint8_t, 8> lanes{static_cast<uint8_t>(points >> i & kLaneBits)};
      if (lanes[0] == 0) continue;
      auto sums = hn::Zero(words);
      const double* const first_member = tree_.leaf_axis(leaf, 0, tree_.space.dimensions);
      for (uint32_t member = 0; member < members; ++member) {
        const Vector scores = QueryPoint<kAxes>(tree_, first_member + member, kLeafPoints).scores(leaf_, i);
        const auto is_neighbor = hn::RebindMask(words, in_range(scores, scores));
        const int64_t weight = tree_.weights != nullptr ? tree_.weights[leaf * kLeafPoints + member] : 1;
        sums = hn::IfThenElse(is_neighbor, sums + hn::Set(words, weight), sums);
      }
      sums = hn::IfThenElseZero(hn::LoadMaskBits(words, lanes.data()), sums);
      hn::StoreU(hn::LoadU(words, &sums_[i]) + sums, words, &sums_[i]);
    }
  }

  [[nodiscard]] VS_INLINE int64_t weight_of(uint32_t block, unsigned nodes) const {
    int64_t sum = 0;
    VS_UNROLL for (int node = 0; node < kSiblings; ++node) {
      sum += tree_.summaries[block * kSiblings + node].weight & -int64_t{nodes >> node & 1};
    }
    return sum;
  }

  [[nodiscard]] VS_INLINE Mask in_range(Vector within, Vector apart) const {
    return both(within <= splat(limit_), splat(too_near_) < apart);
  }

  const PointTree tree_;
  const double limit_;
  const double too_near_;
  InterruptCheck& interrupts_;
  uint32_t leaf_ = 0;
  // A vector that lay across two pages of the stack would slow the whole count by half.
  alignas(64) Sums sums_;
};
