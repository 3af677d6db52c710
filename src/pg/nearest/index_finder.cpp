// Finds the nearest rows through a GiST index, by asking it for those that may be within a growing distance
// of the probe. The search ends once that is the k-th best distance.
#include "pg/nearest/index_finder.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/error.h"
#include "pg/detoasted.h"
#include "pg/nearest/bounded_distance.h"
#include "pg/nearest/indexed_table.h"
#include "pg/owned_by_context.h"
#include "pg/plan_node/building_costs.h"
#include "pg/within/within_call.h"

extern "C" {
#include <nodes/nodeFuncs.h>
#include <utils/memutils.h>
}

namespace vs::pg {
namespace {

// A function may run the query for each row of another, so a cheap plan leaves little slack.
Seconds slack_beside(const Plan& usual) {
  constexpr Seconds kMost{2.5e-3};
  return std::min(kMost, kShareAtRisk * kUnitOfCost * usual.total_cost);
}

// The rows that the usual plan reads whatever its conditions, for each of its processes.
double rows_scanned_by(const Plan* plan, double table_rows) {
  for (; plan->lefttree != nullptr; plan = plan->lefttree) {
    if (IsA(plan, GatherMerge)) table_rows /= 1 + castNode(GatherMerge, plan)->num_workers;
    if (IsA(plan, Gather)) table_rows /= 1 + castNode(Gather, plan)->num_workers;
  }
  if (IsA(plan, Append))
    return rows_scanned_by(static_cast<Plan*>(linitial(castNode(Append, plan)->appendplans)), table_rows);
  return IsA(plan, SeqScan) ? table_rows : 0;
}

class IndexFinder final : public RowFinder {
 public:
  explicit IndexFinder(NearestState& node)
      : RowFinder(node, slack_beside(*node.usual->plan)),
        table_(node),
        scanned_rows_(rows_scanned_by(node.usual->plan, table_rows_)),
        probe_memory_(call_server(
            [&] { return AllocSetContextCreate(node.context, kNearestName, ALLOCSET_SMALL_SIZES); })) {}

  bool is_ready() override { return credit_.is_open(); }
  [[nodiscard]] bool is_idle() const override { return !credit_.is_open(); }

  bool find() override {
    start_ = Clock::now();
    measuring_ = {};
    sampled_row_ = {};
    measured_rows_ = 0;
    will_finish_ = node_.forced_rows >= 0;
    seen_.clear();
    MemoryContextReset(probe_memory_);
    const bool has_probe = read_probe();
    const bool is_found = has_probe && grow_box();
    if (is_found) credit_.grant(usual_time() / 2);
    spend(Clock::now() - start_);
    return is_found ||
           fail(has_probe ? "too few rows qualify, or the boxes of the index do not narrow the search down"
                          : "the value is NULL or refused, or there is a period");
  }

  void show(uint64_t row) override { table_.show(row); }
  void close() override { table_.close(); }

 private:
  static constexpr size_t kRowsForEachSample = 32;
  static constexpr double kShareForCounting = 0.05;  // of the usual time, and a part of kShareAtRisk

  // False if the usual plan is to give its NULLs or its error.
  bool read_probe() try {
    NullableDatum probe{};
    FunctionCallInfo options = nullptr;
    Oid type = InvalidOid;
    int32_t rows_typmod = -1;
    const int probe_argument = node_.fact(NearestFact::kProbeArgument);
    call_server([&] {
      if (node_.probe.value.evaluate(node_.row(), probe) && !probe.isnull)
        options = evaluate_arguments(node_.arguments, kFirstOptionArgument, node_.row());
      List* const arguments = node_.expressions(NearestExpressions::kArguments);
      type = type_of_values(arguments);
      rows_typmod = exprTypmod(static_cast<Node*>(list_nth(arguments, 1 - probe_argument)));
    });
    if (options == nullptr) return false;
    const int function = metric_function_of(node_.fact(NearestFact::kDistance)).value_or(0);
    const SpaceOptions read = read_within_options(function, {options, kNearestName}, type);
    if (read.metric.space.period != Space{}.period) return false;
    const InContext in_probe(probe_memory_);
    const Datum copy = new_varlena(Detoasted(probe.value).bytes());
    boxes_.emplace(copy, read, probe_argument == 0, rows_typmod);
    bounded_.reset();
    if (!read.is_for_points()) bounded_.emplace(node_, *this, copy, read);
    return true;
  } catch (const Error&) {
    return false;
  }

