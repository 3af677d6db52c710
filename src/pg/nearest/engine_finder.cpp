#include "pg/nearest/engine_finder.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "pg/owned_by_context.h"
#include "pg/plan_node/building_costs.h"
#include "pg/settings.h"

extern "C" {
#include <utils/memutils.h>
}

namespace vs::pg {
namespace {

constexpr const char* kNoRoom = "vibespatial.work_mem is too small for the table or its search";

bool wants_card() { return settings().engine_is(EngineChoice::kGpu); }

bool is_saving_sure(const NearestState& node) {
  return node.expressions(NearestExpressions::kConditions) == NIL &&
         call_server([&] { return is_cheap_value(node.probe_expression()); });
}

}  // namespace

EngineFinder::EngineFinder(NearestState& node)
    : RowFinder(node, Seconds{1e-3}),
      held_context_(call_server(
          [&] { return AllocSetContextCreate(node.context, kNearestName, ALLOCSET_SMALL_SIZES); })),
      building_(kSetUp + kEngineRow * node.table.plan->plan->plan_rows +
                kUnitOfCost * node.table.plan->plan->total_cost),
      share_ahead_(is_saving_sure(node) ? kShareWhenSure : kShareAtRisk) {}

// False, and with the engine given up, if the work needs more memory than it may have.
template <class Work>
bool EngineFinder::within_memory(Work work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.cause != Cause::kOutOfMemory) throw;
  }
  give_up(kNoRoom);
  return false;
}

void EngineFinder::close() {
  if (is_built_) held_->table.publish();
}

bool EngineFinder::is_card_forced() const { return node_.forced_rows >= 0 && wants_card(); }

bool EngineFinder::is_forced_turn() const {
  return node_.forced_rows == 0 || probes_ / node_.forced_rows % 3 != 0;
}

bool EngineFinder::is_ready() {
  ++probes_;
  if (node_.forced_rows < 0 && credit_.is_sample_due()) return false;
  if (current_probe_ != kNotBatched && has_parameters_of(queue_.front - 1)) return true;
  current_probe_ = kNotBatched;
  if (node_.forced_rows >= 0 && !is_forced_turn()) return false;
  if (!is_built_) build(node_.forced_rows >= 0 ? Seconds::max() : kShareAtRisk * credit_.usual_elapsed());
  return is_built_ && credit_.is_open();
}

// The table's plan is the node's own, so reading can pause and go on later.
void EngineFinder::build(Seconds allowed) {
  if (has_given_up_ || building_ > allowed || (held_ == nullptr && !begin_building())) return;
  const Clock::time_point start = Clock::now() - std::chrono::duration_cast<Clock::duration>(reading_);
  HeldTable& table = held_->table;
  HeldTable::Reading reading{};
  while ((reading = table.read_row()) == HeldTable::Reading::kGoesOn) {
    if (table.rows() > 64 && table.rows() % 64 != 0) continue;
    reading_ = Clock::now() - start;
    // Indexing takes about as long as reading.
    if (2 * reading_ <= kOverrun * allowed) continue;
    building_ = std::max(building_, 3 * reading_);
    node_.reason = "reading the table would have taken too long";
    return;
  }
  if (reading == HeldTable::Reading::kTooLarge) return give_up(kNoRoom);
  if (reading == HeldTable::Reading::kRefusedValue)
    return give_up("the table has a value that the engine refuses");
  table.sql().summary().gathering = Clock::now() - start;
  if (!within_memory([&] { table.build_index(is_card_forced()); })) return;
  is_built_ = true;
  // An engine may put off its index until the first search, which so gets what building has left unspent.
  credit_.grant(std::max<Seconds>(building_ - (Clock::now() - start), {}));
}

