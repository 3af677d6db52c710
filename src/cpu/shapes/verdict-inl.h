// The verdict on one pair of shapes, as cpu/shapes/relation.h describes it. Included after winding-inl.h.
//
// Two shapes are near if their segments are, or if a part of one begins in a polygon of the other. PostGIS
// mostly looks at shells alone, and from a start in a hole at that hole alone. Both can matter for a polygon
// that is not valid, so a hole never makes a pair sure.

enum class Verdict : uint8_t { kNo, kInDoubt, kYes };

// The parts of a shape are all points, all lines or all rings.
template <SpaceKind kSpace>
struct Operand {
  const ShapeView<kSpace>& shape;
  const Footprint<kSpace>* known_footprint = nullptr;

  [[nodiscard]] VS_INLINE bool has_area() const { return shape.role(0) != kOpen; }
  [[nodiscard]] VS_INLINE bool may_have_holes() const { return shape.part_count() > 1 && has_area(); }
  [[nodiscard]] VS_INLINE bool is_point() const { return shape.vertices().count == 1; }
  [[nodiscard]] VS_INLINE bool is_placeholder() const {
    return shape.part_count() == 2 && has_area() && shape.part(1).vertices.count == 1;
  }
  [[nodiscard]] VS_INLINE Footprint<kSpace> footprint(InterruptCounter& counter) const {
    return known_footprint != nullptr ? *known_footprint : footprint_of(shape, counter);
  }
};

template <SpaceKind kSpace>
class PairVerdict {
  using Shape = Operand<kSpace>;
  using Chain = Samples<double, kSpace>;

 public:
  VS_INLINE PairVerdict(Relation relation, const Limits& limits, InterruptCounter& counter)
      : relation_(relation), limits_(limits), counter_(counter) {}

  VS_INLINE Verdict of(const Shape& probe, const Shape& row) {
    if (probe.is_placeholder() || row.is_placeholder()) return Verdict::kInDoubt;
    const bool is_probe_first =
        relation_ == Relation::kContains ||
        (relation_ != Relation::kWithin && probe.shape.vertices().count > row.shape.vertices().count);
    const Shape& large = is_probe_first ? probe : row;
    const Shape& small = is_probe_first ? row : probe;
    if (limits_.sure < 0 && limits_.reach == limits_.margin && small.is_point() && large.has_area()) {
      const Location location = locate(small.shape.vertices()[0], large.shape, limits_.margin, counter_);
      return location == kInside ? Verdict::kYes : location == kInDoubt ? Verdict::kInDoubt : Verdict::kNo;
    }
    if (!asks_containment()) return is_near(large, small);
    // On the sphere PostGIS covers some lines and polygons that stick out, and misses some that do not.
    if (kSpace == kSphere || !large.has_area()) return std::min(is_near(large, small), Verdict::kInDoubt);
    return contains(large, small);
  }

 private:
  [[nodiscard]] VS_INLINE bool asks_containment() const { return relation_ >= Relation::kContains; }

  // The Locations of the first vertices.
  struct Starts {
    unsigned of_holes = 0;
    unsigned of_others = 0;
  };

  Verdict is_near(const Shape& large, const Shape& small) {
    const bool has_holes = large.may_have_holes() || small.may_have_holes();
    Starts starts;
    // A shape seldom lies inside one of a few vertices without coming near its ring.
    const bool is_start_first = large.shape.vertices().count > kFanOut + 1;
    if (is_start_first) add_starts(small, large, starts);
    if (!has_holes && starts.of_others == kInside) return Verdict::kYes;
    const Verdict rings = have_contact(large, small);
    if (rings == Verdict::kYes && (!has_holes || relation_ == Relation::kIntersects)) return rings;
    if (!is_start_first) add_starts(small, large, starts);
    add_starts(large, small, starts);
    if ((starts.of_others & kInDoubt) != 0) return Verdict::kInDoubt;
    if (rings == Verdict::kYes || (starts.of_others & kInside) != 0)
      return (starts.of_others & kInHole) != 0 ? Verdict::kInDoubt : Verdict::kYes;
    return (starts.of_holes & (kInside | kInDoubt)) != 0 ? Verdict::kInDoubt : rings;
  }

