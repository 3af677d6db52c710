// What must hold of any two geometries that the reader accepts, under each family of metrics.
#pragma once

#include <algorithm>
#include <cmath>

#include "cpu/cpu_engine.h"
#include "cpu/curves/match_path.h"
#include "cpu/curves/witness.h"
#include "cpu/shapes/shape_search.h"
#include "cpu/tracks/encounters.h"
#include "test/faults/fuzz_targets.h"
#include "test/support/brute_force.h"
#include "test/support/continuous_by_brute_force.h"
#include "test/support/join_rows.h"
#include "test/support/l2_by_brute_force.h"

namespace vs::test {

// Each check throws std::logic_error for what it finds.
class PairChecks {
 public:
  // Both are of the same two geometries, which have parts: as gathered for the metric, and as flat vertices.
  PairChecks(const Geometries& gathered, const Geometries& vertices, const Metric& metric)
      : gathered_(gathered), vertices_(vertices), metric_(metric) {
    if (needs_prepared_sides(metric)) side_.prepare(metric, SideName::kB, interrupts_);
    distance_ = measure_.distance(a_, b_, interrupts_);
  }

  void run() {
    require(distance_ >= 0 || (metric_.is_in_time() && std::isnan(distance_)), "a distance is no number");
    if (!has_usual_longitudes()) return;
    check_thresholds();
    check_join();
    if (metric_.is_between_nearest_points()) return check_shapes();
    if (metric_.is_in_time()) return check_tracks();
    if (metric_.continuous) return check_continuous();
    check_samples();
    if (metric_.is_coupling()) check_match_path();
  }

 private:
  using Wide = long double;

  void check_thresholds() {
    const auto is_within = [&](double limit) {
      return measure_.is_within(a_, b_, interrupts_, measure_.score_limit(limit));
    };
    if (std::isnan(distance_)) return require(!is_within(kInfinity<double>), "tracks of other times meet");
    require(is_within(distance_), "a pair is not within its distance");
    require(distance_ == 0 || !is_within(std::nextafter(distance_, 0.0)),
            "a pair is within less than its distance");
    require(!metric_.may_swap_values() || measure_.distance(b_, a_, interrupts_) == distance_,
            "a distance changes with the order of the pair");
  }

  // Both are side b and the probes, and neither may match itself.
  [[nodiscard]] std::optional<double> joined(JoinRun& run, double max_distance) const {
    const std::vector<Match> matches =
        matches_of(run, {.a = gathered_, .max_distance = max_distance, .is_self = true});
    return matches.empty() || matches[0].a != 0 ? std::nullopt : std::optional(matches[0].distance);
  }

  void check_join() const {
    const JoinJob job{metric_, gathered_};
    const auto run = CpuEngine().open(job, context_.call);
    if (std::isnan(distance_)) return require(!joined(*run, kInfinity<double>), "tracks of other times join");
    require(joined(*run, distance_) == distance_, "a join differs from its pair");
  }

  void check_samples() {
    if (metric_.space.uses_z) return;
    require(
        distance_ == brute_force(shape_of(vertices_, 0), shape_of(vertices_, 1), metric_, gathered_.steps),
        "a distance differs from brute force");
    if (!metric_.is_maximum()) return;
    const Segment<double> line = find_witness(a_, b_, metric_, context_.call.memory, interrupts_);
    require(std::isfinite(line.from.x + line.from.y + line.to.x + line.to.y), "a witness is not finite");
  }

  void check_match_path() {
    const Buffer<Cell> path = find_match_path(a_, b_, metric_, context_.call.memory, interrupts_);
    Cell last{-1, path[0].column - 1};
    for (const Cell cell : path) {
      const int down = cell.row - last.row;
      require(down >= 0 && std::max(down, std::abs(cell.column - last.column)) == 1 &&
                  static_cast<uint64_t>(cell.column) < gathered_.sample_count(1),
              "a match path jumps");
      last = cell;
    }
    require(static_cast<uint64_t>(last.row) + 1 == gathered_.sample_count(0), "a match path ends early");
  }

