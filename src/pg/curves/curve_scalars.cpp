// The functions of one pair.
#include "core/serialize.h"
#include "cpu/curves/witness.h"
#include "pg/curves/curve_pair.h"
#include "pg/detoasted.h"

namespace vs::pg {
namespace {

// A smaller pair, or one with so short a side, is done sooner than a card can be sent it.
bool is_worth_a_card(const Curves& a, const Curves& b) {
  constexpr uint64_t kLeastCells = 1 << 20;
  constexpr uint64_t kLeastSamples = 256;
  const uint64_t n = a.total_samples();
  const uint64_t m = b.total_samples();
  return n * m >= kLeastCells && std::min(n, m) >= kLeastSamples;
}

Datum distance(const Arguments& args, Measure measure, int axes) {
  SqlCall sql(args.function());
  CurvePair pair(args, read_curve_options(args, 2, measure, axes));
  if (!pair->gather(args, sql.pulse())) return args.null_result();

  const Curves& a = pair->a().side.curves();
  const Curves& b = pair->b().side.curves();
  if (!is_worth_a_card(a, b) || &chosen_engine() == &cpu_engine()) {
    return Float8GetDatum(
        pair->ruler().distance(pair->measure().squared_distance(pair->a(), pair->b(), sql.pulse())));
  }
  const CurveJob job{a, b, Pairing::kPairwise, pair->options()};
  const Call call{pair->memory(), sql, sql.summary().engine, sql.call().threads};
  double result = 0;
  chosen_engine().open(job, call)->measure(0, {&result, 1});
  return Float8GetDatum(result);
}

Datum within(const Arguments& args, Measure measure, int axes) {
  const double max_distance = args.distance(2, "max_distance");
  SqlCall sql(args.function());
  CurvePair pair(args, read_curve_options(args, 3, measure, axes));
  return BoolGetDatum(
      pair->gather(args, sql.pulse()) &&
      pair->measure().is_within(pair->a(), pair->b(), sql.pulse(), pair->squared_limit(max_distance)));
}

Datum line(const Arguments& args, Measure measure, int axes) {
  SqlCall sql(args.function());
  CurvePair pair(args, read_curve_options(args, 2, measure, axes));
  if (!pair->gather(args, sql.pulse())) return args.null_result();

  const Segment<double> witness =
      find_witness(pair->a(), pair->b(), pair->options(), pair->memory(), sql.pulse());
  return new_varlena(serialize_line(witness, pair->srid(), axes == kSphere));
}

}  // namespace

VS_CURVE_FUNCTION(vs_hausdorff_distance, "VS_HausdorffDistance", distance, Measure::kHausdorff)
VS_CURVE_FUNCTION(vs_frechet_distance, "VS_FrechetDistance", distance, Measure::kFrechet)
VS_CURVE_FUNCTION(vs_hausdorff_within, "VS_HausdorffWithin", within, Measure::kHausdorff)
VS_CURVE_FUNCTION(vs_frechet_within, "VS_FrechetWithin", within, Measure::kFrechet)
VS_CURVE_FUNCTION(vs_hausdorff_line, "VS_HausdorffLine", line, Measure::kHausdorff)
VS_CURVE_FUNCTION(vs_frechet_line, "VS_FrechetLine", line, Measure::kFrechet)

}  // namespace vs::pg
