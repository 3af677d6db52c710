#include "pg/plan_node/node_pairs.h"

#include <algorithm>

#include "pg/settings.h"

namespace vs::pg {
namespace {

constexpr uint32_t kPairsBetweenPauses = 64;

// The processes of a parallel plan would only queue for the card if each took indexes of its own to it.
Engine& engine_of_process(const NodeState& node, bool has_one_index) {
  const bool wants_gpu = settings().engine_is(EngineChoice::kGpu);
  return node.plan().scan.plan.parallel_aware && !has_one_index && !wants_gpu ? cpu_engine()
                                                                              : chosen_engine();
}

}  // namespace

NodePairs::NodePairs(NodeState& node, RowQueue& queue, NodeQuestion question, MemoryContext context)
    : node_(node),
      queue_(queue),
      question_(std::move(question)),
      marks_indexed_((question_.indexes_outer ? node.output.outer : node.output.inner) != Alone::kNever),
      sql_(kNodeName, node.allowance()),
      own_bytes_(sql_.memory().limit()),
      block_bytes_(within_gpu_memory(own_bytes_ / (question_.indexes_outer ? 4 : 2))),
      shared_(question_.shares_inner ? std::make_unique<SharedInner>(node, *question_.search, sql_)
                                     : nullptr),
      inner_rows_(shared_ ? node.inner_share : node.inner, context),
      outer_(queue.rows, *question_.search, sql_.call()),
      inner_(inner_rows_, *question_.search, sql_.call()),
      indexed_(question_.indexes_outer ? outer_ : inner_),
      probing_(question_.indexes_outer ? inner_ : outer_),
      search_(question_, indexed_, probing_, sql_),
      tallies_probing_(node.fact(kGroupedSide) != (question_.indexes_outer ? kOuterSide : kInnerSide)),
      open_rows_(sql_.memory()) {
  sql_.begin_stage(0, 0);
}

void NodePairs::start_over() {
  search_.stop();
  has_batch_ = false;
  row_ = looped_ = kNoRow;
  next_row_ = end_row_ = settled_outer_ = pairs_since_pause_ = 0;
  batch_rows_ = 0;
  open_rows_.clear();
  if (is_tallying_) tally_.clear();
}

PairVerdict NodePairs::next() {
  for (;;) {
    if (!tally_.is_empty() && row_ == kNoRow && (tallies_probing_ || next_row_ == end_row_)) {
      show_next_of_tally();
      return PairVerdict::kCounted;
    }
    if (queue_.front < settled_outer_ && show_next_outer_alone()) return PairVerdict::kAlone;
    if (row_ != kNoRow) {
      if (const PairVerdict verdict = next_of_row(); verdict != PairVerdict::kNoMore) return verdict;
      end_row();
      continue;
    }
    if (pairs_since_pause_ >= kPairsBetweenPauses && !goes_in_passes() && tally_.is_empty()) {
      pairs_since_pause_ = 0;
      return PairVerdict::kBetweenRows;
    }
    if (next_row_ < end_row_) {
      begin_row();
      continue;
    }
    const bool is_batch_over = has_batch_ && open_rows_.empty() && is_last_block();
    if (!is_batch_over || settled_outer_ == outer_.end()) return PairVerdict::kNoMore;
    settled_outer_ = outer_.end();
    pairs_since_pause_ = kPairsBetweenPauses;
  }
}

// Where no row is irregular, only those with matches need a visit. Loops are made in the first round.
void NodePairs::begin_row() {
  const bool has_loops = last_k_ == 0 && (probing_.has_irregular() || indexed_.has_irregular());
  row_ = has_loops || search_.has_totals() ? next_row_ : std::min(search_.row_of_next_match(), end_row_ - 1);
  next_row_ = row_ + 1;
  rank_ = 0;
  if (has_loops && probing_.class_of(row_) != RowClass::kNull) begin_loop(probing_.hash_of(row_));
  if (node_.output.has_pairs && !goes_in_passes()) settled_outer_ = row_;
  if (!search_.has_totals() || search_.total_of(row_) == 0) return;
  indexed_row_ = indexed_.regular_row(0);
  add_to_tally(search_.total_of(row_));
}

// count(column) must count each of the rows that are not shown.
bool NodePairs::may_tally() const {
  const NodeSide& hidden = tallies_probing_ ? indexed_ : probing_;
  const ColumnMask counted = node_.fact(&hidden == &outer_ ? kCountedOuterColumns : kCountedInnerColumns);
  return node_.is_counted && (hidden.rows().null_columns() & counted) == 0;
}

void NodePairs::add_to_tally(uint32_t pairs) {
  mark_pair();
  tally_.add(tallies_probing_ ? row_ : indexed_row_, pairs);
  tallied_with_ = tallies_probing_ ? indexed_row_ : row_;
}

void NodePairs::show_next_of_tally() {
  const auto [row, pairs] = tally_.take();
  probing_.rows().show(tallies_probing_ ? row : tallied_with_);
  indexed_.rows().show(tallies_probing_ ? tallied_with_ : row);
  node_.totals.counted += counted_pairs_ = pairs;
}

PairVerdict NodePairs::next_of_row() {
  while (search_.row_of_next_match() == row_) {
    const NodeSearch::Candidate candidate = search_.take_match();
    ++pairs_since_pause_;
    ++sql_.summary().result_rows;
    if (++rank_ <= last_k_ || !candidate.is_in_reach || !is_wanted(candidate.row)) continue;
    indexed_row_ = candidate.row;
    ++node_.totals.candidates;
    if (is_tallying_ && candidate.is_sure) {
      add_to_tally(1);
      continue;
    }
    probing_.rows().show(row_);
    indexed_.rows().show(indexed_row_);
    node_.totals.rechecks += candidate.is_sure ? 0 : 1;
    return candidate.is_sure ? PairVerdict::kAccepted : PairVerdict::kUndecided;
  }
  while (looped_ != kNoRow && (probing_.class_of(row_) == RowClass::kIrregular ||
                               indexed_.class_of(looped_) == RowClass::kIrregular)) {
    sql_.interrupts().spend(64);
    show_next_of_loop();
    if (!is_wanted(indexed_row_)) continue;
    probing_.rows().show(row_);
    ++pairs_since_pause_;
    ++node_.totals.rechecks;
    return PairVerdict::kUndecided;
  }
  return PairVerdict::kNoMore;
}

// A join that gives no pairs needs no second match for a row.
bool NodePairs::is_wanted(uint32_t indexed_row) const {
  return node_.output.has_pairs ||
         !(marks_indexed_ ? indexed_.is_matched(indexed_row) : probing_.is_matched(row_));
}

void NodePairs::end_row() {
  if (rank_ == k_ && !probing_.is_matched(row_)) open_rows_.push_back(row_);
  if (node_.output.has_pairs && !goes_in_passes()) settled_outer_ = row_ + 1;
  row_ = looped_ = kNoRow;
  pairs_since_pause_ += next_row_ == end_row_ ? kPairsBetweenPauses : 1;
}

bool NodePairs::show_next_outer_alone() {
  const uint32_t first = queue_.front;
  bool is_shown = false;
  if (node_.output.outer == Alone::kNever) queue_.front = settled_outer_;
  for (; queue_.front < settled_outer_ && !is_shown; ++queue_.front)
    is_shown = is_given(node_.output.outer, outer_.is_matched(queue_.front));
  rows_done_ += queue_.front - first;
  sql_.summary().a_rows += queue_.front - first;
  node_.totals.engine_rows += queue_.front - first;
  if (!is_shown) return false;
  queue_.rows.show(queue_.front - 1);
  node_.inner.show_nulls();
  return true;
}

bool NodePairs::show_next_inner_alone() {
  if (!node_.output.marks_inner()) return false;
  if (!next_inner_alone_) next_inner_alone_ = !shared_ || node_.progress->end_marking() ? 0 : inner_.size();
  while (next_inner_alone_ < inner_.size()) {
    const uint32_t row = (*next_inner_alone_)++;
    if (!is_given(node_.output.inner, inner_.is_matched(row))) continue;
    inner_rows_.show(row);
    node_.outer.show_nulls();
    return true;
  }
  return false;
}

void NodePairs::begin_loop(std::optional<uint32_t> hash) {
  if (!chains_) chains_.emplace(indexed_, sql_.call());
  looped_ = hash ? chains_->first(*hash) : kNoRow;
}

SearchStart NodePairs::next_search(std::optional<TimeLimit> limit) {
  search_.stop();
  if (blocks_ == 0) next_block();
  const bool is_new_batch = !has_batch_ || (open_rows_.empty() && is_last_block());
  if (is_new_batch) {
    is_first_pass_ &= !has_batch_;
    settled_outer_ = 0;
    has_batch_ = read_batch();
    if (!has_batch_) return SearchStart::kNoRows;
  }
  if (!next_round()) {
    if (!is_new_batch || blocks_ > 1) next_block();
    const bool goes_in_rounds = node_.output.needs_one_match() && !question_.indexes_outer;
    last_k_ = 0;
    k_ = goes_in_rounds ? 1 : kAllMatches;
    // What an earlier block has matched needs no more search.
    for (uint32_t row = outer_.first(); goes_in_rounds && !is_new_batch && row < outer_.end(); ++row) {
      if (outer_.class_of(row) == RowClass::kRegular && !outer_.is_matched(row)) open_rows_.push_back(row);
    }
    if (goes_in_rounds && !is_new_batch) outer_.narrow_to(open_rows_);
  }
  open_rows_.clear();

  // The planner's estimate of the rows may be too low.
  const auto share_done = [&](uint64_t rows) {
    return std::min(static_cast<double>(node_.timer.rows() + rows) / (node_.outer.plan->plan->plan_rows + 1),
                    0.99);
  };
  sql_.begin_stage(share_done(rows_done_), share_done(rows_done_ + outer_.size()));
  is_tallying_ = may_tally();
  if (is_tallying_) tally_.clear();
  const bool may_total = is_tallying_ && tallies_probing_ && !marks_indexed_;
  const auto allowed =
      limit ? std::optional(limit->fixed + limit->per_outer_row * outer_.size()) : std::nullopt;
  if (!search_.begin(k_, may_total, allowed, engine_of_process(node_, shared_ && holds_all_inner())))
    return SearchStart::kTooSlow;
  if (is_new_batch && shared_ && search_.has_index()) shared_->announce_index();
  node_.totals.batches += is_new_batch ? 1 : 0;
  note_usage();
  next_row_ = probing_.first();
  end_row_ = probing_.end();
  return SearchStart::kBegun;
}

bool NodePairs::next_round() {
  if (open_rows_.empty()) return false;
  constexpr uint64_t kMostRanked = 512;
  last_k_ = k_;
  k_ = k_ < kMostRanked ? 8 * k_ : kAllMatches;
  const Stopwatch converting(converting_);
  outer_.narrow_to(open_rows_);
  return true;
}

void NodePairs::next_block() {
  if (is_last_block()) blocks_ = 0;
  if (shared_) {
    drop_index();
    const Stopwatch stopwatch(sql_.summary().gathering);
    return shared_->open_block(blocks_++, inner_);
  }
  begin_block();
  read_block([](uint32_t /*rows*/) { return true; });
}

void NodePairs::begin_block() {
  if (!question_.indexes_outer) drop_index();
  if (blocks_++ == 0) call_server([&] { node_.inner.rescan(); });
  inner_rows_.clear();
  inner_.begin_at(0, node_.inner.plan->plan->plan_rows);
}

bool NodePairs::read_batch() {
  // Batches grow from one row, so that little is lost where the engine turns out to be slower, which mostly
  // takes another condition. A query that may stop at any row is not made to wait for many more than it has
  // had.
  // Processes that share the inner side hold as many together as one would, and so also end together.
  constexpr uint64_t kMostRows = 1 << 18;
  const int processes = shared_ ? std::clamp(shared_->processes(), 1, 16) : 1;
  const uint64_t had = node_.timer.rows() + rows_done_;
  const uint64_t most = std::min({node_.is_drained() ? kMostRows : 1 + had / 8, kMostRows / processes,
                                  1 + node_.most_rows_in_hand(had)});
  const uint64_t growth = node_.has_other_conditions() ? 4 : 32;
  batch_rows_ = std::clamp<uint64_t>(growth * batch_rows_, 1, most);
  if (goes_in_passes()) {
    // A pass needs the rows that pay for it. One process should not take those of the others.
    const bool takes_all = node_.is_drained() && !node_.plan().scan.plan.parallel_aware;
    batch_rows_ =
        takes_all ? kMaxJoinRows : std::max<uint64_t>({batch_rows_, queue_.waiting(), outer_.size()});
  }

  if (question_.indexes_outer) drop_index();
  queue_.drop_if_done();
  const size_t most_bytes =
      std::min(piece_bytes() / processes, own_bytes_ / (question_.indexes_outer ? 4 : 8));
  const Stopwatch gathering(sql_.summary().gathering);
  // The outer plan's time is no loss of the engine's, so its rows are read first, as far as their values may
  // fit.
  while (queue_.waiting() < batch_rows_ && queue_.rows.bytes() < most_bytes / 4 && queue_.rows.read())
    continue;
  const Stopwatch converting(converting_);
  outer_.begin_at(queue_.front, static_cast<double>(std::min<uint64_t>(queue_.waiting(), batch_rows_)));
  const uint64_t rows =
      goes_in_passes() ? batch_rows_ : std::clamp<uint64_t>(queue_.waiting(), 1, batch_rows_);
  while (outer_.size() < rows && outer_.add_row(most_bytes)) continue;
  return outer_.size() > 0;
}

void NodePairs::drop_index() {
  search_.drop_index();
  chains_.reset();
}

void NodePairs::publish() {
  note_usage();
  sql_.publish();
}

void NodePairs::note_usage() {
  node_.totals.add({.blocks = blocks_,
                    .peak_bytes = sql_.memory().peak() + outer_.row_bytes() + inner_.row_bytes(),
                    .shared_bytes = shared_ ? node_.progress->store.in_segment.load() : 0,
                    .file_bytes = shared_ ? node_.progress->store.in_files.load() : 0,
                    .used_gpu = sql_.summary().engine.used_gpu,
                    .indexed_outer = question_.indexes_outer});
}

}  // namespace vs::pg
