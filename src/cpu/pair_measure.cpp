#include "cpu/pair_measure.h"

#include <algorithm>

#include "core/parallel.h"
#include "cpu/frechet.h"
#include "cpu/hausdorff.h"

namespace vs {
namespace {

bool needs_outlines(const CurveOptions& options, SideName name) {
  return options.measure == Measure::kHausdorff && (name == SideName::kB || !options.directed);
}

Samples<double> samples_of(SideCurve curve) { return samples_of(curve.side.curves(), curve.index); }

size_t scratch_bytes(const CurveOptions& options, const CurveSide& a, const CurveSide& b) {
  if (options.measure == Measure::kFrechet) return (b.curves().longest() + Curves::kPadding) * sizeof(double);
  const auto unprepared = [&](const CurveSide& side, SideName name) {
    return needs_outlines(options, name) && side.outlines() == nullptr ? side.curves().longest() : 0;
  };
  return Outlines::bytes_for(std::max(unprepared(a, SideName::kA), unprepared(b, SideName::kB)));
}

}  // namespace

void CurveSide::prepare(const CurveOptions& options, SideName name, const Call& call) {
  if (!needs_outlines(options, name)) return;
  outlines_.lay_out(curves_, {0, curves_.size()}, options.vertices_only);
  parallel_for(call, curves_.size(), 16, [&](Range range, int /*worker*/, Pulse& pulse) {
    for (uint64_t curve = range.begin; curve < range.end; ++curve) outlines_.build(curve, pulse);
  });
  has_outlines_ = true;
}

void CurveSide::prepare(const CurveOptions& options, SideName name, Pulse& pulse) {
  if (has_outlines_ || !needs_outlines(options, name)) return;
  outlines_.lay_out(curves_, {0, curves_.size()}, options.vertices_only);
  for (uint64_t curve = 0; curve < curves_.size(); ++curve) outlines_.build(curve, pulse);
  has_outlines_ = true;
}

void CurveSide::reset(const Curves& curves) {
  curves_ = curves;
  has_outlines_ = false;
}

PairMeasure::PairMeasure(const CurveOptions& options, Budget& budget)
    : options_(options), row_(budget), outline_(budget) {}

int PairMeasure::affordable_threads(const CurveOptions& options, const CurveSide& a, const CurveSide& b,
                                    const Call& call) {
  // Buffers grow by half, so allow for twice.
  const uint64_t affordable = call.memory.available() / (2 * scratch_bytes(options, a, b));
  return static_cast<int>(std::clamp<uint64_t>(affordable, 1, call.threads));
}

double PairMeasure::measure(SideCurve a, SideCurve b, Bracket bracket, Pulse& pulse) {
  pulse.spend(32);
  if (options_.measure == Measure::kFrechet) {
    return squared_frechet(samples_of(a), samples_of(b), options_, bracket, row_, pulse);
  }
  bracket.floor = squared_directed_hausdorff(samples_of(a), outline_of(b, pulse), bracket, pulse);
  if (options_.directed || bracket.floor >= bracket.ceiling) return bracket.floor;
  return squared_directed_hausdorff(samples_of(b), outline_of(a, pulse), bracket, pulse);
}

// Good until the next call.
const Outline& PairMeasure::outline_of(SideCurve curve, Pulse& pulse) {
  if (const Outlines* prepared = curve.side.outlines()) return (*prepared)[curve.index];
  outline_.lay_out(curve.side.curves(), {curve.index, curve.index + 1}, options_.vertices_only);
  outline_.build(curve.index, pulse);
  return outline_[curve.index];
}

}  // namespace vs
