// Whether a point lies in a polygon, by the parity of a ray's crossings. Included by
// core/shapes/searches-inl.h.

VS_INLINE Mask may_cross(const Ray<kPlane>& ray, Box<Vector> box) {
  const Point<Vector> start = splat(ray.start);
  return both(both(box.low.y <= start.y, start.y < box.high.y), start.x <= box.high.x);
}

VS_INLINE Mask may_cross(const Ray<kSphere>& ray, Box<Vector, kSphere> box) {
  const Strip<Vector, kSphere> strip = strip_around(box, cross(splat(ray.vertex), splat(ray.start)));
  return both(strip.low <= splat(kStripMargin), splat(-kStripMargin) <= strip.high);
}

// One bit for each segment.
template <SpaceKind kSpace>
VS_INLINE unsigned may_cross(const Ray<kSpace>& ray, const Samples<double, kSpace>& chain) {
  unsigned segments = 0;
  for (int k = 0; k < chain.count - 1; k += kLanes) {
    const Segment<Vector, kSpace> s = load_segments(chain, k);
    segments |= lane_bits(may_cross(ray, Box<Vector, kSpace>{lesser(s.from, s.to), greater(s.from, s.to)}))
                << k;
  }
  return segments & ((1U << (chain.count - 1)) - 1);
}

VS_INLINE Vector absolute(Vector value) { return greater(value, splat(0.0) - value); }

template <SpaceKind kSpace>
VS_INLINE bool crosses_oddly(const Ray<kSpace>& ray, const Samples<double, kSpace>& chain) {
  unsigned open = may_cross(ray, chain);
  unsigned crossed = 0;
  if constexpr (kSpace == kPlane && kLanes > 1) {
    // As in orientation(). A rising segment is crossed from its left, and a falling one from its right.
    for (int k = 0; k < chain.count - 1; k += kLanes) {
      const Segment<Vector> s = load_segments(chain, k);
      const Point<Vector> u = s.to - s.from;
      const Point<Vector> v = splat(ray.start) - s.from;
      const Vector left = u.x * v.y;
      const Vector right = u.y * v.x;
      const Vector error = splat(kPlanarError) * (absolute(left) + absolute(right)) + splat(kUnderflowError);
      const unsigned clear = open & lane_bits(error < absolute(left - right)) << k;
      crossed |= clear & (lane_bits(right < left) ^ lane_bits(u.y < splat(0.0))) << k;
      open ^= clear;
    }
  }
  bool is_odd = (count_bits(crossed) & 1) != 0;
  for (; open != 0; open &= open - 1) is_odd = is_odd != ray.crosses(segment_of(chain, lowest_bit(open)));
  return is_odd;
}

// For walk_ring().
template <SpaceKind kSpace>
struct Parity {
  static constexpr bool kWantsAllNear = false;

  Ray<kSpace> ray;
  bool are_chords_ahead;
  bool is_odd = false;

  [[nodiscard]] VS_INLINE Mask wants(Box<Vector, kSpace> boxes) const { return may_cross(ray, boxes); }
  VS_INLINE void take_chord(Segment<double, kSpace> chord) {
    const double y = ray.start.y;
    is_odd = is_odd != (are_chords_ahead ? (chord.from.y <= y) != (chord.to.y <= y) : ray.crosses(chord));
  }
  VS_INLINE bool take_chain(const Samples<double, kSpace>& chain) {
    is_odd = is_odd != crosses_oddly(ray, chain);
    return true;
  }
};

// Either answer may come for a point on the ring.
template <SpaceKind kSpace, class Counter>
VS_OUTLINED bool is_in_ring(Point<double, kSpace> p, const ShapePart<kSpace>& ring, Counter& counter) {
  // In the plane, a box that is not around the point is wholly ahead of it.
  Parity<kSpace> parity{{p, ring.vertices[0]}, kSpace == kPlane && ring.chains.strips == nullptr};
  walk_ring(ring, {{p, p}}, 0, parity, counter);
  return parity.is_odd;
}

