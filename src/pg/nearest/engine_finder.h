// Finds the nearest rows with an engine, once the usual plan has taken long enough to pay for its index.
//
// The engine knows nothing of most conditions. So a probe is searched in rounds, each for more candidates,
// until k of them pass and no other row can come before those. With a feed the first round is made
// for a batch of outer rows at once.
#pragma once

#include <cstdint>
#include <limits>

#include "pg/nearest/held_table.h"
#include "pg/nearest/row_finder.h"

namespace vs::pg {

class EngineFinder final : public RowFinder {
 public:
  explicit EngineFinder(NearestState& node);

  bool is_ready() override;
  [[nodiscard]] bool is_idle() const override {
    return queue_.waiting() == 0 && !(is_built_ && credit_.is_open());
  }
  bool find() override;
  void show(uint64_t row) override { held_->table.show(row); }
  void close() override;

  // The feed's next row, or null at its end.
  TupleTableSlot* next_outer_row();

 private:
  static constexpr uint32_t kNotBatched = std::numeric_limits<uint32_t>::max();

  struct Held {
    Held(NearestState& node, std::unique_ptr<PredicateSearch> search, MemoryContext context)
        : table(node, std::move(search), context) {}

    HeldTable table;
    Probes one{table.distance(), table.sql()};
    Probes batch{table.distance(), table.sql()};
    Buffer<uint32_t> probe_numbers{table.sql().memory()};  // in the batch, of each of its outer rows
  };

  // Of one probe.
  struct Progress {
    uint64_t asked = 0;  // candidates, in the latest round
    uint64_t taken = 0;
    double farthest = 0;
    bool is_done = false;  // no further candidate can change the result
  };

  template <class Work>
  bool within_memory(Work work);
  [[nodiscard]] bool is_card_forced() const;
  [[nodiscard]] bool is_forced_turn() const;
  void build(Seconds allowed);
  bool begin_building();
  void give_up(const char* reason);

  void take_from_batch(uint32_t probe, Progress& progress);
  void search_in_rounds(Progress& progress);
  void take_candidates(std::span<const Match> matches, Progress& progress);
  [[nodiscard]] uint64_t first_round() const;
  void learn(uint64_t needed);

  void read_ahead();
  [[nodiscard]] Seconds saved_on_queue(Seconds usual_probe) const;
  Seconds try_usual_plan();
  void search_batch(uint32_t last_rows);
  void set_parameters(uint32_t outer_row);
  [[nodiscard]] bool has_parameters_of(uint32_t outer_row) const;

  MemoryContext held_context_;
  Held* held_ = nullptr;
  bool is_built_ = false;
  bool has_given_up_ = false;
  Seconds building_;          // as estimated
  const double share_ahead_;  // of the time that the queue would take
  Seconds reading_{};         // the table, so far
  uint64_t probes_ = 0;
  double usually_needed_ = 0;  // candidates; all but a few probes need no more

  RowQueue queue_{HeldRows(node_.outer, node_.context)};
  uint64_t tried_queue_ = 0;  // its length when some of its rows were last timed
  Seconds tried_probe_{};
  uint32_t batch_begin_ = 0;
  uint32_t batch_end_ = 0;
  Seconds batch_probe_{};                 // of the last batch
  uint32_t rows_for_card_ = kNotBatched;  // of the first batch that could go there
  uint32_t current_probe_ = kNotBatched;
};

}  // namespace vs::pg
