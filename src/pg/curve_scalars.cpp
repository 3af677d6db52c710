// The functions of one pair.
#include "core/curve_batch.h"
#include "core/threshold.h"
#include "cpu/pair_measure.h"
#include "pg/curve_options.h"
#include "pg/detoasted.h"
#include "pg/sql_call.h"
#include "pg/srid_check.h"

namespace vs::pg {
namespace {

// A smaller pair is done sooner than a card can be asked.
constexpr double kCellsWorthACard = 1 << 20;

template <class Step>
auto on_geometry(const char* subject, Step step) {
  try {
    return step();
  } catch (const BadValue& fault) {
    throw fault.about(subject);
  }
}

// As in PostGIS, an empty geometry gives NULL before the other one or `densify` is looked at.
template <class Answer>
std::optional<Datum> answer_for_pair(const Arguments& args, const CurveRequest& request, Answer answer) {
  constexpr const char* kFirst = "The first geometry";
  constexpr const char* kSecond = "The second geometry";
  const Detoasted first_value(args.datum(0));
  const Detoasted second_value(args.datum(1));
  const auto first = on_geometry(kFirst, [&] { return SerializedGeometry(first_value.bytes()); });
  const auto second = on_geometry(kSecond, [&] { return SerializedGeometry(second_value.bytes()); });
  SridCheck srids(args.function(), "the first has");
  srids.check(first.srid());
  on_geometry(kSecond, [&] { srids.check(second.srid()); });
  if (on_geometry(kFirst, [&] { return first.is_empty(); }) ||
      on_geometry(kSecond, [&] { return second.is_empty(); })) {
    return std::nullopt;
  }

  SqlCall sql(args.function());
  const uint64_t steps = steps_for(request.densify, request.options.measure);
  CurveBatch a(sql.memory(), steps);
  CurveBatch b(sql.memory(), steps);
  on_geometry(kFirst, [&] { a.add(first, sql.pulse()); });
  on_geometry(kSecond, [&] { b.add(second, sql.pulse()); });
  return answer(CurveJob{a.view(), b.view(), Pairing::kPairwise, request.options}, sql);
}

Datum measure_pair(const CurveJob& job, SqlCall& sql) {
  Engine& engine = job.cell_count() < kCellsWorthACard ? cpu_engine() : chosen_engine();
  double result = 0;
  engine.open(job, sql.call())->measure(0, {&result, 1});
  return Float8GetDatum(result);
}

Datum distance(const Arguments& args, Measure measure) {
  const auto result = answer_for_pair(args, read_curve_options(args, 2, measure), measure_pair);
  return result ? *result : args.null_result();
}

Datum within(const Arguments& args, Measure measure) {
  const double limit = squared_limit(args.distance(2, "max_distance"));
  const auto decide = [&](const CurveJob& job, SqlCall& sql) {
    const CurveSide a(job.a, sql.memory());
    const CurveSide b(job.b, sql.memory());
    return BoolGetDatum(PairMeasure(job.options, sql.memory()).is_within({a, 0}, {b, 0}, sql.pulse(), limit));
  };
  return answer_for_pair(args, read_curve_options(args, 3, measure), decide).value_or(BoolGetDatum(false));
}

}  // namespace

VS_FUNCTION(vs_hausdorff_distance, "VS_HausdorffDistance") { return distance(args, Measure::kHausdorff); }
VS_FUNCTION(vs_frechet_distance, "VS_FrechetDistance") { return distance(args, Measure::kFrechet); }
VS_FUNCTION(vs_hausdorff_within, "VS_HausdorffWithin") { return within(args, Measure::kHausdorff); }
VS_FUNCTION(vs_frechet_within, "VS_FrechetWithin") { return within(args, Measure::kFrechet); }

}  // namespace vs::pg