bool EngineFinder::begin_building() {
  FunctionCallInfo options = nullptr;
  Oid type = InvalidOid;
  call_server([&] {
    node_.prepare_expressions();
    options = evaluate_arguments(node_.arguments, kFirstOptionArgument, node_.row());
    type = type_of_values(node_.expressions(NearestExpressions::kArguments));
  });
  if (!node_.probe.value.is_usable() || !node_.probe.distance.is_usable() || !node_.table.value.is_usable()) {
    give_up("an expression might fail on rows that conditions keep from it, and the plan is parallel");
    return false;
  }
  std::unique_ptr<PredicateSearch> search;
  if (options != nullptr)
    search = search_for(node_.fact(NearestFact::kDistance), {options, kNearestName}, type, false);
  if (search) {
    held_ = &give_to_context(held_context_, std::make_unique<Held>(node_, std::move(search), held_context_));
  } else {
    give_up("the engine does not take these options");
  }
  return held_ != nullptr;
}

void EngineFinder::give_up(const char* reason) {
  node_.reason = reason;
  has_given_up_ = true;
  is_built_ = false;
  batch_end_ = batch_begin_;
  held_ = nullptr;
  MemoryContextReset(held_context_);
}

bool EngineFinder::find() {
  // The usual plan does not come to the probe either.
  if (held_->table.rows() == 0) return true;
  Progress progress;
  if (current_probe_ != kNotBatched) take_from_batch(std::exchange(current_probe_, kNotBatched), progress);
  if (!progress.is_done && !within_memory([&] { search_in_rounds(progress); })) return fail();
  if (!progress.is_done) return fail();
  learn(progress.taken + 1);

  // Rows without a distance come last, and no radius takes them.
  const bool needs_nulls =
      !best_.is_full() && !node_.probe.distance.exists() &&
      (held_->table.has_rows_without_distance() || !held_->table.distance().measures_every_pair());
  if (needs_nulls || !held_->table.distance().takes(progress.farthest)) return fail();
  credit_.earn();
  return true;
}

// The search is paid for, and reading the clock would be a good part of what is left for a few candidates.
void EngineFinder::take_from_batch(uint32_t probe, Progress& progress) {
  constexpr size_t kMostUntimed = 16;
  const std::span<const Match> matches = held_->batch.matches_of(probe);
  held_->table.prefetch_after(held_->batch, matches);
  progress.asked = held_->batch.k();
  if (matches.size() <= kMostUntimed) return take_candidates(matches, progress);
  const Clock::time_point start = Clock::now();
  take_candidates(matches, progress);
  spend(Clock::now() - start);
}

// It stops early if the credit would not last for another round, or if the engine refuses the probe.
void EngineFinder::search_in_rounds(Progress& progress) {
  constexpr int kGrowth = 4;
  Clock::time_point start = Clock::now();
  held_->one.clear();
  if (!credit_.is_open() || !held_->one.add(node_.probe)) return;
  do {
    progress.asked = std::max(first_round(), kGrowth * progress.asked);
    held_->table.search(held_->one, progress.asked, is_card_forced());
    take_candidates(held_->one.matches_of(0), progress);
    const Clock::time_point end = Clock::now();
    const Seconds round = end - std::exchange(start, end);
    if (!spend(round) || (node_.forced_rows < 0 && credit_.left() < kGrowth * round)) return;
  } while (!progress.is_done);
}

// Goes on from the matches that an earlier round has taken.
void EngineFinder::take_candidates(std::span<const Match> matches, Progress& progress) {
  const PredicateSearch& search = held_->table.distance();
  const bool has_upper_bounds = search.bounds_from_above();
  double lower = 0;
  for (; progress.taken < matches.size(); ++progress.taken) {
    const Match& match = matches[progress.taken];
    const Thresholds bounds = search.thresholds(std::max(match.distance, 0.0));
    lower = std::max(bounds.sure, 0.0);
    if (!best_.may_take(lower)) break;
    progress.farthest = std::max(match.distance, 0.0);
    const uint32_t row = held_->table.row_of(match);
    if (!best_.is_accepted(row)) continue;
    // Of many rows that meet the probe, the first k at exactly 0 end the search.
    const bool ties_at_zero = bounds.reach > 0 && &match != &matches.back() && (&match)[1].distance == 0;
    if (has_upper_bounds && match.distance != kUnknownDistance && !ties_at_zero) {
      best_.add(row, lower, bounds.reach);
    } else {
      const double distance = best_.distance_of(row);
      best_.add(row, distance, distance);
    }
  }
  progress.is_done = matches.size() < progress.asked || !best_.may_take(lower);
}

