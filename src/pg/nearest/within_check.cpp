#include "pg/nearest/within_check.h"

#include "core/error.h"
#include "pg/metric_functions.h"

namespace vs::pg {
namespace {

// Server code, which may ereport().
FunctionCallInfo new_call(int16 arguments) {
  auto* const call = static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(arguments)));
  call->nargs = arguments;
  call->flinfo = static_cast<FmgrInfo*>(palloc0(sizeof(FmgrInfo)));
  call->flinfo->fn_mcxt = CurrentMemoryContext;
  return call;
}

}  // namespace

WithinCheck::WithinCheck(NearestState& node, RowSupply& supply, Datum probe, const SpaceOptions& options)
    : node_(node),
      supply_(supply),
      options_(options),
      call_(call_server([] { return new_call(kFirstOptionArgument); })) {
  call_->args[node.fact(NearestFact::kProbeArgument)].value = probe;
}

bool WithinCheck::may_be_within(uint64_t row, double distance) try {
  NullableDatum& value = call_->args[1 - node_.fact(NearestFact::kProbeArgument)];
  const bool is_evaluated = call_server([&] {
    ResetExprContext(node_.row());
    supply_.show(row);
    return node_.table.value.evaluate(node_.row(), value);
  });
  if (!is_evaluated || value.isnull) return true;
  call_->args[kDistanceArgument].value = Float8GetDatum(distance);
  return DatumGetBool(scalar_within({call_, kNearestName}, options_));
} catch (const Error&) {
  return true;
}

}  // namespace vs::pg