  Verdict contains(const Shape& area, const Shape& shape) {
    const Box<double, kSpace> box = box_of(shape.shape.part(0), counter_);
    const Box<double, kSpace> room = area.footprint(counter_).box;
    const Box<double, kSpace> joint = joint_box(box, room);
    if (std::max(squared_distance(joint.low, room.low), squared_distance(joint.high, room.high)) >
        2 * limits_.margin)
      return Verdict::kNo;

    Starts starts;
    for (uint32_t i = 0; i < shape.shape.part_count(); ++i) {
      add_start(shape.shape.part(i), area, starts);
      if ((starts.of_others & (kOutside | kInHole)) != 0) return Verdict::kNo;
    }
    if ((starts.of_others | starts.of_holes) != kInside) return Verdict::kInDoubt;
    if (have_contact(area, shape) != Verdict::kNo)
      return has_vertex_outside(shape.shape.part(0).vertices, area) ? Verdict::kNo : Verdict::kInDoubt;
    Starts around;
    add_starts(area, shape, around);
    return ((around.of_others | around.of_holes) & (kInside | kInDoubt)) != 0 ? Verdict::kInDoubt
                                                                              : Verdict::kYes;
  }

  // Whether one of a few of the vertices is outside.
  bool has_vertex_outside(const Chain& vertices, const Shape& area) {
    constexpr int kMostTried = 32;
    const int step = 1 + vertices.count / kMostTried;
    for (int i = step; i < vertices.count; i += step) {
      if ((locate(vertices[i], area.shape, limits_.margin, counter_) & (kOutside | kInHole)) != 0)
        return true;
    }
    return false;
  }

  VS_INLINE void add_start(const ShapePart<kSpace>& part, const Shape& area, Starts& starts) {
    counter_.spend(16);
    (part.role == kHole ? starts.of_holes : starts.of_others) |=
        locate(part.vertices[0], area.shape, limits_.margin, counter_);
  }

  // It may leave out those that are far outside.
  void add_starts(const Shape& shape, const Shape& area, Starts& starts) {
    if (!area.has_area()) return;
    if (shape.shape.part_count() == 1) return add_start(shape.shape.part(0), area, starts);
    const Footprint<kSpace> of_area = area.footprint(counter_);
    for (NearWalk<kSpace, false> parts(shape.shape.part_tree(), of_area);
         parts.next_leaf(limits_.margin, counter_);)
      add_start(shape.shape.part(shape.shape.leaf(parts.leaf()).part), area, starts);
  }

  // Calls `visit` with the role and each chain that may be within reach, until it gives true.
  template <class Visit>
  VS_INLINE bool any_chain(const ShapeView<kSpace>& shape, const Footprint<kSpace>& from, Visit visit) {
    constexpr int kCostOfChains = 64;
    for (NearWalk<kSpace, false> parts(shape.part_tree(), from); parts.next_leaf(limits_.reach, counter_);) {
      const ShapePart<kSpace> part = shape.part(shape.leaf(parts.leaf()).part);
      for (NearWalk<kSpace, false> chains(part.chains, from); chains.next_leaf(limits_.reach, counter_);) {
        counter_.spend(kCostOfChains);
        if (visit(part.role, part.chain(chains.leaf()))) return true;
      }
    }
    return false;
  }

