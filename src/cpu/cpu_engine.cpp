// As for the Hamming scan, so that simd_target() can name its target.
#define HWY_WANT_AVX3_DL

#include "cpu/cpu_engine.h"

#include <hwy/targets.h>

#include "core/shapes/shape_index_build.h"
#include "core/shared_side.h"
#include "core/tracks/track_tree.h"
#include "cpu/curves/curve_search.h"
#include "cpu/shapes/shape_search.h"
#include "cpu/tracks/track_search.h"

namespace vs {

// The other jobs are opened beside their runs, in curves/curve_run.cpp and clue/clue.cpp.
std::unique_ptr<JoinRun> CpuEngine::open(const JoinJob& job, const Call& call) {
  return open_index(job, build_index(job, call), call);
}

Index build_index(const Geometries& /*b*/, const JoinJob& job, const Call& call) {
  const auto& metric = std::get<Metric>(job.measure);
  if (metric.is_between_nearest_points()) return build_shape_index(job, call);
  return metric.is_in_time() ? build_track_index(job, call) : build_curve_index(job, call);
}

std::unique_ptr<Searcher> make_searcher(const Geometries& /*b*/, const JoinJob& job, Index::Reader index,
                                        const Call& call) {
  const auto& metric = std::get<Metric>(job.measure);
  if (metric.is_between_nearest_points()) return make_shape_searcher(job, index, call);
  return metric.is_in_time() ? make_track_searcher(job, index, call) : make_curve_searcher(job, index, call);
}

Index build_index(const JoinJob& job, const Call& call) {
  return built_once(job.shared, index_product(job), call, [&](const Call& building) {
    return std::visit([&](const auto& b) { return build_index(b, job, building); }, job.b);
  });
}

std::unique_ptr<JoinRun> open_index(const JoinJob& job, Index index, const Call& call) {
  auto searcher = std::visit([&](const auto& b) { return make_searcher(b, job, index, call); }, job.b);
  return open_join_run(std::move(searcher), std::move(index), call);
}

// The better targets have the lower bits.
const char* simd_target() {
  const int64_t enabled = hwy::SupportedTargets();
  // In later releases of Highway, that call makes it dispatch to disabled targets again.
  hwy::GetChosenTarget().Update(enabled);
  const int64_t targets = enabled & HWY_TARGETS;
  return hwy::TargetName(targets & -targets);
}

}  // namespace vs
