// Tests points that lie together against one shape, a point to a lane. They share the walk through its trees,
// and no branch depends on one of them. Only plain cases are settled: the test of a single pair has the rest.
// Included after core/shapes/searches-inl.h and rough_distance-inl.h.

// One bit for each point. Those in neither set are beyond their reach of the shape.
struct Sifted {
  unsigned sure;  // within their sure distance, or in one shell and near no hole
  unsigned open;
};

class PointGroup {
 public:
  using Values = ProbeGroup::Values;
  static constexpr int kMost = SortingFinder::kGroup;
  static constexpr int kVectors = kMost / kLanes;

  // No coordinate of the shapes is larger than the magnitude, and no point is farther from them than its
  // reach. The limits are moved apart by more than rounding could move a distance.
  PointGroup(const Point<Values>& points, const ProbeGroup& limits, double magnitude) : points_(points) {
    Vector widest = splat(0.0);
    for (int k = 0; k < kMost; k += kLanes) {
      const Vector reach = square_root(load(&limits.reach[k]));
      const Vector slack = splat(kStripMargin) * (splat(magnitude + 1e-135) + reach);
      const Vector margin = splat(sqrt(limits.margin)) + slack;
      const Vector sure = square_root(greater(load(&limits.sure[k]), splat(0.0))) - slack;
      store(margin * margin, &margin_[k]);
      store(sure * absolute(sure), &sure_[k]);
      store((reach + slack) * (reach + slack), &reach_[k]);
      widest = greater(widest, load(&reach_[k]));
    }
    widest_ = greatest_lane(widest);
  }

  // The box is around the points of these lanes.
  VS_INLINE Sifted sift(unsigned lanes, Box<double> box, const ShapeView<kPlane>& shape,
                        InterruptCounter& counter) const {
    // Beyond these the points are sooner tested one by one.
    constexpr unsigned kFewPoints = 3;
    constexpr int kWorkForPoint = 128;
    const Sifted unsettled{0, lanes};
    if (count_bits(lanes) < kFewPoints) return unsettled;
    LimitedCounter work{kWorkForPoint * static_cast<int>(count_bits(lanes))};
    const int allowed = work.left;
    const Sifted sifted = sift_within(work, lanes, box, shape);
    counter.spend(allowed - work.left);
    return work.ran_out() ? unsettled : sifted;
  }

 private:
  VS_INLINE Sifted sift_within(LimitedCounter& work, unsigned lanes, Box<double> box,
                               const ShapeView<kPlane>& shape) const {
    const Footprint<kPlane> from{box};
    unsigned inside = 0;
    unsigned near = 0;
    unsigned in_reach = 0;
    unsigned odd = 0;
    for (NearWalk<kPlane, false> parts(shape.part_tree(), from); parts.next_leaf(widest_, work);) {
      const ShapePart<kPlane> part = shape.part(shape.leaf(parts.leaf()).part);
      PartTally tally(*this, box, part.role != kOpen, work);
      // A ring of one vertex makes its polygon a placeholder. A part with strips has many chains near any
      // box.
      if ((part.role != kOpen && part.vertices.count == 1) || part.chains.strips != nullptr)
        return {0, lanes};
      walk_ring(part, from, widest_, tally, work);
      const unsigned around = tally.winds_more_than(0);
      const unsigned reached = tally.is_within(reach_);
      if (part.role == kHole) odd |= around | reached;
      if (part.role == kShell) odd |= (around & inside) | tally.winds_more_than(1) | tally.is_within(margin_);
      inside |= around;
      near |= tally.is_within(sure_);
      in_reach |= reached;
      odd |= tally.unclear;
    }
    const unsigned sure = (inside | near) & ~odd & lanes;
    return {sure, (in_reach | odd) & ~sure & lanes};
  }

  // Each point's squared distance to one part, and how often a ring winds around it.
  class PartTally {
   public:
    static constexpr bool kWantsAllNear = true;

    VS_INLINE PartTally(const PointGroup& group, Box<double> box, bool is_ring, LimitedCounter& work)
        : group_(group), box_(splat_box(box)), is_ring_(is_ring), work_(work) {
      VS_UNROLL for (int i = 0; i < kVectors; ++i) {
        gaps_[i] = splat(kInfinity<double>);
        windings_[i] = splat(0.0);
      }
    }

    // The rays go to the right.
    [[nodiscard]] VS_INLINE Mask wants(Box<Vector> boxes) const {
      return both(both(boxes.low.y <= box_.high.y, box_.low.y < boxes.high.y),
                  both(box_.low.x <= boxes.high.x, first_lanes(is_ring_ ? kLanes : 0)));
    }

    // Beyond the margin, only underflow can change the determinant's sign.
    VS_INLINE void take_chord(Segment<double> chord) {
      work_.spend(kCostOfSegment);
      const Segment<Vector> s = splat(chord);
      const Point<Vector> step = s.to - s.from;
      VS_UNROLL for (int i = 0; i < kVectors; ++i) {
        const Point<Vector> p = load(group_.points_, i * kLanes);
        const Vector rise =
            choose(s.from.y <= p.y, splat(1.0), splat(0.0)) - choose(s.to.y <= p.y, splat(1.0), splat(0.0));
        const Vector ahead = rise * (step.x * (p.y - s.from.y) - step.y * (p.x - s.from.x));
        windings_[i] = windings_[i] + choose(splat(0.0) < ahead, rise, splat(0.0));
        unclear |= lane_bits(absolute(ahead) < splat(kUnderflowError) * absolute(rise)) << i * kLanes;
      }
    }

    VS_INLINE bool take_chain(const Samples<double, kPlane>& chain) {
      for (unsigned near = segments_near(chain, box_, group_.widest_); near != 0; near &= near - 1)
        measure(segment_of(chain, lowest_bit(near)));
      unsigned crossed = 0;
      for (int k = 0; is_ring_ && k < chain.count - 1; k += kLanes)
        crossed |= lane_bits(wants(boxes_of(load_segments(chain, k)))) << k;
      for (crossed &= (1U << (chain.count - 1)) - 1; crossed != 0; crossed &= crossed - 1)
        take_chord(segment_of(chain, lowest_bit(crossed)));
      return work_.spend(kCostOfSegment);
    }

    [[nodiscard]] VS_INLINE unsigned is_within(const Values& limits) const {
      unsigned lanes = 0;
      VS_UNROLL for (int i = 0; i < kVectors; ++i) {
        lanes |= lane_bits(gaps_[i] <= load(&limits[i * kLanes])) << i * kLanes;
      }
      return lanes;
    }

    [[nodiscard]] VS_INLINE unsigned winds_more_than(double times) const {
      unsigned lanes = 0;
      VS_UNROLL for (int i = 0; i < kVectors; ++i) {
        lanes |= lane_bits(splat(times) < absolute(windings_[i])) << i * kLanes;
      }
      return lanes;
    }

    unsigned unclear = 0;

   private:
    static constexpr int kCostOfSegment = 4;

    VS_INLINE void measure(Segment<double> s) {
      work_.spend(kCostOfSegment);
      VS_UNROLL for (int i = 0; i < kVectors; ++i) {
        gaps_[i] = lesser(gaps_[i], rough_squared_distance(load(group_.points_, i * kLanes), s));
      }
    }

    const PointGroup& group_;
    const Box<Vector> box_;
    const bool is_ring_;
    LimitedCounter& work_;
    std::array<Vector, kVectors> gaps_;
    std::array<Vector, kVectors> windings_;
  };

  const Point<Values>& points_;
  Values margin_;
  Values sure_;
  Values reach_;
  double widest_;
};
