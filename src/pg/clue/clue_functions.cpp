// VS_ClusterCLUE and VS_CLUEDetails: the clusters around the density peaks of a partition.
#include <array>
#include <cmath>

#include "pg/clue/clue_options.h"
#include "pg/clue/stored_coordinates.h"
#include "pg/clusters/cluster_input.h"
#include "pg/detoasted.h"
#include "pg/points/point_reader.h"
#include "pg/row_weights.h"
#include "pg/window_partition.h"

extern "C" {
#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/typcache.h>
}

namespace vs::pg {
namespace {

// Geography has no options after metric.
constexpr std::array kSignature{kEachRow,        "density_radius", "min_density", "outlier_distance",
                                "seed_distance", kEachRow,         "kernel",      "kernel_args",
                                "metric",        "dims",           "period"};

double checked_weight(const Arguments& row) {
  const double weight = DatumGetFloat8(row.datum(ClueArgument::kWeight));
  if (weight >= 0 && std::isfinite(weight)) return weight;
  throw bad_weight(row.function(), weight, "Give finite weights of 0 or more, or NULL to skip a row.");
}

SpaceOptions space_options(const Arguments& args, ValueType type) {
  if (type != ValueType::kGeography) return read_space_options(args, ClueArgument::kSpace, type);
  SpaceOptions options = read_metric_alone(args, ClueArgument::kSpace, type);
  options.use_spheroid = false;
  return options;
}

// `add` gathers a value, and gives false for one that is EMPTY.
template <class Add>
RowWeights<double> read_weighted_rows(WindowPartition& partition, Add add) {
  const Arguments& args = partition.args();
  RowWeights<double> weights(partition.sql().memory(), partition.sql().interrupts());
  partition.read_rows([&] {
    if (args.is_null(ClueArgument::kWeight)) return false;
    const double weight = checked_weight(args);
    if (args.is_null(ClueArgument::kValue) || !add(args.datum(ClueArgument::kValue))) return false;
    weights.add(weight);
    return true;
  });
  return weights;
}

void check_densities(std::span<const ClueResult> results, SqlCall& sql) {
  for (const ClueResult& result : results) {
    sql.interrupts().spend(1);
    if (std::isfinite(result.density)) continue;
    throw Error(Cause::kOutOfRange, concat("density is out of range in ", sql.summary().function),
                "One row's density is more than a float8 holds.",
                "Divide the weights and min_density by one factor.");
  }
}

// Thrown at the first value that is not a point, if the metric takes other shapes too.
struct NotAllPoints {};

void cluster_points(WindowPartition& partition, const SpaceOptions& options, const ClueRules& rules) {
  SqlCall& sql = partition.sql();
  PointReader reader(partition.args().function(), options);
  Buffer<double> coordinates(sql.memory());
  const RowWeights<double> weights = read_weighted_rows(partition, [&](Datum value) {
    try {
      return reader.read(value, coordinates);
    } catch (const BadValue& fault) {
      if (fault.cause == Cause::kUnsupported && options.takes_shapes()) throw NotAllPoints{};
      throw;
    }
  });
  if (coordinates.empty()) return;

  const Stopwatch stopwatch(sql.summary().in_engine);
  ClueJob job{reader.points(coordinates), reader.metric(), weights.values(), rules};
  std::optional<Sites> sites;
  if (const Globe* const globe = reader.globe()) {
    job.ranked_by = job.points;
    job.points = sites.emplace(*globe, job.points, SubMonitor(sql.call(), 0, 0).call).positions();
    job.rules.sphere_radius = globe->position_of(0, 0)[0];
  }
  const std::span<ClueResult> results = partition.allocate_results<ClueResult>();
  chosen_engine().open(job, sql.call())->measure(0, results);
  check_densities(results, sql);
}

void cluster_shapes(WindowPartition& partition, const SpaceOptions& options, const ClueRules& rules) {
  SqlCall& sql = partition.sql();
  ClusterInput input(options, sql);
  StoredCoordinates coordinates(options.metric, sql.memory(), sql.interrupts());
  const RowWeights<double> weights = read_weighted_rows(partition, [&](Datum value) {
    if (!input.add(value)) return false;
    coordinates.add(SerializedGeometry(Detoasted(value).bytes()));
    return true;
  });
  const std::span<ClueResult> results = partition.allocate_results<ClueResult>();
  if (results.empty()) return;

  const Stopwatch stopwatch(sql.summary().in_engine);
  SelfJoin join = input.self_join();
  find_clue_clusters(join, rules, weights.values(), coordinates.view(), results);
  check_densities(results, sql);
}

template <ValueType type>
void cluster_partition(WindowPartition& partition) {
  const ClueRules rules = read_clue_rules(partition.args());
  const SpaceOptions options = space_options(partition.args(), type);
  try {
    if (options.is_for_points()) return cluster_points(partition, options, rules);
  } catch (const NotAllPoints&) {
    // The partition is read again.
  }
  cluster_shapes(partition, options, rules);
}

template <ValueType type>
Datum cluster(const Arguments& args) {
  const auto* result = WindowPartition::result<ClueResult>(args, kSignature, cluster_partition<type>);
  if (result == nullptr || result->cluster == ClueResult::kNoCluster) return args.null_result();
  return Int32GetDatum(result->cluster);
}

template <ValueType type>
Datum details(const Arguments& args) {
  const auto* result = WindowPartition::result<ClueResult>(args, kSignature, cluster_partition<type>);
  if (result == nullptr) return args.null_result();
  std::array values{Int32GetDatum(result->cluster), BoolGetDatum(result->is_seed != 0),
                    Float8GetDatum(result->density), Float8GetDatum(result->parent_distance)};
  std::array nulls{result->cluster == ClueResult::kNoCluster, false, false,
                   result->parent_distance == ClueResult::kNoParent};
  return call_server([&] {
    TupleDesc row_type = lookup_rowtype_tupdesc(get_fn_expr_rettype(args.info()->flinfo), -1);
    HeapTuple tuple = heap_form_tuple(row_type, values.data(), nulls.data());
    ReleaseTupleDesc(row_type);
    return HeapTupleGetDatum(tuple);
  });
}

}  // namespace

// The symbols that end in _metric are for the geography forms that take `metric`. Release 0.1.0 names the
// others.
VS_FUNCTION(vs_cluster_clue_geometry, "VS_ClusterCLUE") { return cluster<ValueType::kGeometry>(args); }
VS_FUNCTION(vs_cluster_clue_geography, "VS_ClusterCLUE") { return cluster<ValueType::kGeography>(args); }
VS_FUNCTION(vs_cluster_clue_geography_metric, "VS_ClusterCLUE") {
  return cluster<ValueType::kGeography>(args);
}
VS_FUNCTION(vs_cluster_clue_array, "VS_ClusterCLUE") { return cluster<ValueType::kArray>(args); }

VS_FUNCTION(vs_clue_details_geometry, "VS_CLUEDetails") { return details<ValueType::kGeometry>(args); }
VS_FUNCTION(vs_clue_details_geography, "VS_CLUEDetails") { return details<ValueType::kGeography>(args); }
VS_FUNCTION(vs_clue_details_geography_metric, "VS_CLUEDetails") {
  return details<ValueType::kGeography>(args);
}
VS_FUNCTION(vs_clue_details_array, "VS_CLUEDetails") { return details<ValueType::kArray>(args); }

}  // namespace vs::pg
