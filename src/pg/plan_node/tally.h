#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/buffer.h"
#include "pg/plan_node/node_side.h"

namespace vs::pg {

// How many pairs each row of one side is in, where the query only counts them.
class Tally {
 public:
  struct Entry {
    uint32_t row;
    uint32_t pairs;
  };

  explicit Tally(const NodeSide& side) : side_(side) {}

  // Call when the side's rows have changed.
  void clear() {
    while (!is_empty()) take();
    const size_t before = pairs_.size();
    pairs_.resize(std::max<size_t>(before, side_.size()));
    std::fill(pairs_.begin() + before, pairs_.end(), 0);
  }

  void add(uint32_t row, uint32_t pairs) {
    uint32_t& sum = pairs_[row - side_.first()];
    if (sum == 0) rows_.push_back(row - side_.first());
    sum += pairs;
  }

  [[nodiscard]] bool is_empty() const { return rows_.empty(); }
  Entry take() {
    const uint32_t i = rows_.back();
    rows_.resize(rows_.size() - 1);
    return {side_.first() + i, std::exchange(pairs_[i], 0)};
  }

 private:
  const NodeSide& side_;
  Budget unlimited_{std::numeric_limits<size_t>::max()};
  Buffer<uint32_t> pairs_{unlimited_};
  Buffer<uint32_t> rows_{unlimited_};  // those with pairs, from the side's first
};

}  // namespace vs::pg
