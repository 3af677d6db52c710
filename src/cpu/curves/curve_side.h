#pragma once

#include <cstdint>
#include <tuple>

#include "core/curves/curve_job.h"
#include "core/curves/samples.h"
#include "core/shapes/shape_trees.h"
#include "core/tracks/track_set.h"
#include "cpu/curves/segment_tree.h"

namespace vs {

enum class SideName : uint8_t { kA, kB };

// Whether the metric looks for the nearest segments of this side's curves.
inline bool needs_trees(const Metric& metric, SideName name) {
  return !metric.is_coupling() && (name == SideName::kB || !metric.directed);
}

// Whether a pair cannot build what it needs by itself.
inline bool needs_prepared_sides(const Metric& metric) {
  return metric.is_between_nearest_points() || metric.is_in_time();
}

// Only the one for the curves' space ever takes memory.
using TreesInEachSpace = std::tuple<SegmentTrees<kPlane>, SegmentTrees<k3D>, SegmentTrees<kSphere>>;

// The curves of one side, and what was built from them ahead of time. Threads may share one.
class CurveSide {
 public:
  CurveSide(const Geometries& curves, Budget& budget)
      : curves_(curves), trees_(budget, budget, budget), shape_trees_(budget, budget), tracks_(budget) {}

  // Builds at once whatever the metric needs of this side, which pays where a curve is in many pairs.
  // Without it each pair builds its own, while it is in the cache.
  void prepare(const Metric& metric, SideName name, const Call& call);

  // The same on this thread alone, unless it is done already.
  void prepare(const Metric& metric, SideName name, InterruptCheck& interrupts);

  // Takes the place of prepare() for a side b whose trees are in an index.
  template <SpaceKind kSpace>
  void read_trees(Index::Reader& index, const Metric& metric) {
    std::get<SegmentTrees<kSpace>>(trees_).read(index);
    has_trees_ = needs_trees(metric, SideName::kB);
  }

  // Turns to other curves, unprepared, and keeps its memory.
  void reset(const Geometries& curves) {
    curves_ = curves;
    has_trees_ = false;
  }

  [[nodiscard]] const Geometries& curves() const { return curves_; }
  [[nodiscard]] bool has_trees() const { return has_trees_; }
  template <SpaceKind kSpace>
  [[nodiscard]] const SegmentTrees<kSpace>& trees() const {
    return std::get<SegmentTrees<kSpace>>(trees_);
  }
  // For `l2`, which needs its sides prepared.
  template <SpaceKind kSpace>
  [[nodiscard]] const ShapeSide<kSpace>& shapes() const {
    return std::get<ShapeTrees<kSpace>>(shape_trees_).side();
  }
  // Likewise for `approach`.
  [[nodiscard]] const TrackSet& tracks() const { return tracks_.set(); }

 private:
  // On those of a Call, or on the one that has an InterruptCheck.
  template <class Threads>
  void build_trees(const Metric& metric, Threads& threads);

  Geometries curves_;
  TreesInEachSpace trees_;
  std::tuple<ShapeTrees<kPlane>, ShapeTrees<kSphere>> shape_trees_;
  CutTracks tracks_;
  bool has_trees_ = false;
};

// A curve that has parts.
struct SideCurve {
  const CurveSide& side;
  uint64_t index;

  template <SpaceKind kSpace>
  [[nodiscard]] Samples<double, kSpace> samples() const {
    return samples_of<kSpace>(side.curves(), index);
  }
};

}  // namespace vs
