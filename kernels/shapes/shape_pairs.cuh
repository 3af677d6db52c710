// The exact test of pairs of shapes on the card.
#pragma once

#include <memory>
#include <span>

#include "core/engine.h"
#include "core/shapes/shape_distance.h"
#include "kernels/shapes/device_shapes.cuh"

namespace vs::gpu {

// The distance that marks a pair as not to be measured.
constexpr double kSkipped = -1;

// The pairs are on the card. Each names a shape of either side, and the farthest distance that is of
// interest. That is replaced by the pair's own: perhaps infinity where it is farther or skipped, and NaN for
// a shape without parts.
template <SpaceKind kSpace>
void measure_pairs(const Stream& stream, const ShapeDistance& measure, const MirroredShapes<kSpace>& a,
                   const MirroredShapes<kSpace>& b, std::span<Match> pairs, double share_done);

std::unique_ptr<CurveRun> open_shape_run(const Card& card, const CurveJob& job, const Call& call);

}  // namespace vs::gpu
