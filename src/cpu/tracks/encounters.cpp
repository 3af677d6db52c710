#include "cpu/tracks/encounters.h"

#include <algorithm>
#include <optional>

#include "core/tracks/time_sweep.h"
#include "core/work_counter.h"

namespace vs {
namespace {

template <bool kOnSphere>
double time_at(const Stretch<kOnSphere>& stretch, double share) {
  return share < 1 ? lesser(stretch.start + share * (stretch.end - stretch.start), stretch.end) : stretch.end;
}

// The share of the stretch at which the distance rises above the limit, between `inner`, where it is within
// the limit, and `outer`, which is 0 or 1.
template <bool kOnSphere>
double limit_crossing(const Stretch<kOnSphere>& stretch, double inner, double outer, double max_distance,
                      double squared_limit) {
  const Position& at_outer = outer == 0 ? stretch.first : stretch.last;
  if (dot(at_outer, at_outer) <= squared_limit) return outer;
  if (kOnSphere) {
    constexpr int kHalvings = 52;
    for (int i = 0; i < kHalvings; ++i) {
      const double middle = (inner + outer) / 2;
      (stretch.squared_at(middle) <= squared_limit ? inner : outer) = middle;
    }
    return inner;
  }
  const double vertex = stretch.vertex();
  const double slack = max_distance * max_distance - stretch.squared_at(vertex);
  const double half = slack > 0 ? std::sqrt(slack / squared_distance(stretch.first, stretch.last)) : 0;
  return outer == 0 ? std::clamp(vertex - half, 0.0, inner) : std::clamp(vertex + half, inner, 1.0);
}

}  // namespace

void for_each_encounter(const TrackSet& a, const TrackSet& b, const Space& space, double max_distance,
                        InterruptCheck& interrupts, const std::function<void(const Encounter&)>& take) {
  const double limit = space.squared_limit(max_distance);
  std::optional<Encounter> open;
  InterruptCounter counter{interrupts};
  TimeSweep{a.chains_of(0), b.chains_of(0)}.run(a, b, limit, counter, [&](const auto& stretch) {
    const Moment nearest = stretch.nearest();
    if (nearest.squared > limit) return;
    const auto edge = [&](double outer) {
      return time_at(stretch, limit_crossing(stretch, nearest.share, outer, max_distance, limit));
    };
    const Encounter own{edge(0), edge(1), time_at(stretch, nearest.share), space.distance(nearest.squared)};
    if (open && own.start <= open->end) {
      const Encounter& nearer = own.distance < open->distance ? own : *open;
      open = Encounter{open->start, own.end, nearer.closest, nearer.distance};
      return;
    }
    if (open) take(*open);
    open = own;
  });
  if (open) take(*open);
}

}  // namespace vs
