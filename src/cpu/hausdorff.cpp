// A sample is settled once it is known to be no farther from the target than the farthest so far. Samples
// go through in tiles. Where the curves are apart, a few vertices of the target settle a whole tile; where
// they run together, the rest is settled by walking along both at once.
#include "cpu/hausdorff.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/hausdorff_rules.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/hausdorff.cpp"
#include <hwy/foreach_target.h>

#include "cpu/nearest_segment-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vs::HWY_NAMESPACE {
namespace {

class FarthestSample {
 public:
  FarthestSample(const Samples<double>& samples, const Outline& target, Bracket bracket, Pulse& pulse)
      : samples_(samples),
        target_(target),
        pulse_(pulse),
        search_(target, pulse),
        pace_(static_cast<double>(target.segment_count) / samples.count),
        ceiling_(bracket.ceiling),
        witnesses_{target.segment(0).from, target.segment(target.segment_count - 1).to} {
    raise(bracket.floor);
  }

  double find() {
    for (int first = 0; first < samples_.count && !is_done(); first += kTile) {
      tile_ = {samples_.x + first, samples_.y + first, std::min(kTile, samples_.count - first)};
      pulse_.set_share_done(static_cast<double>(first) / samples_.count);
      pulse_.spend(uint64_t{4} * tile_.count);
      runs_together_ = !settle_by_vertices();
      if (runs_together_) settle_by_walking();
    }
    return farthest_;
  }

 private:
  static constexpr int kTile = 256;
  static constexpr uint64_t kIndexBits = kTile - 1;

  [[nodiscard]] bool is_done() const { return farthest_ >= ceiling_; }

  void raise(double squared_distance) {
    farthest_ = squared_distance;
    settling_ = settling_distance(farthest_, target_.magnitude);
  }

  // Returns the segment that settles the sample.
  int measure(int sample) {
    const NearestSegment nearest = search_.find(tile_[sample], farthest_);
    if (nearest.squared_distance > farthest_) raise(nearest.squared_distance);
    bounds_[sample] = kSettled;
    return nearest.index;
  }

  // Measures the sample with the worst bound, and bounds the others by the vertex that this finds. Gives up
  // when that stops raising the distance.
  bool settle_by_vertices() {
    for (int i = 0; i < tile_.count; i += kLanes) {
      const Vector bound = squared_distance(load(tile_, i), splat(witnesses_[1]));
      store(choose(first_lanes(tile_.count - i), bound, splat(kSettled)), &bounds_[i]);
    }
    for (int patience = runs_together_ ? 2 : 8;;) {
      const uint64_t worst = tighten_bounds(witnesses_[0]);
      if (std::bit_cast<double>(worst | kIndexBits) <= settling_) return true;
      if (patience <= 0) return false;
      const auto sample = static_cast<int>(worst & kIndexBits);
      const double before = farthest_;
      witnesses_ = {nearer_end(tile_[sample], target_.segment(measure(sample))), witnesses_[0]};
      if (is_done()) return true;
      patience -= farthest_ > before ? 1 : 3;
    }
  }

  // Returns the bits of the worst bound, with its sample in place of the lowest ones.
  uint64_t tighten_bounds(Point<double> vertex) {
    const hn::RebindToUnsigned<Tag> words;
    const Vector index_bits = hn::BitCast(kTag, hn::Set(words, kIndexBits));
    auto indexes = hn::Iota(words, 0);
    Vector worst = splat(2 * kSettled);
    for (int i = 0; i < tile_.count; i += kLanes) {
      const Vector bound = lesser(load(&bounds_[i]), squared_distance(load(tile_, i), splat(vertex)));
      store(bound, &bounds_[i]);
      worst = greater(worst, hn::Or(hn::AndNot(index_bits, bound), hn::BitCast(kTag, indexes)));
      indexes = indexes + hn::Set(words, kLanes);
    }
    return std::bit_cast<uint64_t>(greatest_lane(worst));
  }

  void settle_by_walking() {
    for (int i = 0; i < tile_.count; i += kLanes) {
      const Mask open = load(&bounds_[i]) > splat(settling_);
      if (!any(open)) {
        cursor_ += direction_ * static_cast<int>(pace_ * kLanes);
        continue;
      }
      const Point<Vector> p = load(tile_, i);
      Mask left = walk(p, open);
      if (!any(left)) continue;
      do {
        const auto lane = static_cast<int>(hn::FindFirstTrue(kTag, left));
        cursor_ = measure(i + lane);
        if (is_done()) return;
        left = both(hn::AndNot(first_lanes(lane + 1), left), is_beyond(p, cursor_));
      } while (any(left));
      direction_ = cursor_ < std::exchange(last_found_, cursor_) ? -1 : 1;
    }
  }

  // Tries the segments from the cursor on, each against a vector of samples. Returns the lanes still open.
  Mask walk(Point<Vector> p, Mask open) {
    const int limit = static_cast<int>(std::min(8 + 2 * pace_ * kLanes, 64.0));
    int segment = std::clamp(cursor_, 0, target_.segment_count - 1);
    for (int step = 0; step < limit && segment >= 0 && segment < target_.segment_count; ++step) {
      open = both(open, is_beyond(p, segment));
      if (!any(open)) break;
      segment += direction_;
    }
    cursor_ = segment;
    return open;
  }

  [[nodiscard]] Mask is_beyond(Point<Vector> p, int segment) const {
    return squared_distance(p, splat(target_.segment(segment))) > splat(farthest_);
  }

  const Samples<double>& samples_;
  const Outline& target_;
  Pulse& pulse_;
  SegmentSearch search_;
  const double pace_;  // segments a sample
  const double ceiling_;

  double farthest_ = 0;
  double settling_ = 0;
  std::array<Point<double>, 2> witnesses_;  // the latest vertices found
  bool runs_together_ = false;
  int cursor_ = 0;
  int last_found_ = 0;
  int direction_ = 1;

  Samples<double> tile_;
  alignas(64) std::array<double, kTile> bounds_;  // squared distances to some vertex, or kSettled
};

double find_farthest(const Samples<double>& samples, const Outline& target, Bracket bracket, Pulse& pulse) {
  return FarthestSample(samples, target, bracket, pulse).find();
}

}  // namespace
}  // namespace vs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vs {

HWY_EXPORT(find_farthest);

double squared_directed_hausdorff(const Samples<double>& samples, const Outline& target, Bracket bracket,
                                  Pulse& pulse) {
  return HWY_DYNAMIC_DISPATCH(find_farthest)(samples, target, bracket, pulse);
}

}  // namespace vs
#endif
