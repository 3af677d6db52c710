// A block of the inner side or a batch of the outer, as an engine needs it.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "core/shared_side.h"
#include "pg/plan_node/node_predicate.h"
#include "pg/plan_node/node_rows.h"

namespace vs::pg {

enum class RowClass : uint8_t {
  kRegular,    // the engine sees it
  kIrregular,  // the engine would refuse its value, so only the predicate can tell what it matches
  kNull,       // it matches nothing
};

// The values and hashes of consecutive held rows.
class NodeSide {
 public:
  // The lists here, and a match with every row for one probe.
  static constexpr size_t kBytesForEachRow = 64;

  NodeSide(HeldRows& rows, PredicateSearch& search, const Call& call);

  // Forgets all rows, to go on from this one.
  void begin_at(uint32_t row, double expected_rows = 0);

  // Adds the next row, and reads it first if it is not held. False if there is none, or no room.
  bool add_row(size_t most_bytes);

  // From now on the engine sees only these of the regular rows.
  void narrow_to(std::span<const uint32_t> rows);

  // Sorts the regular rows into so many groups by their hashes. None if the join has no equality.
  std::span<const uint32_t> groups(uint32_t count);
  // The number of groups, for both sides, where this one is indexed.
  [[nodiscard]] uint32_t group_count() const { return (regular_count() + 1) / 2; }

  // Tries the value of a held row, and then forgets all rows.
  bool would_be_regular(uint32_t row);

  // The side as arrays for other processes, and several such in one. The first is good until the side
  // changes.
  [[nodiscard]] Index pack() const;
  [[nodiscard]] Index merge(std::span<const Index> packed, const Call& call) const;
  // Becomes a merged side, which is only searched. Its marks are those of all processes.
  void adopt(Index merged, SharedSide& shared, bool* marks);
  [[nodiscard]] SharedSide* shared() const { return shared_; }

  [[nodiscard]] HeldRows& rows() const { return rows_; }
  [[nodiscard]] uint32_t first() const { return first_; }
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(lists_.classes.size()); }
  [[nodiscard]] uint32_t end() const { return first_ + size(); }
  [[nodiscard]] RowClass class_of(uint32_t row) const { return lists_.classes[row - first_]; }
  [[nodiscard]] uint32_t hash_of(uint32_t row) const {
    return lists_.hashes.empty() ? 0 : lists_.hashes[row - first_];
  }
  [[nodiscard]] bool has_irregular() const { return lists_.has_irregular; }

  [[nodiscard]] bool is_matched(uint32_t row) const { return marks_[row - first_]; }
  void set_matched(uint32_t row) { marks_[row - first_] = true; }

  [[nodiscard]] uint32_t regular_count() const { return lists_.regular_count; }
  // The row of one of the values. Mostly it needs no read that would miss the cache.
  [[nodiscard]] uint32_t regular_row(uint32_t i) const {
    return lists_.regular_count == size() ? first_ + i : lists_.regular[i];
  }
  [[nodiscard]] JoinValues values() const { return shared_ != nullptr ? adopted_values_ : values_->view(); }
  // One for each value, or none if the distance is not of this side.
  [[nodiscard]] std::span<const double> distances() const { return lists_.distances; }

  // Of the rows and the lists. The values count against the call's budget.
  [[nodiscard]] size_t row_bytes() const { return rows_.bytes() + unlimited_.peak(); }
  // Of the rows so far, with what an engine builds from them.
  [[nodiscard]] size_t working_bytes() const;

 private:
  // Views of the side's own buffers, or of adopted arrays.
  struct Lists {
    bool has_irregular = false;
    uint32_t regular_count = 0;
    std::span<const RowClass> classes;
    std::span<const uint32_t> hashes;
    std::span<const uint32_t> regular;  // it may be empty if all rows are
    std::span<const double> distances;

    void add_to(Index& arrays) const;
    static Lists read(Index::Reader& arrays);
  };

  struct Evaluated {
    std::optional<uint32_t> hash;
    NullableDatum value{};
    NullableDatum distance{};
    bool is_whole = false;  // no expression has failed
  };

  [[nodiscard]] Evaluated evaluate(uint32_t row) const;
  RowClass add_value(uint32_t row, size_t most_bytes);
  void view_own_lists();

  HeldRows& rows_;
  PredicateSearch& search_;
  const std::unique_ptr<ValueBatch> values_;
  size_t value_bytes_ = values_->working_bytes();
  InterruptCheck interrupts_;
  uint32_t first_ = 0;
  uint32_t eighth_ = 0;  // of the rows that are expected
  Lists lists_;
  bool* marks_ = nullptr;
  Budget unlimited_{std::numeric_limits<size_t>::max()};
  Buffer<RowClass> classes_{unlimited_};
  Buffer<uint32_t> hashes_{unlimited_};
  Buffer<uint32_t> regular_{unlimited_};
  Buffer<double> distances_{unlimited_};
  Buffer<bool> is_matched_{unlimited_};
  Buffer<uint32_t> groups_{unlimited_};

  SharedSide* shared_ = nullptr;
  Index adopted_;
  JoinValues adopted_values_;
};

// A side's rows by their hashes, for the pairs that no engine sees. In each chain the irregular rows come
// first.
class HashChains {
 public:
  static constexpr uint32_t kEnd = std::numeric_limits<uint32_t>::max();

  HashChains(const NodeSide& side, const Call& call);

  // Of the rows with this hash.
  [[nodiscard]] uint32_t first(uint32_t hash) const { return skip_to(hash, heads_[hash % heads_.size()]); }
  [[nodiscard]] uint32_t after(uint32_t row) const {
    return skip_to(side_.hash_of(row), next_[row - side_.first()]);
  }

 private:
  [[nodiscard]] uint32_t skip_to(uint32_t hash, uint32_t row) const {
    while (row != kEnd && side_.hash_of(row) != hash) row = next_[row - side_.first()];
    return row;
  }

  const NodeSide& side_;
  Buffer<uint32_t> heads_;
  Buffer<uint32_t> next_;
};

}  // namespace vs::pg
