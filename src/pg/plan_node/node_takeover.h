// Decides, from measured times, when the engine takes a join over from the usual plan, and when it hands it
// back.
//
// Building an index is like buying where the usual join rents (Karlin, Manasse, Rudolph and Sleator 1988).
// The node buys only at a small share of the rent that it has paid, or of the rent that is sure to come
// because the rows are already in hand. So what a wrong guess can cost is such a share too, whatever the
// statistics say.
#pragma once

#include <cstdint>
#include <optional>

#include "pg/plan_node/node_pairs.h"

namespace vs::pg {

class Takeover {
 public:
  explicit Takeover(NodeState& node);

  // Call between two rows of the usual join. True if the engine is ready to go on from the next.
  bool review();

  // Puts the engine's next pair into the scan tuple. kBetweenRows means that it has handed the join back.
  PairVerdict next();

  // What became of that pair, and now and then how long its conditions took.
  [[nodiscard]] bool wants_time() const { return (ledger_.accepted + ledger_.rejected) % 32 == 0; }
  void count_accepted() {
    ++ledger_.accepted;
    pairs_->mark_pair();
  }
  void count_rejected() { ++ledger_.rejected; }
  void time_rejected(Seconds time) { rejection_.add(time); }

  // The outer side starts again, and the inner is as it was. True if the engine can go straight on.
  bool restart();

  // Makes the engine's work, if any, the connection's latest batch call.
  void publish();

  // Call when the usual join of a right join asks for an outer row.
  void enter_usual_join();

  // For a process that needs the shared inner side no more. It may first do its part of the reading.
  void leave_others(bool may_finish = false);

  RowQueue& queue() { return queue_; }
  NodePairs& pairs() { return *pairs_; }

 private:
  // The engine's account since it took over.
  struct Ledger {
    Seconds usual_row{};
    Seconds usual_match{};  // which tells more than the row where a few rows have most of the matches
    Seconds slack{};
    uint64_t rows_before = 0;
    Seconds time_before{};
    uint64_t accepted = 0;
    uint64_t rejected = 0;
  };

  static constexpr Seconds kNever = Seconds::max();

  bool review_forced();
  bool review_untimed();
  bool review_at_start();
  std::optional<Seconds> read_ahead_at_start();
  bool review_with_others();
  void read_ahead_with_others();
  [[nodiscard]] int processes() const;
  [[nodiscard]] Seconds first_estimate() const;
  [[nodiscard]] Seconds time_among_builders(Seconds reading, Seconds indexing) const;
  void follow_others();
  void go_on_alone();
  bool give_up(const char* reason);
  [[nodiscard]] Seconds saved_on_queue(Seconds per_row) const;
  [[nodiscard]] uint64_t most_rows_ahead(Seconds per_row) const;
  void read_ahead(uint64_t new_rows, Seconds per_row);
  bool read_one_ahead(Seconds per_row);
  void bring_sample_forward();
  bool build(Seconds allowed);
  bool should_index_outer();
  [[nodiscard]] Seconds usual_row() const;
  bool begin_building();
  bool accepts_passes(Seconds each_pass, Seconds saved);
  void abandon_building();
  bool take_over();
  std::optional<TimeLimit> limit_of(TimeLimit limit);
  [[nodiscard]] double rows_done() const {
    return static_cast<double>(pairs_->rows_done() - ledger_.rows_before);
  }
  [[nodiscard]] Seconds loss() const;
  [[nodiscard]] bool should_retreat() const;
  PairVerdict retreat(Seconds lost);
  void back_off(Seconds lost);
  [[nodiscard]] Seconds elapsed() const;
  void drop_pairs();

  NodeState& node_;
  RowQueue queue_;
  const bool may_reorder_;
  const double share_ahead_;  // of the time that the queue would take
  const size_t most_queue_bytes_;
  const double inner_rows_;  // as estimated
  bool shares_inner_;
  Seconds building_ = first_estimate();  // for this process
  Seconds allowed_{};                    // for the latest attempt
  bool needs_passes_;
  bool was_rescanned_ = false;
  Seconds deferred_{};  // for each row, by a hash join that leaves most of its work for later
  bool knows_deferred_ = false;
  bool has_read_ahead_ = false;  // with the other processes, and has not yet entered the usual join
  Seconds not_before_{};
  uint64_t reviewed_rows_ = 0;
  uint64_t forced_searches_ = 0;

  // The first rows may be unlike the rest, so rows from all over the queue are timed before it is relied on.
  bool is_sampling_ = false;
  uint64_t sampled_queue_ = 0;
  Seconds sampled_at_{};
  Seconds sampled_row_ = Seconds::max();
  TrimmedTime all_samples_;

  MemoryContext pairs_context_;
  NodePairs* pairs_ = nullptr;
  bool is_built_ = false;
  Seconds reading_{};  // the inner side, so far
  uint32_t timed_rows_ = 0;
  TypicalTime inner_row_;  // but for the first
  Ledger ledger_;
  TypicalTime rejection_;
};

}  // namespace vs::pg
