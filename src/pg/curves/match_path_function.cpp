// VS_MatchPath.
#include "core/error.h"
#include "core/metrics/metric_options.h"
#include "core/serialize.h"
#include "cpu/curves/match_path.h"
#include "pg/curves/curve_pair.h"
#include "pg/detoasted.h"
#include "pg/result_table.h"

namespace vs::pg {
namespace {

void expect_coupling(const char* function, const Metric& metric) {
  if (metric.wants_one_part()) {
    throw Error(Cause::kUnsupported, concat("a continuous walk couples no samples in ", function), {},
                "Leave continuous out, and add vertices with ST_Segmentize.");
  }
  if (metric.is_coupling()) return;
  throw Error(Cause::kUnsupported,
              concat("metric ", find_definition(metric.kind)->name, " couples no samples in ", function), {},
              concat("Use one of ", names_in_family(MetricFamily::kCoupling), "."));
}

template <SpaceKind kSpace>
void add_rows(std::span<const Cell> path, CurvePair& pair, ResultTable& table, InterruptCheck& interrupts) {
  const auto a = pair->a().samples<kSpace>();
  const auto b = pair->b().samples<kSpace>();
  for (const Cell cell : path) {
    const Segment<double, kSpace> ends{a[cell.row], b[cell.column]};
    const Datum link = new_varlena(serialize_line(ends, pair->srid()));
    table.add_row(
        non_null(Int64GetDatum(cell.row + 1)), non_null(Int64GetDatum(cell.column + 1)),
        non_null(Float8GetDatum(pair->metric().space.distance(squared_distance(ends.from, ends.to)))),
        non_null(link));
    pfree(DatumGetPointer(link));
    interrupts.spend(512);
  }
}

Datum match_path(const Arguments& args, ValueType type) {
  ResultTable table(args);
  if (args.is_null(0) || args.is_null(1) || args.is_null(2)) return 0;
  const SpaceOptions options = read_curve_options(args, 2, type);
  expect_coupling(args.function(), options.metric);
  SqlCall sql(args.function());
  CurvePair pair(args, options);
  if (!pair->gather(args, sql.interrupts())) return 0;
  const Buffer<Cell> path =
      find_match_path(pair->a(), pair->b(), pair->metric(), pair->memory(), sql.interrupts());
  with_space(pair->metric().space.kind(),
             [&](auto space) { add_rows<space>(path, pair, table, sql.interrupts()); });
  return 0;
}

}  // namespace

VS_FUNCTION(vs_match_path, "VS_MatchPath") { return match_path(args, ValueType::kGeometry); }
VS_FUNCTION(vs_match_path_geography, "VS_MatchPath") { return match_path(args, ValueType::kGeography); }

}  // namespace vs::pg
