#include "pg/curves/curve_scalars.h"

#include "core/serialize.h"
#include "cpu/curves/witness.h"
#include "pg/curves/curve_pair.h"
#include "pg/detoasted.h"

namespace vs::pg {
namespace {

// A smaller pair, or one with so short a side, is done sooner than a card can be sent it.
bool is_worth_a_card(const Geometries& a, const Geometries& b) {
  constexpr uint64_t kLeastCells = 1 << 20;
  constexpr uint64_t kLeastSamples = 256;
  const uint64_t n = a.total_samples();
  const uint64_t m = b.total_samples();
  return n * m >= kLeastCells && std::min(n, m) >= kLeastSamples;
}

}  // namespace

std::optional<double> curve_distance(const Arguments& args, const SpaceOptions& options,
                                     double max_distance) {
  SqlCall sql(args.function());
  CurvePair pair(args, options);
  if (!pair->gather(args, sql.interrupts())) return std::nullopt;

  const Geometries& a = pair->a().side.curves();
  const Geometries& b = pair->b().side.curves();
  // One pair of shapes or of tracks takes little longer to measure than to send.
  if (!is_worth_a_card(a, b) || needs_prepared_sides(options.metric) ||
      &engine_for(options.metric) == &cpu_engine()) {
    const double limit = max_distance < kInfinity<double> ? pair->score_limit(max_distance) : max_distance;
    const double score = pair->measure().score(pair->a(), pair->b(), sql.interrupts(), limit);
    return score <= limit ? std::optional(pair->measure().distance_of(score)) : std::nullopt;
  }
  const CurveJob job{a, b, Pairing::kPairwise, pair->metric()};
  const Call call{pair->memory(), sql, sql.summary().engine, sql.call().threads};
  double result = 0;
  chosen_engine().open(job, call)->measure(0, {&result, 1});
  return result;
}

bool curve_within(const Arguments& args, const SpaceOptions& options, double max_distance) {
  SqlCall sql(args.function());
  CurvePair pair(args, options);
  return pair->gather(args, sql.interrupts()) &&
         pair->measure().is_within(pair->a(), pair->b(), sql.interrupts(), pair->score_limit(max_distance));
}

Datum curve_line(const Arguments& args, const SpaceOptions& options) {
  SqlCall sql(args.function());
  CurvePair pair(args, options);
  if (!pair->gather(args, sql.interrupts())) return args.null_result();

  const Segment<double> witness =
      find_witness(pair->a(), pair->b(), pair->metric(), pair->memory(), sql.interrupts());
  return new_varlena(serialize_line(witness, pair->srid(), options.type == ValueType::kGeography));
}

}  // namespace vs::pg
