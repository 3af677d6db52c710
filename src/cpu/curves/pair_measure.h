// The distance of one pair of curves, for batches, joins and scalars alike.
#pragma once

#include "core/curves/bracket.h"
#include "core/metric.h"
#include "core/shapes/shape_distance.h"
#include "cpu/curves/curve_side.h"
#include "cpu/curves/farthest_sample.h"

namespace vs {

// Holds scratch space, so each thread needs its own. Limits are scores, from score_limit(). Under `l2`, which
// needs its sides prepared, a score is the distance itself. Under `approach` it is NaN for a pair that never
// comes within the limit.
class alignas(64) PairMeasure {
 public:
  PairMeasure(const Metric& metric, Budget& budget);

  // How many threads, up to call.threads and at least one, have room for their scratch space.
  static int affordable_threads(const Metric& metric, const CurveSide& a, const CurveSide& b,
                                const Call& call);

  [[nodiscard]] const Metric& metric() const { return metric_; }
  void set_space(const Space& space) {
    metric_.space = space;
    shape_distance_ = ShapeDistance(space);
  }

  double distance(SideCurve a, SideCurve b, InterruptCheck& interrupts) {
    return distance_of(score(a, b, interrupts));
  }

  [[nodiscard]] double distance_of(double score) const {
    return metric_.is_between_nearest_points() || std::isnan(score) ? score : metric_.distance(score);
  }

  [[nodiscard]] double score_limit(double max_distance) const {
    return metric_.is_between_nearest_points() ? max_distance : metric_.score_limit(max_distance);
  }

  // Exact if it is at most `limit`; else anything above the limit, as soon as that is certain.
  double score(SideCurve a, SideCurve b, InterruptCheck& interrupts, double limit = kInfinity<double>) {
    return measure(a, b, limit < kInfinity<double> ? Bracket::up_to(limit) : Bracket{}, interrupts);
  }

  // Whether the score is at most `limit`, as soon as either answer is certain.
  bool is_within(SideCurve a, SideCurve b, InterruptCheck& interrupts, double limit) {
    return (limit == kInfinity<double> && !metric_.is_in_time()) ||
           measure(a, b, Bracket::around(limit), interrupts) <= limit;
  }

 private:
  double measure(SideCurve a, SideCurve b, Bracket bracket, InterruptCheck& interrupts);
  template <SpaceKind kSpace>
  double measure_in(SideCurve a, SideCurve b, Bracket bracket, InterruptCheck& interrupts);
  template <SpaceKind kSpace>
  double measure_continuously(SideCurve a, SideCurve b, Bracket bracket, InterruptCheck& interrupts);
  template <SpaceKind kSpace>
  double score_to(SideCurve target, const Samples<double, kSpace>& samples, Bracket bracket,
                  InterruptCheck& interrupts, Shares shares);
  template <SpaceKind kSpace>
  double farthest_from(SideCurve target, const Samples<double, kSpace>& samples, Bracket bracket,
                       InterruptCheck& interrupts, Shares shares);
  template <SpaceKind kSpace>
  SegmentTree<kSpace> tree_of(SideCurve curve, InterruptCheck& interrupts);

  Metric metric_;
  ShapeDistance shape_distance_{metric_.space};
  Buffer<double> row_;  // of a grid, or of the samples' scores
  TreesInEachSpace tree_;
};

}  // namespace vs
