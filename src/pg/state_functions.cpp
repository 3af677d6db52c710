// The functions that report on the extension itself.
#include <string_view>

#include "core/error.h"
#include "core/metrics/metric_options.h"
#include "core/version.h"
#include "cpu/cpu_engine.h"
#include "pg/result_table.h"
#include "pg/service_worker.h"
#include "pg/sql_call.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <utils/builtins.h>
#include <utils/fmgrprotos.h>
}

namespace vs::pg {
namespace {

constexpr NullableDatum kNull{0, true};

// NULL if it is empty.
NullableDatum text_value(std::string_view text) {
  if (text.empty()) return kNull;
  return non_null(PointerGetDatum(
      call_server([&] { return cstring_to_text_with_len(text.data(), static_cast<int>(text.size())); })));
}

NullableDatum count_value(uint64_t count) { return non_null(Int64GetDatum(static_cast<int64>(count))); }

NullableDatum milliseconds_value(Seconds time) { return non_null(Float8GetDatum(1000 * time.count())); }

}  // namespace

VS_FUNCTION(vs_version, "VS_Version") {
  return text_value(concat("vibespatial ", release(), ", SIMD ", simd_target(), ", ", cuda_build())).value;
}

VS_FUNCTION(vs_metrics, "VS_Metrics") {
  ResultTable table(args);
  for (const MetricDefinition& metric : metric_definitions()) {
    const Datum options = call_server([&] {
      text* const words =
          cstring_to_text_with_len(metric.options.data(), static_cast<int>(metric.options.size()));
      return DirectFunctionCall2Coll(text_to_array, C_COLLATION_OID, PointerGetDatum(words),
                                     CStringGetTextDatum(" "));
    });
    table.add_row(text_value(metric.name), non_null(options), text_value(metric.purpose));
  }
  return 0;
}

VS_FUNCTION(vs_devices, "VS_Devices") {
  SqlCall sql(args.function());
  ResultTable table(args);
  for (const Device& device : service_connector().devices(sql)) {
    const bool exists = device.index >= 0;
    table.add_row(exists ? non_null(Int32GetDatum(device.index)) : kNull, text_value(device.name),
                  text_value(device.compute_capability), exists ? count_value(device.memory_bytes) : kNull,
                  non_null(BoolGetDatum(device.problem.empty())), text_value(device.problem));
  }
  return 0;
}

VS_FUNCTION(vs_last_call, "vs_last_call") {
  ResultTable table(args);
  if (const std::optional<CallSummary>& call = last_call()) {
    table.add_row(text_value(call->function), text_value(call->engine.used_gpu ? "gpu" : "cpu"),
                  count_value(call->a_rows), count_value(call->b_rows), count_value(call->result_rows),
                  milliseconds_value(call->gathering), milliseconds_value(call->engine.transferring),
                  milliseconds_value(std::max(call->in_engine - call->engine.transferring, Seconds{})),
                  milliseconds_value(call->returning), count_value(call->peak_bytes));
  }
  return 0;
}

}  // namespace vs::pg
