// VS_NeighborCount: for each row of a partition, the weights of the other rows within a distance.
#include <array>

#include "core/parallel.h"
#include "pg/join/join_driver.h"
#include "pg/metric_functions.h"
#include "pg/row_weights.h"
#include "pg/window_partition.h"

namespace vs::pg {
namespace {

enum Argument { kValue, kMaxDistance, kWeight, kExcludeCoincident, kSpace };

constexpr std::array kFlatSignature{kEachRow, "max_distance", kEachRow, "exclude_coincident",
                                    "metric", "dims",         "period"};
constexpr std::array kGlobeSignature{kEachRow,       "max_distance", kEachRow, "exclude_coincident",
                                     "use_spheroid", "metric"};

int64_t checked_weight(const Arguments& row) {
  const int64_t weight = DatumGetInt64(row.datum(kWeight));
  if (weight >= 0) return weight;
  throw bad_weight(row.function(), weight, "Give weights of 0 or more, or NULL to skip a row.");
}

// A search for totals from side b itself.
void count(JoinKind& kind, const JoinJob& job, const Search& search, std::span<int64_t> counts,
           SqlCall& sql) {
  JoinDriver driver(kind, chosen_engine(), job, sql);
  driver.search(search);
  for (; const Match* match = driver.peek(); driver.advance()) counts[match->a] = match->total();
}

// The engines need the total of the weights to fit, but only a row's own sum has to. The totals of their
// upper and of their lower 32 bits always do.
void count_in_halves(JoinKind& kind, JoinJob job, const Search& search, std::span<int64_t> counts,
                     SqlCall& sql) {
  constexpr int64_t kHalf = int64_t{1} << 32;
  const std::span<const int64_t> weights = job.weights;
  Buffer<int64_t> halves(sql.memory(), weights.size());
  Buffer<int64_t> upper(sql.memory(), weights.size());
  job.weights = halves;
  const SubMonitor aside(sql.call(), 0, 0);
  parallel_each(aside.call, weights.size(), 2, [&](size_t i) { halves[i] = weights[i] % kHalf; });
  sql.begin_stage(0, 0.5);
  count(kind, job, search, counts, sql);
  parallel_each(aside.call, weights.size(), 2, [&](size_t i) { halves[i] = weights[i] / kHalf; });
  sql.begin_stage(0.5, 1);
  count(kind, job, search, upper, sql);
  for (size_t i = 0; i < counts.size(); ++i) {
    sql.interrupts().spend(2);
    if (__builtin_mul_overflow(upper[i], kHalf, &upper[i]) ||
        __builtin_add_overflow(counts[i], upper[i], &counts[i])) {
      throw Error(Cause::kOutOfRange, concat("sum of weights is out of range in ", sql.summary().function),
                  "The weights of one row's neighbours add up to more than a bigint holds.",
                  "Divide the weights by a common factor, and multiply the sums by it as numeric.");
    }
  }
}

template <ValueType type>
void count_partition(WindowPartition& partition) {
  const Arguments& args = partition.args();
  SqlCall& sql = partition.sql();
  Search search{.a = {},
                .max_distance = args.distance(kMaxDistance, "max_distance"),
                .exclude_coincident = args.boolean(kExcludeCoincident, "exclude_coincident"),
                .reduction = SearchReduction::kTotal,
                .is_self = true};
  const std::unique_ptr<JoinKind> kind =
      make_join_kind(args.function(), read_space_options(args, kSpace, type));

  const std::unique_ptr<ValueBatch> values = kind->make_batch(sql.memory());
  RowWeights<int64_t> weights(sql.memory(), sql.interrupts());
  int64_t total = 0;
  bool total_overflows = false;
  partition.read_rows([&] {
    if (args.is_null(kWeight)) return false;
    const int64_t weight = checked_weight(args);
    if (args.is_null(kValue) || !values->add(args.datum(kValue), sql.interrupts())) return false;
    weights.add(weight);
    total_overflows = total_overflows || __builtin_add_overflow(total, weight, &total);
    return true;
  });
  const std::span<int64_t> counts = partition.allocate_results<int64_t>();
  if (counts.empty()) return;

  search.a = values->view();
  const JoinJob job{.measure = kind->measure(), .b = search.a, .weights = weights.values()};
  if (total_overflows) return count_in_halves(*kind, job, search, counts, sql);
  count(*kind, job, search, counts, sql);
}

template <ValueType type>
Datum neighbor_count(const Arguments& args) {
  const auto signature = type == ValueType::kGeography ? WindowSignature(kGlobeSignature) : kFlatSignature;
  const auto* sum = WindowPartition::result<int64_t>(args, signature, count_partition<type>);
  return sum != nullptr ? Int64GetDatum(*sum) : args.null_result();
}

}  // namespace

VS_FUNCTION(vs_neighbor_count_geometry, "VS_NeighborCount") {
  return neighbor_count<ValueType::kGeometry>(args);
}

VS_FUNCTION(vs_neighbor_count_geography, "VS_NeighborCount") {
  return neighbor_count<ValueType::kGeography>(args);
}

// For the form that takes `metric`. Release 0.1.0 names the symbol above.
VS_FUNCTION(vs_neighbor_count_geography_metric, "VS_NeighborCount") {
  return neighbor_count<ValueType::kGeography>(args);
}

VS_FUNCTION(vs_neighbor_count_array, "VS_NeighborCount") { return neighbor_count<ValueType::kArray>(args); }

}  // namespace vs::pg
