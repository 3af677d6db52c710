#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "pg/parallel/shared_inner.h"
#include "pg/plan_node/node_search.h"
#include "pg/plan_node/node_state.h"
#include "pg/plan_node/tally.h"

namespace vs::pg {

struct TimeLimit {
  Seconds fixed;
  Seconds per_outer_row;
};

enum class SearchStart { kBegun, kTooSlow, kNoRows };

// The pairs of rows that the predicate may accept, found by an engine, and the rows that the join gives
// without a pair.
//
// Mostly the inner side is indexed once, and the outer rows stream past it in their order. Otherwise the join
// goes in passes, each of which takes one large batch of the outer side past all of the inner: block by block
// if that is too large to hold, and with the batch as the index if the engine searches from the inner side.
//
// Where one match is enough, as for EXISTS, a batch is searched in rounds: for each row's nearest candidate,
// and then for more and more of those rows whose candidates the conditions have all rejected.
//
// Where the query only counts, the pairs that are sure are tallied by row, or not even listed.
class NodePairs {
 public:
  NodePairs(NodeState& node, RowQueue& queue, NodeQuestion question, MemoryContext context);

  void begin_block();
  // Reads on in a block of the inner side. False if `may_go_on`, which hears the number of rows, said to
  // pause.
  template <class MayGoOn>
  bool read_block(MayGoOn may_go_on) {
    const Stopwatch stopwatch(sql_.summary().gathering);
    if (shared_) return shared_->read(inner_, may_go_on);
    while (inner_.add_row(block_bytes_)) {
      sql_.summary().b_rows += is_first_pass_ ? 1 : 0;
      if (!may_go_on(inner_.size())) return false;
    }
    return true;
  }
  [[nodiscard]] uint32_t inner_rows() const { return shared_ ? shared_->own_rows() : inner_.size(); }
  void finish_share() { shared_->finish_share(inner_); }
  // Null if this process holds the inner side by itself.
  SharedInner* shared() { return shared_.get(); }
  [[nodiscard]] bool holds_all_inner() const {
    return shared_ ? shared_->block_count() == 1 : blocks_ == 1 && is_last_block();
  }
  [[nodiscard]] bool goes_in_passes() const { return question_.indexes_outer || !holds_all_inner(); }

  // Forgets the search that is under way. The next begins at the front of the queue.
  void start_over();

  // Searches with the next batch, block or round. If its first matches take longer than the limit, it is
  // given up.
  SearchStart next_search(std::optional<TimeLimit> limit);

  // Puts the search's next pair or row into the scan tuple. After kBetweenRows the queue has the rows that
  // are left.
  PairVerdict next();

  // After kCounted.
  [[nodiscard]] uint32_t counted_pairs() const { return counted_pairs_; }

  // The pair in the scan tuple has met all conditions.
  void mark_pair() {
    probing_.set_matched(row_);
    mark_looped_row();
  }

  // For after the last search.
  bool show_next_inner_alone();

  // The outer rows that are done, and those that an engine may be at work on.
  [[nodiscard]] uint64_t rows_done() const { return rows_done_; }
  [[nodiscard]] uint32_t rows_under_way() const { return has_batch_ ? outer_.end() - queue_.front : 0; }
  // Reading values and searching.
  [[nodiscard]] Seconds time_spent() { return converting_ + sql_.summary().in_engine; }

  // These stand in for a hash or merge join that has ended: they meet the outer row in the scan tuple with
  // the inner rows of its hash.
  void begin_loop(std::optional<uint32_t> hash);
  bool show_next_of_loop() {
    if (looped_ == kNoRow) return false;
    indexed_.rows().show(indexed_row_ = looped_);
    looped_ = chains_->after(looped_);
    return true;
  }
  void mark_looped_row() {
    if (marks_indexed_) indexed_.set_matched(indexed_row_);
  }

  // Makes this the connection's latest batch call.
  void publish();

 private:
  static constexpr uint32_t kNoRow = NodeSearch::kNoRow;

  [[nodiscard]] bool is_last_block() const {
    return shared_ ? blocks_ == shared_->block_count() : node_.inner.has_ended;
  }
  [[nodiscard]] bool may_tally() const;
  void add_to_tally(uint32_t pairs);
  void show_next_of_tally();
  VS_INLINE PairVerdict next_of_row();
  [[nodiscard]] bool is_wanted(uint32_t indexed_row) const;
  void end_row();
  bool show_next_outer_alone();
  void begin_row();
  bool next_round();
  void next_block();
  bool read_batch();
  void drop_index();
  void note_usage();

  NodeState& node_;
  RowQueue& queue_;
  const NodeQuestion question_;
  const bool marks_indexed_;
  SqlCall sql_;
  const size_t own_bytes_;  // of the memory, without what a shared side adds
  const size_t block_bytes_;
  const std::unique_ptr<SharedInner> shared_;
  HeldRows inner_rows_;
  NodeSide outer_;
  NodeSide inner_;
  NodeSide& indexed_;
  NodeSide& probing_;
  NodeSearch search_;
  std::optional<HashChains> chains_;
  const bool tallies_probing_;
  Tally tally_{tallies_probing_ ? probing_ : indexed_};
  bool is_tallying_ = false;
  uint32_t counted_pairs_ = 0;
  uint32_t tallied_with_ = 0;  // any row of the other side will do to fill up the scan tuple

  uint64_t blocks_ = 0;  // read in this pass
  bool is_first_pass_ = true;
  bool has_batch_ = false;
  uint64_t batch_rows_ = 0;
  uint64_t rows_done_ = 0;
  Seconds converting_{};
  uint32_t settled_outer_ = 0;  // the outer rows before this one have met all their matches
  std::optional<uint32_t> next_inner_alone_;

  uint64_t k_ = kAllMatches;
  uint64_t last_k_ = 0;         // of the round before
  Buffer<uint32_t> open_rows_;  // for the next round

  // Of the probing side.
  uint32_t row_ = kNoRow;
  uint32_t next_row_ = 0;
  uint32_t end_row_ = 0;
  uint64_t rank_ = 0;  // of the row's last match
  // Of the indexed side.
  uint32_t indexed_row_ = 0;
  uint32_t looped_ = kNoRow;  // the next that meets the row in a loop
  uint32_t pairs_since_pause_ = 0;
};

}  // namespace vs::pg