  bool grow_box() {
    // An index answers an empty box in microseconds, so the steps can begin far below any likely distance.
    constexpr double kFirstStep = 1e-6;
    constexpr double kLastStep = 1e15;
    for (double radius = 0; radius < kLastStep;) {
      if (!search_within(radius)) return false;
      const double needed = best_.bound();
      if (needed <= radius) return true;
      // Until there are k rows, nothing tells how far to look. The first k may be far worse than the best.
      radius =
          best_.is_full() ? std::clamp(2 * radius, needed / 16, needed) : std::max(4 * radius, kFirstStep);
    }
    return false;
  }

  bool begin_search(double radius) {
    const std::optional<ProbeBoxes::Boxes> boxes = boxes_->within(radius);
    if (boxes) table_.begin_search(*boxes);
    return boxes.has_value();
  }

  bool search_within(double radius) {
    const InContext in_probe(probe_memory_);
    if (!begin_search(radius)) return false;
    while (const std::optional<uint64_t> entry = table_.next_entry()) {
      if (!will_finish_ && should_give_up())
        return (will_finish_ = is_end_in_sight()) && search_within(radius);
      if (!seen_.insert(*entry).second) continue;
      const std::optional<uint64_t> row = table_.fetch();
      if (!row || !best_.is_accepted(*row)) continue;
      measure(*row);
    }
    return true;
  }

  // The usual plan measures every row in full. A sample is measured so too, to tell how long that takes.
  void measure(uint64_t row) {
    const Stopwatch measuring(measuring_);
    const bool is_sample = ++measured_rows_ % kRowsForEachSample == 0;
    const Clock::time_point start = is_sample ? Clock::now() : Clock::time_point{};
    const std::optional<double> up_to_best =
        bounded_ && !is_sample ? bounded_->of(row, best_.bound()) : std::nullopt;
    const double distance = up_to_best ? *up_to_best : best_.distance_of(row);
    if (is_sample) sampled_row_.add(time_since(start));
    // Those that the index lacks have no distance either, and the usual plan sorts them all.
    if (std::isfinite(distance)) best_.add(row, distance, distance);
  }

  // The usual plan would measure the same rows again. So where they are dear, going on through the whole
  // index loses less.
  [[nodiscard]] bool should_give_up() const {
    const Seconds elapsed = Clock::now() - start_;
    const Seconds whole_index = (elapsed - measuring_) * table_rows_ / static_cast<double>(seen_.size() + 1);
    return elapsed > credit_.left() + (kShareAtRisk - kShareForCounting) * usual_time() &&
           (whole_index > elapsed || elapsed > 2 * measuring_);
  }

  // Whether all the entries that may still come would take less time than the usual plan. Counting them
  // is far quicker than fetching their rows.
  bool is_end_in_sight() {
    constexpr uint64_t kBetweenTimes = 64;
    const Clock::time_point now = Clock::now();
    const Seconds usual = usual_time();
    const double affordable = static_cast<double>(seen_.size()) * (1 + usual / (now - start_));
    if (!best_.is_full() || !begin_search(best_.bound())) return false;
    for (uint64_t entries = 1; table_.next_entry(); ++entries) {
      if (static_cast<double>(entries) > affordable) return false;
      if (entries % kBetweenTimes == 0 && Clock::now() - now > kShareForCounting * usual) return false;
    }
    return true;
  }

  // As measured, or else the least that a scan would take if the rows so far are like the rest.
  [[nodiscard]] Seconds usual_time() const {
    constexpr Seconds kScannedRow{20e-9};
    constexpr size_t kLeastSample = 64;
    if (credit_.usual_probe() > Seconds{}) return credit_.usual_probe();
    const Seconds in_full = std::max(measuring_, measured_rows_ * sampled_row_.value());
    return scanned_rows_ * (kScannedRow + in_full / std::max(seen_.size(), kLeastSample));
  }

  IndexedTable table_;
  const double table_rows_ = table_.estimated_rows();
  const double scanned_rows_;
  MemoryContext probe_memory_;
  std::optional<ProbeBoxes> boxes_;
  std::optional<BoundedDistance> bounded_;
  bool will_finish_ = false;
  Clock::time_point start_;
  Seconds measuring_{};
  size_t measured_rows_ = 0;
  TypicalTime sampled_row_;
  std::unordered_set<uint64_t> seen_;
};

}  // namespace

bool is_index_worth_trying(const NearestState& node) {
  constexpr Seconds kOpening{20e-6};
  return node.forced_rows >= 0 || slack_beside(*node.usual->plan) > kOpening;
}

std::unique_ptr<RowFinder> make_index_finder(NearestState& node) {
  return std::make_unique<IndexFinder>(node);
}

}  // namespace vs::pg
