// PostGIS's Hausdorff distance is ours, up to rounding. Its Fréchet distance is never smaller than ours, but
// in GEOS 3.14 it can be larger, so there we only rule pairs out.
#include "pg/postgis/curve_stand_in.h"

#include <algorithm>

#include "core/error.h"
#include "core/metrics/frechet.h"
#include "core/metrics/hausdorff.h"
#include "core/metrics/metric_options.h"
#include "pg/curves/curve_pair.h"
#include "pg/detoasted.h"
#include "pg/metric_functions.h"
#include "pg/postgis/postgis_stand_in.h"

namespace vs::pg {
namespace {

SpaceOptions options_of(PostgisCurveMetric metric, double densify) {
  const SpaceOptions options{
      .metric = {.kind = metric == PostgisCurveMetric::kFrechet ? Frechet::kKind : Hausdorff::kKind,
                 .densify = densify}};
  steps_for(options.metric);  // checks `densify`
  return options;
}

// Leaves unusual curves to PostGIS. GEOS's Fréchet distance is sound only between single lines or rings.
double checked_largest_coordinate(const SerializedGeometry& geometry, PostgisCurveMetric metric,
                                  InterruptCheck& interrupts) {
  const GeometrySummary summary = summarize(geometry, interrupts);
  if (!summary.is_plain ||
      (metric == PostgisCurveMetric::kFrechet && (summary.parts > 1 || summary.vertices == 1)))
    leave_to_postgis();
  return summary.largest_coordinate();
}

Thresholds thresholds_of(PostgisCurveMetric metric, double distance, double largest_coordinate) {
  const double margin = kPlaneMargin * (1 + largest_coordinate + distance);
  return {distance + margin, metric == PostgisCurveMetric::kFrechet ? -1 : distance - margin};
}

bool is_finite_distance(double distance) { return distance >= 0 && distance < kInfinity<double>; }

class CurveStandIn final : public PostgisStandIn {
 public:
  CurveStandIn(const char* function, PostgisCurveMetric metric, double densify)
      : PostgisStandIn(make_join_kind(function, options_of(metric, densify))), metric_(metric) {}

  [[nodiscard]] bool takes(double distance) const override { return is_finite_distance(distance); }
  [[nodiscard]] Thresholds thresholds(double distance) const override {
    return thresholds_of(metric_, distance, largest_coordinate());
  }

 private:
  bool add(const SerializedGeometry& geometry, Datum value, ValueBatch& batch,
           InterruptCheck& interrupts) override {
    if (geometry.is_empty()) return false;
    note_coordinate(checked_largest_coordinate(geometry, metric_, interrupts));
    return batch.add(value, interrupts);
  }

  const PostgisCurveMetric metric_;
};

std::optional<bool> decide(const Arguments& args) {
  const double distance = args.float8(2, "distance");
  const auto metric =
      args.boolean(3, "is_frechet") ? PostgisCurveMetric::kFrechet : PostgisCurveMetric::kHausdorff;
  const Datum first = fetched(args.datum(0));
  const Datum second = fetched(args.datum(1));
  const SerializedGeometry a{Detoasted(first).bytes()};
  const SerializedGeometry b{Detoasted(second).bytes()};
  if (!is_finite_distance(distance) || a.is_empty() || b.is_empty()) return std::nullopt;

  SqlCall sql(args.function());
  const Thresholds thresholds =
      thresholds_of(metric, distance,
                    std::max(checked_largest_coordinate(a, metric, sql.interrupts()),
                             checked_largest_coordinate(b, metric, sql.interrupts())));
  LOCAL_FCINFO(values, 2);
  InitFunctionCallInfoData(*values, args.info()->flinfo, 2, InvalidOid, nullptr, nullptr);
  values->args[0] = {first, false};
  values->args[1] = {second, false};
  CurvePair pair({values, args.function()}, options_of(metric, args.float8(4, "densify")));
  pair->gather({values, args.function()}, sql.interrupts());
  const auto is_within = [&](double limit) {
    return pair->measure().is_within(pair->a(), pair->b(), sql.interrupts(), pair->score_limit(limit));
  };
  if (!is_within(thresholds.reach)) return false;
  return thresholds.sure >= 0 && is_within(thresholds.sure) ? std::optional(true) : std::nullopt;
}

}  // namespace

std::unique_ptr<PredicateSearch> make_curve_stand_in(const char* function, PostgisCurveMetric metric,
                                                     double densify) {
  return std::make_unique<CurveStandIn>(function, metric, densify);
}

// Whether PostGIS's distance is below the bound, or NULL where only PostGIS can tell. No value makes it fail.
VS_FUNCTION(vs_decide, "_vs_decide") {
  try {
    if (const std::optional<bool> answer = decide(args)) return BoolGetDatum(*answer);
  } catch (const Error&) {
    // PostGIS has an answer or an error of its own.
  }
  return args.null_result();
}

}  // namespace vs::pg
