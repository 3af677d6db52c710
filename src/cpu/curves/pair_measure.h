// The distance of one pair of curves, for batches, joins and scalars alike.
#pragma once

#include <cstdint>
#include <tuple>

#include "core/curves/curve_job.h"
#include "core/curves/samples.h"
#include "core/points/bracket.h"
#include "cpu/curves/hausdorff.h"
#include "cpu/curves/outline.h"

namespace vs {

enum class SideName : uint8_t { kA, kB };

// Only the one for the curves' space ever takes memory.
using OutlinesInEachSpace = std::tuple<Outlines<kPlane>, Outlines<kSphere>>;

// The curves of one side, and what was built from them ahead of time. Threads may share one.
class CurveSide {
 public:
  CurveSide(const Curves& curves, Budget& budget) : curves_(curves), outlines_(budget, budget) {}

  // Builds at once whatever the measure needs of this side, which pays where a curve is in many pairs.
  // Without it each pair builds its own, while it is in the cache.
  void prepare(const CurveOptions& options, SideName name, const Call& call);

  // The same on this thread alone, unless it is done already.
  void prepare(const CurveOptions& options, SideName name, Pulse& pulse);

  // Turns to other curves, unprepared, and keeps its memory.
  void reset(const Curves& curves) {
    curves_ = curves;
    has_outlines_ = false;
  }

  [[nodiscard]] const Curves& curves() const { return curves_; }
  [[nodiscard]] bool has_outlines() const { return has_outlines_; }
  template <int kAxes>
  [[nodiscard]] const Outlines<kAxes>& outlines() const {
    return std::get<Outlines<kAxes>>(outlines_);
  }

 private:
  Curves curves_;
  OutlinesInEachSpace outlines_;
  bool has_outlines_ = false;
};

// A curve that has parts.
struct SideCurve {
  const CurveSide& side;
  uint64_t index;

  template <int kAxes>
  [[nodiscard]] Samples<double, kAxes> samples() const {
    return samples_of<kAxes>(side.curves(), index);
  }
};

// Holds scratch space, so each thread needs its own. Limits are squared, as a Ruler gives them.
class alignas(64) PairMeasure {
 public:
  PairMeasure(const CurveOptions& options, Budget& budget);

  // How many threads, up to call.threads and at least one, have room for their scratch space.
  static int affordable_threads(const CurveOptions& options, const CurveSide& a, const CurveSide& b,
                                const Call& call);

  // Exact if it is at most `limit`; else anything above the limit, as soon as that is certain.
  double squared_distance(SideCurve a, SideCurve b, Pulse& pulse, double limit = kInfinity<double>) {
    return measure(a, b, limit < kInfinity<double> ? Bracket::up_to(limit) : Bracket{}, pulse);
  }

  // Whether the squared distance is at most `limit`, as soon as either answer is certain.
  bool is_within(SideCurve a, SideCurve b, Pulse& pulse, double limit) {
    return limit == kInfinity<double> || measure(a, b, Bracket::around(limit), pulse) <= limit;
  }

 private:
  double measure(SideCurve a, SideCurve b, Bracket bracket, Pulse& pulse);
  template <int kAxes>
  double measure_in(SideCurve a, SideCurve b, Bracket bracket, Pulse& pulse);
  template <int kAxes>
  double farthest_from(SideCurve target, const Samples<double, kAxes>& samples, Bracket bracket, Pulse& pulse,
                       Shares shares);
  template <int kAxes>
  const Outline<kAxes>& outline_of(SideCurve curve, Pulse& pulse);

  CurveOptions options_;
  Buffer<double> row_;
  OutlinesInEachSpace outline_;
};

}  // namespace vs