// One more than k shows that no other row ties with the last.
uint64_t EngineFinder::first_round() const {
  return std::max(best_.k() + 1, static_cast<uint64_t>(std::ceil(usually_needed_)));
}

// The estimate rises 32 times as fast as it falls, so it settles where about one probe in 32 needs more.
void EngineFinder::learn(uint64_t needed) {
  usually_needed_ =
      std::clamp(static_cast<double>(needed), usually_needed_ * (1 - 0x1p-7), usually_needed_ * 1.25 + 1);
}

TupleTableSlot* EngineFinder::next_outer_row() {
  if (std::exchange(node_.feed->was_rescanned, false)) queue_.front = queue_.rows.size();
  if (queue_.front >= batch_end_) {
    queue_.drop_if_done();
    const uint32_t last_batch = batch_end_ - batch_begin_;
    batch_begin_ = batch_end_ = queue_.front;
    const bool is_drained = node_.feed->demand.is_for_all();
    if (is_drained && !is_built_ && node_.runs_for_each_row) read_ahead();
    if (is_drained && is_built_ && credit_.is_open() && best_.k() > 0 && held_->table.rows() > 0)
      within_memory([&] { search_batch(last_batch); });
  }
  const bool is_batched = queue_.front < batch_end_;
  current_probe_ = is_batched ? held_->probe_numbers[queue_.front - batch_begin_] : kNotBatched;
  if (queue_.waiting() == 0) return call_server([&] { return node_.outer.next(); });
  TupleTableSlot* const row = node_.feed->scan.ss.ss_ScanTupleSlot;
  queue_.rows.copy_to(queue_.front++, *ExecClearTuple(row), 0);
  return ExecStoreVirtualTuple(row);
}

// Rows in hand are work that is sure to come, so they pay for building sooner than the time that has gone by.
void EngineFinder::read_ahead() {
  constexpr int kRowsAheadForEach = 32;
  const Seconds usual_probe = node_.forced_rows >= 0 ? building_ / 16 : credit_.usual_probe();
  if (has_given_up_ || probes_ == 0 || usual_probe < kQuickProbe) return;
  const Seconds paid = kShareAtRisk * credit_.usual_elapsed();
  const auto pays = [&](Seconds for_each) { return paid + saved_on_queue(for_each) >= building_; };
  const Seconds sure_probe = tried_queue_ > 0 ? std::min(usual_probe, tried_probe_) : usual_probe;
  const size_t most_bytes = allowance_among(1).bytes / 16;
  for (int i = 0; i < kRowsAheadForEach && !pays(sure_probe) && queue_.rows.bytes() < most_bytes; ++i) {
    if (!queue_.rows.read()) break;
  }
  if (!pays(sure_probe) || paid >= building_) return;
  if (queue_.waiting() > 2 * tried_queue_) tried_probe_ = try_usual_plan();
  build(paid + saved_on_queue(std::min(usual_probe, tried_probe_)));
}

Seconds EngineFinder::saved_on_queue(Seconds usual_probe) const {
  return share_ahead_ * usual_probe * queue_.waiting();
}

