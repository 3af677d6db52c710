// The rows of one side of the plan node: where they come from, and copies of those that are held.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "core/index.h"
#include "core/shapes.h"
#include "pg/plan_node/node_guard.h"

extern "C" {
#include <executor/executor.h>
}

namespace vs::pg {

// One side's child plan, and its part of the scan tuple. The methods are server code, which may ereport().
struct ChildRows {
  PlanState* plan;
  ExprContext* expressions;  // whose scan tuple is the node's
  int first_column;
  int column_count;
  SideExpression value;
  SideExpression distance;  // if it varies by the rows of this side
  List* hashes;             // ExprStates, one for each equality
  bool has_ended;

  // Null at the end. A plan that was asked again there might start over.
  TupleTableSlot* next() {
    TupleTableSlot* const row = has_ended ? nullptr : ExecProcNode(plan);
    has_ended = TupIsNull(row);
    return has_ended ? nullptr : row;
  }
  void rescan() {
    ExecReScan(plan);
    has_ended = false;
  }

  // Puts a row into the scan tuple.
  void show(TupleTableSlot& row) const;
  void show_nulls() const;

  // Of the row in the scan tuple. Nothing if it has a NULL in an equality, and so matches no row.
  [[nodiscard]] std::optional<uint32_t> hash() const;
};

// A set of one side's columns. Where they are many, a bit stands for several.
using ColumnMask = int;
constexpr ColumnMask column_bit(int column) { return 1 << column % 31; }

class HeldRows {
 public:
  HeldRows(ChildRows& child, MemoryContext parent);

  // Adds the child's next row. False at its end.
  bool read();
  void clear();
  void swap(uint32_t row, uint32_t other);

  // The rows as arrays without addresses, for other processes. Afterwards they are only good for clearing.
  Index pack();
  // Adds packed rows where they lie, after others of their kind only.
  void adopt(Index packed);

  void copy_to(uint32_t row, TupleTableSlot& slot, int first_column) const {
    if (!pieces_.empty()) return copy_adopted(row, slot, first_column);
    const NullableDatum* const held = columns_of(row);
    Datum* values = slot.tts_values + first_column;
    bool* nulls = slot.tts_isnull + first_column;
    for (const NullableDatum& column : std::span(held, child_.column_count)) {
      *values++ = column.value;
      *nulls++ = column.isnull;
    }
  }
  // Puts a row into the scan tuple.
  void show(uint32_t row) const { copy_to(row, *child_.expressions->ecxt_scantuple, child_.first_column); }
  [[nodiscard]] NullableDatum column(uint32_t row, int i) const {
    return pieces_.empty() ? columns_of(row)[i] : adopted_column(piece_of(row), row, i);
  }
  // GCC takes a function that only prefetches to have no effect, and drops its calls unless it is inlined
  // first.
  VS_INLINE void prefetch(uint32_t row) const {
    __builtin_prefetch(pieces_.empty() ? columns_of(row) : columns_in(piece_of(row), row));
  }

  // Of the columns in which some row has a NULL.
  [[nodiscard]] ColumnMask null_columns() const { return null_columns_; }

  [[nodiscard]] ChildRows& child() const { return child_; }
  [[nodiscard]] uint32_t size() const { return size_; }
  [[nodiscard]] size_t bytes() const {
    return columns_.size() * sizeof(NullableDatum) * 3 / 2 + copied_bytes_;
  }

 private:
  // Of adopted rows. A column that is passed by reference holds an offset from `values`.
  struct Piece {
    uint32_t first;
    uint32_t end;
    const NullableDatum* columns;
    Datum values;
  };
  static constexpr uint32_t kRowsForEachEntry = 512;

  [[nodiscard]] const Piece& piece_of(uint32_t row) const {
    const Piece* piece = &pieces_[first_pieces_[row / kRowsForEachEntry]];
    while (row >= piece->end) ++piece;
    return *piece;
  }
  [[nodiscard]] const NullableDatum* columns_in(const Piece& piece, uint32_t row) const {
    return piece.columns + size_t{row - piece.first} * child_.column_count;
  }
  [[nodiscard]] NullableDatum adopted_column(const Piece& piece, uint32_t row, int i) const {
    const NullableDatum held = columns_in(piece, row)[i];
    return {held.value + (lengths_[i] != 0 ? piece.values : 0), held.isnull};
  }
  void copy_adopted(uint32_t row, TupleTableSlot& slot, int first_column) const;
  void find_lengths();

  [[nodiscard]] const NullableDatum* columns_of(uint32_t row) const {
    return columns_.data() + size_t{row} * child_.column_count;
  }

  // Server code, which may ereport().
  Datum copy(Datum value, int16 length);

  ChildRows& child_;
  // A row of any width must fit, so the only limit is the one that the reader keeps.
  Budget unlimited_{std::numeric_limits<size_t>::max()};
  Buffer<NullableDatum> columns_{unlimited_};
  uint32_t size_ = 0;
  MemoryContext copies_;  // of the columns that are passed by reference
  size_t copied_bytes_ = 0;
  std::span<char> room_;  // for small copies, at the end of the latest chunk
  ColumnMask null_columns_ = 0;

  std::vector<int16> lengths_;  // of the columns' types; 0 for those passed by value
  Buffer<char> packed_values_{unlimited_};
  std::vector<Index> adopted_;
  std::vector<Piece> pieces_;
  std::vector<uint32_t> first_pieces_;  // of every so many rows
};

// Outer rows that were read ahead, and wait for the usual join or the engine.
struct RowQueue {
  HeldRows rows;
  uint32_t front = 0;

  [[nodiscard]] uint32_t waiting() const { return rows.size() - front; }

  // Call only between two rows of the join, since it frees those that are done.
  void drop_if_done() {
    if (front == 0 || waiting() > 0) return;
    rows.clear();
    front = 0;
  }
};

}  // namespace vs::pg
