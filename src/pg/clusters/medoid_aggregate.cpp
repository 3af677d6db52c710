// VS_Medoid. Its state only keeps copies of the values, in the aggregate's memory, where a hash aggregate
// counts them. They are gathered and measured by the final function.
#include <new>

#include "core/clusters/medoid.h"
#include "core/error.h"
#include "pg/clusters/cluster_input.h"
#include "pg/detoasted.h"
#include "pg/lists.h"
#include "pg/owned_by_context.h"

namespace vs::pg {
namespace {

enum Argument { kState, kValue, kMetric };

struct Group {
  SpaceOptions options;
  List* values;  // null for a NULL, so that errors can count rows
};

Group& group_of(const Arguments& args) {
  return *reinterpret_cast<Group*>(DatumGetPointer(args.datum(kState)));
}

MemoryContext aggregate_memory(const Arguments& args) {
  MemoryContext memory = nullptr;
  if (AggCheckCallContext(args.info(), &memory) != 0) return memory;
  throw Error(Cause::kUnsupported, concat("a step of ", args.function(), " was called outside an aggregate"));
}

Datum add_row(const Arguments& args, ValueType type) {
  const SpaceOptions options = read_metric_alone(args, kMetric, type);
  expect_symmetric(args.function(), options.metric);
  if (options.metric.is_in_time()) {
    throw Error(Cause::kUnsupported, concat("metric approach has no medoid in ", args.function()),
                "Two tracks may never exist together, and then have no distance to add up.",
                "Use a metric of curves, such as 'frechet' or 'dtw'.");
  }
  if (!args.is_null(kState) && group_of(args).options != options) {
    throw Error(
        Cause::kInvalidParameter, concat("metric must be constant in a group in ", args.function()),
        concat("Row ", list_length(group_of(args).values) + 1, " of the group has a different value."),
        "Give a constant, or add the metric to GROUP BY.");
  }
  std::optional<Detoasted> value;
  if (!args.is_null(kValue)) value.emplace(args.datum(kValue));

  const InContext in_aggregate(aggregate_memory(args));
  Group& group = args.is_null(kState)
                     ? *new (call_server([] { return palloc(sizeof(Group)); })) Group{options, NIL}
                     : group_of(args);
  void* const copy = value ? DatumGetPointer(new_varlena(value->bytes())) : nullptr;
  group.values = call_server([&] { return lappend(group.values, copy); });
  return PointerGetDatum(&group);
}

// The final function leaves the state as it is, so that a window can go on adding rows.
Datum finish(const Arguments& args) {
  const Group& group = group_of(args);
  SqlCall sql(args.function());
  CallSummary& summary = sql.summary();
  ClusterInput input(group.options, sql);
  Buffer<Datum> members(sql.memory());
  try {
    const Stopwatch stopwatch(summary.gathering);
    for (const varlena* value : elements<varlena>(group.values)) {
      ++summary.a_rows;
      sql.interrupts().spend(64);
      if (value != nullptr && input.add(PointerGetDatum(value))) members.push_back(PointerGetDatum(value));
    }
  } catch (const BadValue& fault) {
    throw fault.about(concat("Row ", summary.a_rows, " of the group"));
  }
  if (members.empty()) return args.null_result();

  uint32_t medoid = 0;
  {
    const Stopwatch stopwatch(summary.in_engine);
    SelfJoin join = input.self_join();
    medoid = find_medoid(join);
  }
  summary.b_rows = members.size();
  summary.result_rows = 1;
  sql.publish();
  return new_varlena(Detoasted(members[medoid]).bytes());
}

}  // namespace

VS_FUNCTION(vs_medoid_add, "VS_Medoid") { return add_row(args, ValueType::kGeometry); }
VS_FUNCTION(vs_medoid_add_geography, "VS_Medoid") { return add_row(args, ValueType::kGeography); }
VS_FUNCTION(vs_medoid_finish, "VS_Medoid") { return finish(args); }

}  // namespace vs::pg