// The first rows may be unlike the rest, so the usual plan is timed on a few from all over the queue.
Seconds EngineFinder::try_usual_plan() {
  constexpr uint32_t kMostRows = 15;
  tried_queue_ = queue_.waiting();
  const uint32_t rows = std::min<uint32_t>(tried_queue_ / 32, kMostRows);
  TypicalTime typical;
  for (uint32_t i = 0; i < rows; ++i) {
    set_parameters(queue_.front + tried_queue_ * (2 * i + 1) / (2 * rows));
    const Clock::time_point start = Clock::now();
    call_server([&] {
      node_.changed = bms_add_members(node_.changed, node_.usual->plan->allParam);
      node_.restart_usual();
      ExecProcNode(node_.usual);
    });
    typical.add(Clock::now() - start);
  }
  return typical.value();
}

// Batches grow while they take no more than half of the credit, so that little is lost where the engine turns
// out to be slower.
void EngineFinder::search_batch(uint32_t last_rows) {
  constexpr double kMostRows = 1 << 17;
  Probes& batch = held_->batch;
  const uint64_t k = first_round();
  const size_t most_bytes = std::min(piece_bytes(), held_->table.sql().memory().limit() / 8);
  const double affordable =
      node_.forced_rows >= 0 ? 1 + probes_ % 200 : credit_.left_for_batch() / (2 * batch_probe_ + kEngineRow);
  const size_t fitting = most_bytes / sizeof(Match) / std::min<uint64_t>(k, held_->table.rows() + 1);
  const auto rows = static_cast<uint32_t>(
      std::max(1.0, std::min({8.0 * last_rows, affordable, static_cast<double>(fitting), kMostRows})));
  // The outer plan's time is no loss of the engine's.
  while (queue_.waiting() < rows && queue_.rows.bytes() < most_bytes / 2 && queue_.rows.read()) continue;

  const Clock::time_point start = Clock::now();
  batch.clear();
  held_->probe_numbers.clear();
  for (; batch_end_ < queue_.front + std::min(rows, queue_.waiting()) && batch.bytes() < most_bytes;
       ++batch_end_) {
    set_parameters(batch_end_);
    held_->probe_numbers.push_back(batch.add(node_.probe) ? batch.size() - 1 : kNotBatched);
  }
  if (batch.size() == 0) return;
  // Taking the index to the card must be affordable, and a batch must be long enough to hide the way there.
  constexpr Seconds kWorthACard{8e-3};
  const Seconds expected = batch_probe_ * batch.size();
  const bool is_first_on_card =
      rows_for_card_ == kNotBatched && expected > kWorthACard && credit_.left() > building_;
  if (is_first_on_card) rows_for_card_ = batch.size();
  held_->table.search(batch, k, is_card_forced() || batch.size() >= rows_for_card_ / 2);
  ++node_.totals.batches;
  // Whoever has asked for the card has also asked for the wait until its service has started.
  const Seconds time = is_first_on_card && wants_card() ? expected : Clock::now() - start;
  batch_probe_ = time / batch.size();
  spend(time);
}

// As the node above the feed does, which sets them again for each row that it is given.
void EngineFinder::set_parameters(uint32_t outer_row) {
  for (int i = 0; i < list_length(node_.fed_columns); ++i) {
    const NullableDatum held = queue_.rows.column(outer_row, list_nth_int(node_.fed_columns, i));
    ParamExecData& parameter = node_.row()->ecxt_param_exec_vals[list_nth_int(node_.fed_parameters, i)];
    parameter.value = held.value;
    parameter.isnull = held.isnull;
  }
}

// An aggregate may run its subquery for an earlier row than the feed's latest.
bool EngineFinder::has_parameters_of(uint32_t outer_row) const {
  for (int i = 0; i < list_length(node_.fed_columns); ++i) {
    const NullableDatum held = queue_.rows.column(outer_row, list_nth_int(node_.fed_columns, i));
    const ParamExecData& parameter = node_.row()->ecxt_param_exec_vals[list_nth_int(node_.fed_parameters, i)];
    if (parameter.isnull != held.isnull || (!held.isnull && parameter.value != held.value)) return false;
  }
  return true;
}

}  // namespace vs::pg