  void check_continuous() const {
    constexpr uint64_t kMostCells = 100;
    if (metric_.space.uses_z || gathered_.sample_count(0) * gathered_.sample_count(1) > kMostCells) return;
    const auto expected = continuous_by_brute_force(shape_of(vertices_, 0), shape_of(vertices_, 1), metric_);
    require(std::abs(distance_ - expected.distance) <= 1e-9 * expected.diagonal + 1e-145,
            "a continuous distance differs from brute force");
  }

  void check_shapes() const {
    if (metric_.space.kind() == kPlane) {
      // The brute force is exact only for coordinates that are not too unlike in size.
      const auto is_moderate = [](double v) { return v == 0 || (std::abs(v) > 1e-60 && std::abs(v) < 1e60); };
      require(!std::ranges::all_of(vertices_.x, is_moderate) ||
                  !std::ranges::all_of(vertices_.y, is_moderate) ||
                  distance_ == planar_l2(areas_of(0), areas_of(1)),
              "a distance of shapes differs from brute force");
    } else if (metric_.space.ellipsoid.minor == metric_.space.radius && is_in_one_region()) {
      require(std::abs(distance_ / metric_.space.radius - spherical_l2(areas_of(0), areas_of(1))) < 1e-11,
              "a distance on the sphere differs from brute force");
    }
    if (is_of_one_kind(0) && is_of_one_kind(1)) check_verdicts();
  }

  // Only such shapes are given verdicts.
  [[nodiscard]] bool is_of_one_kind(uint64_t which) const {
    const auto roles = gathered_.roles.subspan(gathered_.geometry_starts[which], gathered_.part_count(which));
    return std::ranges::count(roles, kOpen) % std::ssize(roles) == 0;
  }

  // A verdict may be in doubt, but not wrong.
  void check_verdicts() const {
    const JoinJob job{metric_, gathered_};
    const bool is_flat = metric_.space.kind() == kPlane;
    const double margin = 1e-12 * (is_flat ? largest_coordinate() : metric_.space.radius) + 1e-140;
    RelationTest test{Relation::kNear, margin, 1e-12};
    const auto run = open_relation_run(job, test, context_.call);
    const auto verdict = [&](Relation relation, double distance) {
      test.relation = relation;
      test.largest_distance = distance;
      return joined(*run, kInfinity<double>);
    };
    require(verdict(Relation::kNear, distance_).has_value(), "shapes are surely not within their distance");
    require(distance_ == 0 || verdict(Relation::kNear, std::nextafter(distance_, 0.0)).value_or(0) >= 0,
            "shapes are surely within less than their distance");
    if (!is_flat) return;
    require(distance_ > 0 || verdict(Relation::kIntersects, 0).has_value(), "shapes that meet surely do not");
    for (const Relation relation : {Relation::kIntersects, Relation::kContains, Relation::kWithin})
      require(verdict(relation, 0).value_or(0) >= 0 || distance_ == 0, "shapes that are apart surely meet");
  }

  void check_tracks() {
    if (metric_.space.kind() != kSphere) {
      const Wide expected = approach_by_brute_force();
      require(std::isinf(expected) ? std::isnan(distance_)
                                   : std::abs(distance_ - expected) <= 1e-9 * diagonal() + 1e-145,
              "an approach differs from brute force");
    }
    Geometries second = gathered_;
    second.geometry_starts = second.geometry_starts.subspan(1);
    const CutTracks b(second, metric_.space, context_.call);
    double last_end = -kInfinity<double>;
    double least = std::numeric_limits<double>::quiet_NaN();
    const double reach = std::isnan(distance_) ? kInfinity<double> : 2 * distance_;
    for_each_encounter(side_.tracks(), b.set(), metric_.space, reach, interrupts_, [&](const Encounter& e) {
      require(last_end < e.start && e.start <= e.closest && e.closest <= e.end,
              "encounters are out of order");
      last_end = e.end;
      least = std::fmin(least, e.distance);
    });
    require(std::isnan(distance_) ? std::isnan(least) : least == distance_,
            "the closest encounter is not the approach");
  }

