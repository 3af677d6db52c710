// VS_ClusterDBSCAN.
#include <array>

#include "core/clusters/dbscan.h"
#include "pg/clusters/cluster_input.h"
#include "pg/settings.h"
#include "pg/window_partition.h"

namespace vs::pg {
namespace {

enum Argument { kValue, kEps, kMinPoints, kSpace };

constexpr std::array kFlatSignature{kEachRow, "eps", "minpoints", "metric", "dims", "period"};
constexpr std::array kGlobeSignature{kEachRow, "eps", "minpoints", "metric", "use_spheroid"};

uint32_t read_min_points(const Arguments& args) {
  constexpr const char* kHint = "Give the number of rows that make a place dense: 1 or more.";
  if (args.is_null(kMinPoints))
    throw Error(Cause::kNullValue, concat("minpoints must not be NULL in ", args.function()), {}, kHint);
  const int32_t count = DatumGetInt32(args.datum(kMinPoints));
  if (count >= 0) return count;
  throw Error(Cause::kInvalidParameter, concat("minpoints is out of range in ", args.function()),
              concat("It is ", count, "."), kHint);
}

template <ValueType type>
void cluster_partition(WindowPartition& partition) {
  const Arguments& args = partition.args();
  const double eps = args.distance(kEps, "eps");
  const uint32_t min_points = read_min_points(args);
  const ReadOptions read = type == ValueType::kGeography ? read_distance_options : read_space_options;
  ClusterInput input(read(args, kSpace, type), partition.sql());
  partition.read_rows([&] { return !args.is_null(kValue) && input.add(args.datum(kValue)); });
  const std::span<int32_t> clusters = partition.allocate_results<int32_t>();
  if (clusters.empty()) return;

  const Stopwatch stopwatch(partition.sql().summary().in_engine);
  SelfJoin join = input.self_join();
  const bool needs_engine = type == ValueType::kGeography || settings().engine_is(EngineChoice::kGpu);
  find_dbscan_clusters(join, eps, min_points, needs_engine ? UseGrid::kNever : UseGrid::kWhereItPays,
                       clusters);
}

template <ValueType type>
Datum cluster(const Arguments& args) {
  const auto signature = type == ValueType::kGeography ? WindowSignature(kGlobeSignature) : kFlatSignature;
  const auto* const number = WindowPartition::result<int32_t>(args, signature, cluster_partition<type>);
  return number != nullptr && *number != kNoise ? Int32GetDatum(*number) : args.null_result();
}

}  // namespace

VS_FUNCTION(vs_cluster_dbscan_geometry, "VS_ClusterDBSCAN") { return cluster<ValueType::kGeometry>(args); }
VS_FUNCTION(vs_cluster_dbscan_geography, "VS_ClusterDBSCAN") { return cluster<ValueType::kGeography>(args); }
VS_FUNCTION(vs_cluster_dbscan_array, "VS_ClusterDBSCAN") { return cluster<ValueType::kArray>(args); }

}  // namespace vs::pg
