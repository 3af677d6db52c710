// The methods of Takeover that read the inner side, alone or with the other processes of a parallel plan.
#include <algorithm>
#include <cmath>

#include "pg/owned_by_context.h"
#include "pg/parallel/shared_node.h"
#include "pg/plan_node/building_costs.h"
#include "pg/plan_node/node_takeover.h"

namespace vs::pg {
namespace {

constexpr double kBytesOfSmallRow = 256;  // held and indexed

Seconds estimate_building(const NodeState& node, double inner_rows) {
  const Plan& inner = *node.inner.plan->plan;
  const Seconds reading = kUnitOfCost * (IsA(&inner, Material) ? 0 : inner.total_cost);
  // A hash or merge join has read the inner side once, and shown how long that takes.
  return kSetUp + kEngineRow * inner_rows +
         (IsA(node.usual, NestLoopState) ? reading : std::max(reading, node.start_up));
}

// Nothing if an option, or the one distance for all rows, is NULL or one that the engine would refuse.
std::optional<NodeQuestion> question_of(NodeState& node, bool indexes_outer) {
  FunctionCallInfo call = nullptr;
  Oid value_type = InvalidOid;
  const bool has_one_distance = node.fact(kDistanceSide) == kNeitherSide;
  ExprContext* const expressions = node.scan.ss.ps.ps_ExprContext;
  const InContext in_row(expressions->ecxt_per_tuple_memory);
  call_server([&] {
    call = evaluate_arguments(node.arguments, has_one_distance ? kDistanceArgument : kFirstOptionArgument,
                              expressions);
    value_type = type_of_values(node.expressions(kPredicateArguments));
  });
  if (call == nullptr) return std::nullopt;
  const bool is_swapped = indexes_outer == (node.fact(kOuterArgument) == 0);
  NodeQuestion question{search_for(node.fact(kPredicate), {call, kNodeName}, value_type, is_swapped),
                        DatumGetFloat8(call->args[kDistanceArgument].value), indexes_outer};
  if (!question.search || (has_one_distance && !question.search->takes(question.distance)))
    return std::nullopt;
  return question;
}

}  // namespace

Seconds Takeover::first_estimate() const {
  const Seconds alone = estimate_building(node_, inner_rows_);
  return shares_inner_ ? kSharing + time_among_builders(alone / 2, alone / 2) : alone;
}

// The choice for a right join is made before all workers are there.
int Takeover::processes() const {
  const int at_work = node_.progress->processes;
  return node_.output.marks_inner() ? std::max(at_work, node_.shared->workers) : at_work;
}

Seconds Takeover::time_among_builders(Seconds reading, Seconds indexing) const {
  if (!shares_inner_) return reading + indexing;
  return reading / std::max(processes() - 1, 1) + indexing / std::sqrt(building_threads(processes()));
}

// Processes come and go, and one of them may have given up for all.
void Takeover::follow_others() {
  if (!shares_inner_ || is_built_) return;
  if (node_.progress->stage() == InnerProgress::Stage::kAbandoned) return go_on_alone();
  if (pairs_ == nullptr) building_ = first_estimate();
  if (node_.progress->is_indexed) building_ = kSharing;
  if (pairs_ != nullptr && pairs_->shared()->holds_up_others()) build(allowed_ + kShareAtRisk * elapsed());
}

void Takeover::go_on_alone() {
  drop_pairs();
  shares_inner_ = false;
  building_ = std::max(building_, first_estimate());
}

void Takeover::leave_others(bool may_finish) {
  if (pairs_ == nullptr || pairs_->shared() == nullptr) return;
  if (may_finish) pairs_->finish_share();
  pairs_->shared()->leave();
}

bool Takeover::build(Seconds allowed) {
  constexpr uint32_t kRowsAtATime = 64;
  // Beginning may read rows ahead that no sample has told of.
  const Seconds saved = saved_on_queue(usual_row());
  if (pairs_ == nullptr && !begin_building()) return false;
  allowed_ = std::max(allowed_, allowed);
  const Clock::time_point start = Clock::now() - std::chrono::duration_cast<Clock::duration>(reading_);
  Seconds expected{};
  const auto is_affordable = [&](uint32_t rows) {
    const Seconds before = std::exchange(reading_, Clock::now() - start);
    const uint32_t new_rows = rows - std::exchange(timed_rows_, rows);
    // One pause of the process must not be taken for the pace of all the rows to come.
    if (rows > 1 && new_rows > 0) inner_row_.add((reading_ - before) / new_rows);
    // Indexing takes about as long as reading. With more rows than expected, there may well be many more.
    const auto read = static_cast<double>(shares_inner_ ? node_.progress->rows_read.load() : rows);
    double all_rows = read <= 1.1 * inner_rows_ + 100 ? std::max(inner_rows_, read) : 3 * read;
    if (shares_inner_ ? node_.progress->stage() == InnerProgress::Stage::kRead : node_.inner.has_ended)
      all_rows = read;
    node_.known_inner_rows = std::max(node_.known_inner_rows, static_cast<uint64_t>(read));
    expected =
        reading_ + time_among_builders(inner_row_.value() * (all_rows - read), inner_row_.value() * all_rows);
    // Where the two take forced turns, shared reading takes turns too.
    constexpr uint32_t kForcedRows = 4 * kRowsAtATime;
    if (shares_inner_ && node_.forced_rows > 0 && !node_.output.marks_inner()) return rows % kForcedRows != 0;
    const bool is_needed = shares_inner_ && node_.progress->is_nearly_read();
    return (is_needed ? reading_ : expected) <= kOverrun * allowed || reading_ < allowed / 8;
  };
  const bool has_block = pairs_->read_block([&](uint32_t rows) {
    return (rows > kRowsAtATime && rows % kRowsAtATime != 0) || is_affordable(rows);
  });
  is_affordable(pairs_->inner_rows());
  is_built_ = has_block && (pairs_->holds_all_inner() || accepts_passes(expected, saved));
  if (is_built_) {
    building_ = expected;
    return true;
  }

  if (not_before_ != kNever) node_.reason = "reading the inner side would have taken too long";
  // A plan that is the node's own can wait where it is, so that no attempt is lost.
  const bool may_wait = (shares_inner_ || node_.has_second_plan()) && not_before_ != kNever;
  building_ = std::clamp(expected, (may_wait && !has_block ? 1 : 2) * building_, 4 * building_);
  if (!may_wait) abandon_building();
  return false;
}

void Takeover::abandon_building() {
  drop_pairs();
  if (!shares_inner_) call_server([&] { node_.inner.rescan(); });
}

// Searching with a row costs less than indexing it, and the rows of a search need not all be held at once.
// Passes cannot be handed back, so the choice is made only where no other condition could make the engine the
// slower.
bool Takeover::should_index_outer() {
  if (node_.fact(kIndexedSide) != kNeitherSide) return node_.fact(kIndexedSide) == kOuterSide;
  if (was_rescanned_ || node_.has_other_conditions() || !node_.output.has_pairs ||
      building_ > saved_on_queue(usual_row())) {
    return false;
  }
  // Each process would read all of the inner side.
  const bool fits = inner_rows_ * kBytesOfSmallRow < static_cast<double>(SharedInner::block_bytes());
  if (shares_inner_ &&
      (node_.output.marks_inner() || node_.progress->is_indexed || (node_.progress->processes > 1 && fits)))
    return false;
  const auto is_much_smaller = [&] { return 4.0 * queue_.waiting() < inner_rows_; };
  // The engine is about to take these rows, and only their end tells how many they are.
  const bool takes_all = node_.is_drained() && !node_.plan().scan.plan.parallel_aware;
  while (takes_all && is_much_smaller() && read_one_ahead(usual_row())) continue;
  return node_.outer.has_ended && is_much_smaller();
}

bool Takeover::begin_building() {
  call_server([&] { prepare_expressions(node_); });
  for (const ChildRows* side : {&node_.outer, &node_.inner}) {
    if (!side->value.is_usable() || !side->distance.is_usable())
      return give_up(
          "an expression might fail on rows that other conditions keep from it, and the plan is parallel");
  }
  std::optional<NodeQuestion> question = question_of(node_, should_index_outer());
  if (!question) return give_up("the engine does not take this distance or these options");
  needs_passes_ |= question->indexes_outer;
  question->shares_inner = shares_inner_ &= !question->indexes_outer;
  pairs_ = &give_to_context(pairs_context_,
                            std::make_unique<NodePairs>(node_, queue_, std::move(*question), pairs_context_));
  if (shares_inner_ && !pairs_->shared()->is_usable()) {
    go_on_alone();
    return false;
  }
  if (!shares_inner_) pairs_->begin_block();
  reading_ = {};
  timed_rows_ = 0;
  inner_row_ = {};
  return true;
}

// The inner side has turned out too large to hold.
bool Takeover::accepts_passes(Seconds each_pass, Seconds saved) {
  needs_passes_ = true;
  if (!node_.may_have_blocks()) return give_up("the inner side is too large for vibespatial.work_mem");
  if (node_.forced_rows >= 0) return true;
  if (!shares_inner_) return each_pass <= kOverrun * saved;
  // Shared blocks are built once, but each batch opens them all, and each row searches them all.
  constexpr Seconds kSearchOfBlock{2e-6};
  const double batch_rows = static_cast<double>(node_.allowance().bytes) / 8 / kBytesOfSmallRow;
  return (kSearchOfBlock + kSetUp / batch_rows) * pairs_->shared()->block_count() < usual_row();
}

}  // namespace vs::pg
