#include "cpu/curves/curve_side.h"

#include "core/parallel.h"
#include "core/shapes/shape_distance.h"

namespace vs {
namespace {

void for_each_curve(const Call& call, uint64_t count, auto step) {
  parallel_for(call, count, 16, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
    for (uint64_t curve = range.begin; curve < range.end; ++curve) step(curve, interrupts);
  });
}

void for_each_curve(InterruptCheck& interrupts, uint64_t count, auto step) {
  for (uint64_t curve = 0; curve < count; ++curve) step(curve, interrupts);
}

}  // namespace

template <class Threads>
void CurveSide::build_trees(const Metric& metric, Threads& threads) {
  if (metric.is_between_nearest_points()) {
    with_surface(metric.space,
                 [&](auto space) { std::get<ShapeTrees<space>>(shape_trees_).build(curves_, threads); });
    return;
  }
  with_space(metric.space.kind(), [&](auto space) {
    auto& trees = std::get<SegmentTrees<space>>(trees_);
    trees.lay_out(curves_, {0, curves_.size()}, metric.vertices_only);
    for_each_curve(threads, curves_.size(),
                   [&](uint64_t curve, InterruptCheck& interrupts) { trees.build(curve, interrupts); });
  });
}

void CurveSide::prepare(const Metric& metric, SideName name, const Call& call) {
  if (!needs_trees(metric, name)) return;
  if (metric.is_in_time()) {
    InterruptCheck interrupts(call.monitor);
    return prepare(metric, name, interrupts);
  }
  build_trees(metric, call);
  has_trees_ = true;
}

void CurveSide::prepare(const Metric& metric, SideName name, InterruptCheck& interrupts) {
  if (has_trees_ || !needs_trees(metric, name)) return;
  if (metric.is_in_time()) {
    tracks_.build(curves_, metric.space, interrupts);
  } else {
    build_trees(metric, interrupts);
  }
  has_trees_ = true;
}

}  // namespace vs
