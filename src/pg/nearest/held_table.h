// The table of a VibeSpatialNearest in an engine's index, and the search of that with probes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "pg/join/join_driver.h"
#include "pg/nearest/nearest_state.h"
#include "pg/plan_node/node_side.h"

namespace vs::pg {

// One probe or a batch, with the matches of their latest search.
class Probes {
 public:
  Probes(PredicateSearch& search, SqlCall& sql);

  void clear();

  // Adds the probe that the parameters now give. False, with nothing added, if only the usual plan can answer
  // it.
  bool add(const ChildRows& probe);

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(hashes_.size()); }
  [[nodiscard]] size_t bytes() const { return values_->working_bytes(); }

  [[nodiscard]] uint64_t k() const { return k_; }
  // Ask for the probes in their order.
  std::span<const Match> matches_of(uint32_t probe);

 private:
  friend class HeldTable;

  PredicateSearch& search_;
  SqlCall& sql_;
  const std::unique_ptr<ValueBatch> values_;
  Buffer<uint32_t> hashes_;
  Buffer<double> radii_;
  uint64_t k_ = 0;
  Buffer<Match> matches_;
  size_t next_match_ = 0;
};

class HeldTable {
 public:
  HeldTable(NearestState& node, std::unique_ptr<PredicateSearch> search, MemoryContext context);

  enum class Reading { kGoesOn, kDone, kTooLarge, kRefusedValue };
  Reading read_row();
  void build_index(bool may_use_card);

  // Finds the `k` nearest for each probe. A card would take longer to hear of a few probes than the CPU to
  // answer them, so only those that `may_use_card` go to the engine of the settings.
  void search(Probes& probes, uint64_t k, bool may_use_card);

  [[nodiscard]] PredicateSearch& distance() const { return *search_; }
  SqlCall& sql() { return sql_; }
  [[nodiscard]] uint32_t rows() const { return side_.size(); }
  [[nodiscard]] uint32_t row_of(const Match& match) const { return side_.regular_row(match.b); }
  [[nodiscard]] bool has_rows_without_distance() const { return side_.regular_count() < side_.size(); }
  void show(uint32_t row) const { rows_.show(row); }
  // Asks for the rows of the matches that come soon after these of a batch, and then for their values.
  void prefetch_after(const Probes& batch, std::span<const Match> matches) const;

  // Makes this the connection's latest batch call.
  void publish();

 private:
  JoinDriver& driver(bool may_use_card);

  NearestState& node_;
  const std::unique_ptr<PredicateSearch> search_;
  SqlCall sql_;
  const size_t most_bytes_;
  HeldRows rows_;
  const int read_column_;
  NodeSide side_;
  LocalSide products_;
  std::span<const uint32_t> row_groups_;
  std::optional<JoinDriver> on_cpu_;
  std::optional<JoinDriver> on_chosen_engine_;
  Buffer<uint32_t> groups_;  // of the probes
  Buffer<double> limits_;
};

}  // namespace vs::pg
