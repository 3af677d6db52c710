// The plan node's index of one side, and its search with the other.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "pg/join/join_driver.h"
#include "pg/plan_node/node_side.h"
#include "pg/sql_call.h"

namespace vs::pg {

struct NodeQuestion {
  std::unique_ptr<PredicateSearch> search;
  double distance;  // unless it varies by row
  bool indexes_outer;
  bool shares_inner = false;
};

class NodeSearch {
 public:
  static constexpr uint32_t kNoRow = HashChains::kEnd;

  NodeSearch(const NodeQuestion& question, NodeSide& indexed, NodeSide& probing, SqlCall& sql);

  [[nodiscard]] bool has_index() const { return driver_.has_value(); }
  // Call before the indexed side's rows change.
  void drop_index();

  // Looks for the `k` nearest matches of each probing row. False if the first of them take longer than the
  // limit.
  // With `may_total` it may add up a row's matches instead, where all of them are sure.
  bool begin(uint64_t k, bool may_total, std::optional<Seconds> limit, Engine& engine);
  void stop() {
    is_searching_ = false;
    totals_.clear();
  }

  [[nodiscard]] bool has_totals() const { return !totals_.empty(); }
  [[nodiscard]] uint32_t total_of(uint32_t row) const { return totals_[row - probing_.first()]; }

  // Of the probing side. The matches come in the order of its rows.
  uint32_t row_of_next_match() {
    const Match* const match = is_searching_ ? driver_->peek() : nullptr;
    return match != nullptr ? probing_.regular_row(totals_.empty() ? match->a : doubtful_[match->a]) : kNoRow;
  }

  struct Candidate {
    uint32_t row;  // of the indexed side
    bool is_in_reach;
    bool is_sure;
  };
  VS_INLINE Candidate take_match() {
    const Match match = *driver_->peek();
    if (const Match* const upcoming = driver_->upcoming())
      indexed_.rows().prefetch(indexed_.regular_row(upcoming->b));
    driver_->advance();
    ++matches_;
    Thresholds own = thresholds_;
    if (!probing_.distances().empty()) own = search_.thresholds(probing_.distances()[match.a]);
    if (!indexed_.distances().empty()) own = search_.thresholds(indexed_.distances()[match.b]);
    return {indexed_.regular_row(match.b), match.distance <= own.reach, match.distance <= own.sure};
  }

 private:
  void build_index(Engine& engine);
  void set_reach();
  [[nodiscard]] bool are_totals_quicker(const Search& search) const;
  Points find_totals(Search search);

  PredicateSearch& search_;
  const double distance_;
  NodeSide& indexed_;
  NodeSide& probing_;
  SqlCall& sql_;
  Buffer<double> reaches_;  // of the probing rows, if they have distances of their own
  Buffer<uint32_t> totals_;
  Buffer<uint32_t> doubtful_;  // the probes with a match that is not sure
  Buffer<double> doubtful_points_;
  uint64_t probes_ = 0;  // of the last search, as are the matches
  uint64_t matches_ = 0;
  Index groups_;  // of the indexed side
  std::optional<JoinDriver> driver_;
  bool is_searching_ = false;
  Thresholds thresholds_{};  // where the distance is the same for all rows, and else those of the largest
};

}  // namespace vs::pg
