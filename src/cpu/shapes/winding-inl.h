// Where a point lies, if winding numbers and parity agree on it and no ring is near. Included after
// core/shapes/searches-inl.h.

enum Location : uint8_t { kOutside = 1, kInside = 2, kInHole = 4, kInDoubt = 8 };

// As a winding number, it is one on which the rules differ.
constexpr int kNearRing = 2;

VS_INLINE int winding_of(const Ray<kPlane>& ray, Segment<double> s) {
  return !ray.crosses(s) ? 0 : s.from.y <= ray.start.y ? 1 : -1;
}

VS_INLINE int winding_of(const Ray<kSphere>& ray, Segment<double, kSphere> s) {
  return !ray.crosses(s) ? 0 : orientation(ray.vertex, ray.start, s.from) <= 0 ? 1 : -1;
}

template <SpaceKind kSpace>
VS_INLINE int winding_of(const Ray<kSpace>& ray, const Samples<double, kSpace>& chain) {
  int winding = 0;
  for (unsigned segments = may_cross(ray, chain); segments != 0; segments &= segments - 1)
    winding += winding_of(ray, segment_of(chain, lowest_bit(segments)));
  return winding;
}

// The least of the squared distances that `measure` gives for the chain's segments.
template <SpaceKind kSpace, class Measure>
VS_INLINE double least_over(const Samples<double, kSpace>& chain, Measure measure) {
  Vector least = splat(kInfinity<double>);
  const int count = count_segments(chain);
  for (int k = 0; k < count; k += kLanes)
    least = choose(first_lanes(count - k), lesser(least, measure(load_segments(chain, k))), least);
  return least_lane(least);
}

template <SpaceKind kSpace>
VS_INLINE double squared_gap(Point<double, kSpace> p, const Samples<double, kSpace>& chain) {
  return least_over(chain,
                    [&](const Segment<Vector, kSpace>& s) HWY_ATTR { return squared_distance(splat(p), s); });
}

template <SpaceKind kSpace>
VS_INLINE bool is_near(Point<double, kSpace> p, const Samples<double, kSpace>& chain, double limit) {
  return segments_near(chain, splat_box<kSpace>({p, p}), limit) != 0 && squared_gap(p, chain) <= limit;
}

// For walk_ring().
template <SpaceKind kSpace>
struct WindingCount {
  static constexpr bool kWantsAllNear = true;

  Ray<kSpace> ray;
  double limit;
  int winding = 0;

  [[nodiscard]] VS_INLINE Mask wants(Box<Vector, kSpace> boxes) const { return may_cross(ray, boxes); }
  VS_INLINE void take_chord(Segment<double, kSpace> chord) { winding += winding_of(ray, chord); }
  VS_INLINE bool take_chain(const Samples<double, kSpace>& chain) {
    if (is_near(ray.start, chain, limit)) return false;
    winding += winding_of(ray, chain);
    return true;
  }
};

// kNearRing within the limit of the ring.
template <SpaceKind kSpace, class Counter>
int winding_around(Point<double, kSpace> p, const ShapePart<kSpace>& ring, double limit, Counter& counter) {
  WindingCount<kSpace> count{{p, ring.vertices[0]}, limit};
  return walk_ring(ring, {{p, p}}, limit, count, counter) ? count.winding : kNearRing;
}

// The rules agree where the rings around a point nest as valid ones do: each winds once, and each shell has
// one of its own holes around the point too, but for at most one that has none.
template <SpaceKind kSpace, class Counter>
Location locate_among_rings(Point<double, kSpace> p, const ShapeView<kSpace>& shape, double limit,
                            Counter& counter) {
  std::array<PartLeaf, 8> rings{};
  size_t count = 0;
  const Footprint<kSpace> point{{p, p}};
  for (NearWalk<kSpace, false> parts(shape.part_tree(), point); parts.next_leaf(limit, counter);) {
    const PartLeaf ring = shape.leaf(parts.leaf());
    const int winding =
        shape.role(ring.part) == kOpen ? 0 : winding_around(p, shape.part(ring.part), limit, counter);
    if (winding == 0) continue;
    if (std::abs(winding) > 1 || count == rings.size()) return kInDoubt;
    rings[count++] = ring;
  }
  int lone_shells = 0;
  for (const PartLeaf& ring : std::span(rings.data(), count)) {
    int shells = 0;
    int holes = 0;
    for (const PartLeaf& other : std::span(rings.data(), count)) {
      if (other.shell == ring.shell) ++(other.part == other.shell ? shells : holes);
    }
    if (shells == 0 || holes > 1) return kInDoubt;
    lone_shells += 1 - holes;
  }
  return lone_shells > 1 ? kInDoubt : lone_shells == 1 ? kInside : count > 0 ? kInHole : kOutside;
}

// The shape has an area.
template <SpaceKind kSpace, class Counter>
VS_INLINE Location locate(Point<double, kSpace> p, const ShapeView<kSpace>& shape, double limit,
                          Counter& counter) {
  if (shape.part_count() > 1) return locate_among_rings(p, shape, limit, counter);
  const int winding = winding_around(p, shape.part(0), limit, counter);
  return winding == 0 ? kOutside : std::abs(winding) == 1 ? kInside : kInDoubt;
}
