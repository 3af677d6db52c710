// VS_Encounters.
#include "core/error.h"
#include "core/metrics/metric_options.h"
#include "cpu/tracks/encounters.h"
#include "pg/curves/curve_pair.h"
#include "pg/result_table.h"

namespace vs::pg {
namespace {

enum Argument { kFirst, kSecond, kMaxDistance, kMetric };

void expect_time(const char* function, const Metric& metric) {
  if (metric.is_in_time()) return;
  throw Error(Cause::kUnsupported,
              concat("metric ", find_definition(metric.kind)->name, " knows no time in ", function), {},
              concat("Use ", names_in_family(MetricFamily::kSweepInTime), ", with any options."));
}

Datum encounters(const Arguments& args, ValueType type) {
  ResultTable table(args);
  if (args.is_null(kFirst) || args.is_null(kSecond) || args.is_null(kMaxDistance) || args.is_null(kMetric))
    return 0;
  const SpaceOptions options = read_curve_options(args, kMetric, type);
  expect_time(args.function(), options.metric);
  const double max_distance = args.distance(kMaxDistance, "max_distance");
  SqlCall sql(args.function());
  CurvePair pair(args, options);
  if (!pair->gather(args, sql.interrupts())) return 0;
  for_each_encounter(pair->a().side.tracks(), pair->b().side.tracks(), pair->metric().space, max_distance,
                     sql.interrupts(), [&](const Encounter& found) {
                       table.add_row(
                           non_null(Float8GetDatum(found.start)), non_null(Float8GetDatum(found.end)),
                           non_null(Float8GetDatum(found.closest)), non_null(Float8GetDatum(found.distance)));
                       sql.interrupts().spend(512);
                     });
  return 0;
}

}  // namespace

VS_FUNCTION(vs_encounters, "VS_Encounters") { return encounters(args, ValueType::kGeometry); }
VS_FUNCTION(vs_encounters_geography, "VS_Encounters") { return encounters(args, ValueType::kGeography); }

}  // namespace vs::pg