  // Whether their segments are near. For containment it is enough to know that they may be.
  Verdict have_contact(const Shape& large, const Shape& small) {
    Verdict best = Verdict::kNo;
    const auto search = [&](PartRole role, const Footprint<kSpace>& chain) HWY_ATTR {
      return any_chain(large.shape, chain, [&](PartRole other_role, const Chain& other) HWY_ATTR {
        // PostGIS has a test of its own for a point against a ring, which rounds.
        const bool is_point_and_ring =
            (chain.vertices.count == 1 && other_role != kOpen) || (other.count == 1 && role != kOpen);
        const bool counts = role != kHole && other_role != kHole && !(is_point_and_ring && limits_.sure < 0);
        best = std::max(best, std::min(compare(chain, other), counts ? Verdict::kYes : Verdict::kInDoubt));
        return best >= (asks_containment() ? Verdict::kInDoubt : Verdict::kYes);
      });
    };
    const Chain vertices = small.shape.vertices();
    if (small.shape.part_count() == 1 && vertices.count <= kFanOut + 1) {
      search(small.shape.role(0), small.footprint(counter_));
    } else {
      any_chain(small.shape, large.footprint(counter_), [&](PartRole role, const Chain& chain) HWY_ATTR {
        return search(role, {box_of(chain), chain});
      });
    }
    return best;
  }

  [[nodiscard]] VS_INLINE Verdict judge(double squared) const {
    return squared <= limits_.sure    ? Verdict::kYes
           : squared <= limits_.reach ? Verdict::kInDoubt
                                      : Verdict::kNo;
  }

  // A bit for each segment of the chain that has `t` far to one side of its line, or lies so to the line of
  // `t`. Twice the reach leaves room for rounding.
  [[nodiscard]] VS_INLINE unsigned surely_apart(const Chain& chain, const Segment<Vector, kSpace>& t) const {
    const auto lies_aside = [&](const Segment<Vector, kSpace>& s,
                                const Segment<Vector, kSpace>& line) HWY_ATTR {
      const Point<Vector, kSpace> step = line.to - line.from;
      const Vector from = step.x * (s.from.y - line.from.y) - step.y * (s.from.x - line.from.x);
      const Vector to = step.x * (s.to.y - line.from.y) - step.y * (s.to.x - line.from.x);
      const Vector least = splat(4 * limits_.reach) * dot(step, step) + splat(kUnderflowError);
      return lane_bits(least < lesser(from * to, lesser(from * from, to * to)));
    };
    unsigned apart = 0;
    for (int k = 0; k < count_segments(chain); k += kLanes) {
      const Segment<Vector, kSpace> s = load_segments(chain, k);
      apart |= (lies_aside(s, t) | lies_aside(t, s)) << k;
    }
    return apart;
  }

  Verdict compare(const Footprint<kSpace>& of_a, const Chain& b) const {
    const Chain& a = of_a.vertices;
    const bool takes_meeting = relation_ == Relation::kIntersects;
    unsigned js = segments_near(b, splat_box(of_a.box), limits_.reach);
    if (js != 0 && a.count == 1 && !takes_meeting) return judge(squared_gap(a[0], b));
    Verdict best = Verdict::kNo;
    for (; js != 0 && best != Verdict::kYes; js &= js - 1) {
      const Segment<double, kSpace> t = segment_of(b, lowest_bit(js));
      const Segment<Vector, kSpace> wide = splat(t);
      unsigned is = segments_near(a, boxes_of(wide), limits_.reach);
      if (is != 0 && kSpace == kPlane && limits_.sure < 0) is &= ~surely_apart(a, wide);
      const auto meets = [&]() HWY_ATTR {
        while (is != 0 && !segments_meet(segment_of(a, lowest_bit(is)), t)) is &= is - 1;
        return is != 0;
      };
      if (is == 0) continue;
      if (takes_meeting && meets()) return Verdict::kYes;
      best = std::max(best, judge(least_over(a, [&](const Segment<Vector, kSpace>& s) HWY_ATTR {
                        return lesser(lesser(squared_distance(s.from, wide), squared_distance(s.to, wide)),
                                      lesser(squared_distance(wide.from, s), squared_distance(wide.to, s)));
                      })));
      if (best == Verdict::kYes || takes_meeting) continue;
      // Segments that cross may have no end near the other.
      is &= segments_near(a, boxes_of(wide), 0);
      if (meets()) return judge(0);
    }
    return best;
  }

  const Relation relation_;
  const Limits& limits_;
  InterruptCounter& counter_;
};