  // The first and last fix of each leg, or of a fix on its own.
  [[nodiscard]] std::vector<std::array<uint64_t, 2>> legs_of(uint64_t track) const {
    std::vector<std::array<uint64_t, 2>> legs;
    for (uint64_t part = gathered_.geometry_starts[track]; part < gathered_.geometry_starts[track + 1];
         ++part) {
      const uint64_t first = gathered_.part_starts[part];
      for (uint64_t i = first; i < gathered_.part_starts[part + 1]; ++i)
        legs.push_back({std::max(i, first + 1) - 1, i});
    }
    return legs;
  }

  // In flat space. Infinite if the tracks share no time.
  [[nodiscard]] Wide approach_by_brute_force() const {
    const auto m = gathered_.m;
    Wide least = kInfinity<Wide>;
    const auto others = legs_of(1);
    for (const auto& p : legs_of(0)) {
      for (const auto& q : others) {
        const Wide start = std::max(m[p[0]], m[q[0]]);
        const Wide end = std::min(m[p[1]], m[q[1]]);
        if (start > end) continue;
        const auto apart = [&](int axis, Wide time) {
          const auto values = gathered_.coordinates(axis);
          const auto moved = [&](const auto& leg) -> Wide {
            const auto [i, j] = leg;
            return i == j ? 0 : (time - m[i]) / (Wide{m[j]} - m[i]) * (Wide{values[j]} - values[i]);
          };
          return (Wide{values[p[0]]} - values[q[0]]) + (moved(p) - moved(q));
        };
        Wide closing = 0;
        Wide squared_way = 0;
        for (int axis = 0; axis < gathered_.axes(); ++axis) {
          const Wide way = apart(axis, end) - apart(axis, start);
          closing -= way * apart(axis, start);
          squared_way += way * way;
        }
        const Wide share = squared_way > 0 ? std::clamp<Wide>(closing / squared_way, 0, 1) : 0;
        Wide distance = 0;
        for (int axis = 0; axis < gathered_.axes(); ++axis)
          distance = std::hypot(distance, (1 - share) * apart(axis, start) + share * apart(axis, end));
        least = std::min(least, distance);
      }
    }
    return least;
  }

  [[nodiscard]] std::span<const double> samples_on(int axis) const {
    return gathered_.coordinates(axis).subspan(Geometries::kPadding, gathered_.total_samples());
  }

  [[nodiscard]] double diagonal() const {
    double length = 0;
    for (int axis = 0; axis < gathered_.axes(); ++axis) {
      const auto [low, high] = std::ranges::minmax(samples_on(axis));
      length = std::hypot(length, high - low);
    }
    return length;
  }

  [[nodiscard]] double largest_coordinate() const {
    return diagonal() + std::abs(samples_on(0)[0]) + std::abs(samples_on(1)[0]);
  }

  // PostGIS brings those of a geography into range. A huge one has no direction that two formulas agree on.
  [[nodiscard]] bool has_usual_longitudes() const {
    return metric_.space.kind() != kSphere || !metric_.is_between_nearest_points() ||
           std::ranges::all_of(vertices_.x, [](double degrees) { return std::abs(degrees) <= 360; });
  }

  // The brute force on the sphere takes latitudes in range, and places under 90 degrees apart.
  [[nodiscard]] bool is_in_one_region() const {
    return diagonal() < 1.4 &&
           std::ranges::all_of(vertices_.y, [](double degrees) { return std::abs(degrees) <= 90; });
  }

  [[nodiscard]] Geometry areas_of(uint64_t which) const {
    Geometry all{GeometryType::kCollection};
    uint64_t number = vertices_.geometry_starts[which];
    for (const Part& part : shape_of(vertices_, which)) {
      const PartRole role = vertices_.role(number++);
      if (role != kHole)
        all.members.push_back({role == kShell ? GeometryType::kPolygon : GeometryType::kLine});
      require(role != kHole || (!all.members.empty() && all.members.back().type == GeometryType::kPolygon),
              "a hole has no shell");
      all.members.back().parts.push_back(part);
    }
    return all;
  }

  const Geometries gathered_;
  const Geometries vertices_;
  const Metric metric_;
  const TestCall context_;
  InterruptCheck interrupts_{context_.call.monitor};
  CurveSide side_{gathered_, context_.call.memory};
  const SideCurve a_{side_, 0};
  const SideCurve b_{side_, 1};
  PairMeasure measure_{metric_, context_.call.memory};
  double distance_ = 0;
};

}  // namespace vs::test