// Whether it is in some shell, and in none of that shell's holes.
template <SpaceKind kSpace, class Counter>
VS_OUTLINED bool is_in_some_polygon(Point<double, kSpace> p, const ShapeView<kSpace>& shape,
                                    Counter& counter) {
  const Footprint<kSpace> point{{p, p}};
  uint32_t few_holes = kFanOut;
  for (NearWalk<kSpace, false> shells(shape.part_tree(), point); shells.next_leaf(0, counter);) {
    const uint32_t shell = shape.leaf(shells.leaf()).part;
    if (shape.role(shell) != kShell || !is_in_ring(p, shape.part(shell), counter)) continue;
    // The tree also gives the holes of all other shells around the point, so the more of those there are, the
    // more holes are better tried one by one.
    const auto has_hole = [&](uint32_t i) { return i < shape.part_count() && shape.role(i) == kHole; };
    bool is_in_hole = false;
    uint32_t next = shell + 1;
    for (++few_holes; !is_in_hole && has_hole(next) && next - shell < few_holes && counter.spend(16);
         ++next) {
      is_in_hole = is_in_ring(p, shape.part(next), counter);
    }
    for (NearWalk<kSpace, false> holes(shape.part_tree(), point);
         !is_in_hole && has_hole(next) && holes.next_leaf(0, counter);) {
      const PartLeaf hole = shape.leaf(holes.leaf());
      is_in_hole = hole.shell == shell && hole.part >= next && is_in_ring(p, shape.part(hole.part), counter);
    }
    if (!is_in_hole) return true;
  }
  return false;
}

template <SpaceKind kSpace, class Counter>
VS_INLINE bool is_in_area(Point<double, kSpace> p, const ShapeView<kSpace>& shape, Counter& counter) {
  if (shape.part_count() > 1) return is_in_some_polygon(p, shape, counter);
  return shape.role(0) == kShell && is_in_ring(p, shape.part(0), counter);
}

// On the sphere the inside of a ring reaches beyond the box of its segments where an axis pierces it.
template <class Counter>
VS_OUTLINED Box<double, kSphere> with_poles(Box<double, kSphere> box, const ShapePart<kSphere>& ring,
                                            Counter& counter) {
  for (int axis = 0; axis < 3; ++axis) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    if (box.low[u] > 0 || box.high[u] < 0 || box.low[v] > 0 || box.high[v] < 0) continue;
    for (int sign = -1; sign <= 1; sign += 2) {
      Direction3 pole{0, 0, 0};
      pole[axis] = sign;
      if (is_in_ring(pole, ring, counter))
        box = joint_box(box, widened<kSphere>({pole, pole}, bulge<kSphere>(0)));
    }
  }
  return box;
}

// Around the part, and around the inside of a ring.
template <SpaceKind kSpace, class Counter>
VS_INLINE Box<double, kSpace> box_of(const ShapePart<kSpace>& part, [[maybe_unused]] Counter& counter) {
  // With a test of the pointer instead, nvcc 13.0's code for sm_90 reads it a cycle before it is set to null.
  const Box<double, kSpace> box =
      part.chains.leaves > 1 ? joint_box(*part.chains.nodes) : box_of(part.vertices);
  if constexpr (kSpace == kSphere) {
    if (part.role != kOpen) return with_poles(box, part, counter);
  }
  return box;
}

// The shape must have parts.
template <SpaceKind kSpace, class Counter>
VS_OUTLINED Box<double, kSpace> box_of(const ShapeView<kSpace>& shape, Counter& counter) {
  if (shape.part_tree().nodes != nullptr) return joint_box(*shape.part_tree().nodes);
  Box<double, kSpace> box = empty_box<double, kSpace>();
  for (uint32_t i = 0; i < shape.part_count(); ++i) box = joint_box(box, box_of(shape.part(i), counter));
  return box;
}

template <SpaceKind kSpace>
VS_INLINE Footprint<kSpace> footprint_in(Box<double, kSpace> box, const ShapeView<kSpace>& shape) {
  return {box, shape.vertices().count <= kFanOut + 1 ? shape.vertices() : Samples<double, kSpace>{}};
}

template <SpaceKind kSpace, class Counter>
VS_INLINE Footprint<kSpace> footprint_of(const ShapeView<kSpace>& shape, Counter& counter) {
  return footprint_in(shape.vertices().count == 1 ? box_of(shape.vertices()) : box_of(shape, counter), shape);
}
