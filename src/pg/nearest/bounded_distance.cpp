#include "pg/nearest/bounded_distance.h"

#include "core/error.h"
#include "pg/curves/curve_scalars.h"

namespace vs::pg {
namespace {

// Server code, which may ereport().
FunctionCallInfo new_call() {
  constexpr int16 kValues = 2;
  auto* const call = static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(kValues)));
  call->nargs = kValues;
  call->flinfo = static_cast<FmgrInfo*>(palloc0(sizeof(FmgrInfo)));
  call->flinfo->fn_mcxt = CurrentMemoryContext;
  return call;
}

}  // namespace

BoundedDistance::BoundedDistance(NearestState& node, RowSupply& supply, Datum probe,
                                 const SpaceOptions& options)
    : node_(node), supply_(supply), options_(options), call_(call_server(new_call)) {
  call_->args[node.fact(NearestFact::kProbeArgument)].value = probe;
}

std::optional<double> BoundedDistance::of(uint64_t row, double limit) try {
  NullableDatum& value = call_->args[1 - node_.fact(NearestFact::kProbeArgument)];
  const bool is_evaluated = call_server([&] {
    ResetExprContext(node_.row());
    supply_.show(row);
    return node_.table.value.evaluate(node_.row(), value);
  });
  if (!is_evaluated || value.isnull) return std::nullopt;
  return curve_distance({call_, kNearestName}, options_, limit).value_or(kInfinity<double>);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace vs::pg
