// The traversal of a PointTree, written once for every engine. It is included like
// core/points/query_point-inl.h. Sets of nodes or points are bits, the lowest for the first.

// Goes depth first through the leaves of a range that a strategy wants to see. A strategy has:
//   narrow(block, nodes): those of them to look into; asked once for a block
//   pick(block, nodes&): takes out the next and returns it, or -1 to be asked again
// The work counter's spend(work) is false if the search is to be given up.
class TreeWalk {
 public:
  VS_INLINE TreeWalk(const PointTree& tree, PositionRange range)
      : tree_(tree), first_(range.begin), last_(range.end - 1) {
    if (range.size() == 0) return;
    while ((first_ ^ last_) >> shift_of(level_ + 1) != 0) ++level_;
    top_ = level_;
    block_ = first_ >> shift_of(level_ + 1);
    is_new_ = true;
  }

  template <class Strategy, class WorkCounter>
  VS_INLINE bool find_leaf(Strategy& strategy, WorkCounter& work, uint32_t cost_of_step) {
    while (work.spend(cost_of_step)) {
      if (!is_new_) {
        for (; open_ == 0; ++level_, block_ /= kSiblings, above_ >>= kSiblings) {
          if (level_ == top_) return false;
          open_ = above_ & ((1U << kSiblings) - 1);
        }
      }
      const uint32_t block = tree_.block_number(level_, block_);
      if (is_new_) open_ = strategy.narrow(block, in_range(block_ * kSiblings, kSiblings, shift_of(level_)));
      is_new_ = false;
      const int child = open_ != 0 ? strategy.pick(block, open_) : -1;
      if (child < 0) continue;
      leaf_ = block_ * kSiblings + child;
      if (level_ == 0) return true;
      above_ = above_ << kSiblings | open_;
      block_ = leaf_;
      --level_;
      is_new_ = true;
    }
    return false;
  }

  [[nodiscard]] VS_INLINE uint32_t leaf() const { return leaf_; }
  [[nodiscard]] VS_INLINE unsigned points() const { return in_range(leaf_ * kLeafPoints, kLeafPoints, 0); }

 private:
  static VS_INLINE int shift_of(int level) { return kLeafBits + kSiblingBits * level; }

  // Tells which of `count` nodes, each of 2^shift positions, overlap the range.
  [[nodiscard]] VS_INLINE unsigned in_range(uint32_t first, uint32_t count, int shift) const {
    const uint32_t low = first_ >> shift > first ? (first_ >> shift) - first : 0;
    const uint32_t high = (last_ >> shift) - first < count ? (last_ >> shift) - first : count - 1;
    return (2U << high) - (1U << low);
  }

  const PointTree& tree_;
  uint32_t first_;
  uint32_t last_;
  int top_ = 0;
  int level_ = 0;
  uint32_t block_ = 0;  // counted on its level
  bool is_new_ = false;
  unsigned open_ = 0;   // the block's nodes that are still to be looked into
  uint64_t above_ = 0;  // the same for the levels above, of which kMaxJoinRows points have eight
  uint32_t leaf_ = 0;
};
