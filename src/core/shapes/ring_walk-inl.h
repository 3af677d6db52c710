// Included by core/shapes/searches-inl.h.
//
// A run of segments whose convex hull does not hold a point is crossed by its ray as often as the run's chord
// is, but for an even number. So only the nodes around the point are opened, however many segments the ray
// meets.

// Goes around a ring as it looks from a footprint: chain by chain within the limit, and by the chords of
// whole nodes beyond it. A visitor has:
//   wants(boxes): the lanes whose chords it wants
//   kWantsAllNear: whether it takes the chains within the limit even where it does not want their boxes
//   take_chord(segment)
//   take_chain(vertices): false to end the walk, which then gives false too
template <SpaceKind kSpace, class Visitor, class Counter>
VS_INLINE bool walk_ring(const ShapePart<kSpace>& ring, const Footprint<kSpace>& from, double limit,
                         Visitor& visitor, Counter& counter) {
  constexpr int kCostOfNode = 32;
  const BoxTree<kSpace>& tree = ring.chains;
  if (tree.nodes == nullptr) return visitor.take_chain(ring.vertices);

  for (TreeCursor cursor(tree.leaves); counter.spend(kCostOfNode);) {
    unsigned crossed = 0;
    unsigned around = 0;
    NodeValues gaps;
    measure_gaps(tree, cursor.node(), from, gaps);
    for (int k = 0; k < kFanOut; k += kLanes) {
      const Box<Vector, kSpace> boxes = load_boxes(tree.nodes[cursor.node()], k);
      const Vector rise = kSpace == kSphere ? bulge_of(squared_distance(boxes.low, boxes.high)) : splat(0.0);
      crossed |= lane_bits(visitor.wants(boxes)) << k;
      around |= lane_bits(load(&gaps[k]) <= greater(rise * rise, splat(limit))) << k;
    }
    for (unsigned beside = crossed & ~around & cursor.children(); beside != 0; beside &= beside - 1) {
      const Samples<double, kSpace> run = ring.vertices_of(cursor.leaves_under(lowest_bit(beside)));
      visitor.take_chord({run[0], run[run.count - 1]});
    }
    cursor.waiting = around & (Visitor::kWantsAllNear ? around : crossed) & cursor.children();
    for (; cursor.is_lowest() && cursor.waiting != 0; cursor.waiting &= cursor.waiting - 1) {
      if (!visitor.take_chain(ring.chain(cursor.leaf(lowest_bit(cursor.waiting))))) return false;
    }
    if (!cursor.climb()) return true;
    const int next = lowest_bit(cursor.waiting);
    cursor.waiting ^= 1U << next;
    cursor.descend(next);
  }
  return false;
}
