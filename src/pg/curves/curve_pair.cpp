#include "pg/curves/curve_pair.h"

#include <algorithm>
#include <cstring>

#include "core/metrics/metric_options.h"
#include "pg/detoasted.h"
#include "pg/owned_by_context.h"
#include "pg/srid_check.h"

extern "C" {
#include <nodes/primnodes.h>
}

namespace vs::pg {
namespace {

// One part in so many of vibespatial.work_mem may stay allocated between rows.
constexpr size_t kKeptShare = 16;

// The value's bytes as they were passed, so that one on disk is known without fetching it. Nothing for a
// pointer into memory.
std::span<const std::byte> identity_of(Datum value) {
  const varlena* const stored = varlena_of(value);
  if (VARATT_IS_EXTERNAL(stored) && !VARATT_IS_EXTERNAL_ONDISK(stored)) return {};
  return {reinterpret_cast<const std::byte*>(stored), VARSIZE_ANY(stored)};
}

bool is_constant(const Arguments& args, int i) {
  const Node* const call = args.info()->flinfo->fn_expr;
  if (call == nullptr || !IsA(call, FuncExpr)) return false;
  const List* const arguments = reinterpret_cast<const FuncExpr*>(call)->args;
  return i < list_length(arguments) && IsA(list_nth(arguments, i), Const);
}

// One argument of one call.
class Operand {
 public:
  Operand(const Arguments& args, int i, KeptCurve& kept)
      : datum_(args.datum(i)), kept_(kept), name_(i == 0 ? SideName::kA : SideName::kB) {
    if (kept.holds(datum_, is_constant(args, i))) {
      srid_ = kept.srid();
    } else {
      value_.emplace(datum_);
      named([&] { srid_ = geometry_.emplace(value_->bytes()).srid(); });
    }
  }

  [[nodiscard]] int32_t srid() const { return srid_; }
  [[nodiscard]] bool is_empty() const {
    return geometry_ && named([&] { return geometry_->is_empty(); });
  }
  void check(SridCheck& srids) const {
    named([&] { srids.check(srid_); });
  }

  void gather(const Metric& metric, uint64_t steps, size_t key_bytes, InterruptCheck& interrupts) {
    if (geometry_) named([&] { kept_.gather(datum_, *geometry_, steps, key_bytes, interrupts); });
    if (!geometry_ || needs_prepared_sides(metric)) kept_.side().prepare(metric, name_, interrupts);
  }

 private:
  template <class Step>
  std::invoke_result_t<Step> named(Step step) const {
    try {
      return step();
    } catch (const BadValue& fault) {
      throw fault.about(name_ == SideName::kA ? "The first geometry" : "The second geometry");
    }
  }

  Datum datum_;
  KeptCurve& kept_;
  SideName name_;
  int32_t srid_ = 0;
  std::optional<Detoasted> value_;
  std::optional<SerializedGeometry> geometry_;  // none for a repeat
};

std::optional<KeptPair>& slot_of(FmgrInfo& function) {
  using Slot = std::optional<KeptPair>;
  if (function.fn_extra == nullptr)
    function.fn_extra = &give_to_context(function.fn_mcxt, std::make_unique<Slot>());
  return *static_cast<Slot*>(function.fn_extra);
}

}  // namespace

bool KeptCurve::holds(Datum value, bool is_constant) const {
  if (is_constant && is_gathered_) return true;
  const std::span<const std::byte> identity = identity_of(value);
  return !key_.empty() && key_.size() == identity.size() &&
         std::memcmp(key_.data(), identity.data(), key_.size()) == 0;
}

void KeptCurve::gather(Datum value, const SerializedGeometry& geometry, uint64_t steps, size_t key_bytes,
                       InterruptCheck& interrupts) {
  key_.clear();
  is_gathered_ = false;
  batch_.reset(steps);
  batch_.add(geometry, interrupts);
  side_.reset(batch_.view());
  srid_ = geometry.srid();
  is_gathered_ = true;
  const std::span<const std::byte> identity = identity_of(value);
  if (identity.size() > key_bytes) return;
  key_.resize(identity.size());
  std::copy(identity.begin(), identity.end(), key_.begin());
}

KeptPair::KeptPair(const SpaceOptions& request) : request_(request), memory_(allowance_among(1).bytes) {}

bool KeptPair::serves(const SpaceOptions& request) const {
  return request == request_ && memory_.limit() == allowance_among(1).bytes;
}

bool KeptPair::is_worth_keeping() const {
  return memory_.limit() - memory_.available() <= memory_.limit() / kKeptShare;
}

// As in PostGIS, an empty geometry ends the call before the other one or `densify` is looked at.
bool KeptPair::gather(const Arguments& args, InterruptCheck& interrupts) {
  Operand first(args, 0, a_);
  Operand second(args, 1, b_);
  SridCheck srids(args.function(), "the first has");
  first.check(srids);
  second.check(srids);
  if (first.is_empty() || second.is_empty()) return false;

  if (srid_ != first.srid()) {
    measure_.set_space(request_.metric_of_geometries(first.srid()).space);
    max_distance_.reset();
    srid_ = first.srid();
  }
  const uint64_t steps = steps_for(request_.metric);
  const size_t key_bytes = memory_.limit() / kKeptShare / 4;
  first.gather(metric(), steps, key_bytes, interrupts);
  second.gather(metric(), steps, key_bytes, interrupts);
  return true;
}

double KeptPair::score_limit(double max_distance) {
  if (std::exchange(max_distance_, max_distance) != max_distance)
    score_limit_ = measure_.score_limit(max_distance);
  return score_limit_;
}

CurvePair::CurvePair(const Arguments& args, const SpaceOptions& request)
    : kept_(slot_of(*args.info()->flinfo)) {
  if (!kept_ || !kept_->serves(request)) kept_.emplace(request);
}

CurvePair::~CurvePair() {
  if (!kept_->is_worth_keeping()) kept_.reset();
}

}  // namespace vs::pg
