#include "pg/plan_node/node_rows.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "pg/detoasted.h"
#include "pg/guard.h"
#include "pg/lists.h"

extern "C" {
#include <common/hashfn.h>
#include <utils/datum.h>
#include <utils/memutils.h>
}

namespace vs::pg {
namespace {

struct PackedHeader {
  uint32_t rows;
  ColumnMask null_columns;
};

// Of a value that is passed by reference.
size_t size_of_value(Datum value, int16 length) {
  return length == -1 ? VARSIZE_ANY(DatumGetPointer(value)) : datumGetSize(value, false, length);
}

}  // namespace

void ChildRows::show(TupleTableSlot& row) const {
  slot_getallattrs(&row);
  TupleTableSlot& scan = *expressions->ecxt_scantuple;
  std::copy_n(row.tts_values, column_count, scan.tts_values + first_column);
  std::copy_n(row.tts_isnull, column_count, scan.tts_isnull + first_column);
}

void ChildRows::show_nulls() const {
  std::fill_n(expressions->ecxt_scantuple->tts_isnull + first_column, column_count, true);
}

std::optional<uint32_t> ChildRows::hash() const {
  uint32_t combined = 0;
  for (ExprState* expression : elements<ExprState>(hashes)) {
    bool is_null = false;
    const Datum one = ExecEvalExprSwitchContext(expression, expressions, &is_null);
    if (is_null) return std::nullopt;
    combined = murmurhash32(combined ^ DatumGetUInt32(one));
  }
  return combined;
}

HeldRows::HeldRows(ChildRows& child, MemoryContext parent)
    : child_(child), copies_(call_server([&] {
        return GenerationContextCreate(parent, "vibespatial rows", 0, 8 << 10, 64 << 10);
      })) {}

bool HeldRows::read() {
  columns_.resize((size_t{size_} + 1) * child_.column_count);
  NullableDatum* const held = columns_.end() - child_.column_count;
  call_server([&] {
    CHECK_FOR_INTERRUPTS();
    TupleTableSlot* const row = child_.next();
    if (row == nullptr) return;
    slot_getallattrs(row);
    for (int i = 0; i < child_.column_count; ++i) {
      const auto* const column = TupleDescAttr(row->tts_tupleDescriptor, i);
      const bool is_whole = row->tts_isnull[i] || column->attbyval;
      held[i] = {is_whole ? row->tts_values[i] : copy(row->tts_values[i], column->attlen),
                 row->tts_isnull[i]};
      if (row->tts_isnull[i]) null_columns_ |= column_bit(i);
    }
    ++size_;
  });
  return !child_.has_ended;
}

// An allocation of its own would take longer than the copy of a point, and half as much room again.
Datum HeldRows::copy(Datum value, int16 length) {
  constexpr size_t kChunk = 4000;
  const char* const bytes = bytes_of(value);
  const size_t size = size_of_value(value, length);
  if (size > kChunk / 8 || (length == -1 && VARATT_IS_EXTERNAL_EXPANDED(bytes))) {
    MemoryContext outer = MemoryContextSwitchTo(copies_);
    value = datumCopy(value, false, length);
    MemoryContextSwitchTo(outer);
    copied_bytes_ += GetMemoryChunkSpace(DatumGetPointer(value));
    return value;
  }
  // A scan takes its rows from the end of each page towards the start, which the processor does not foresee.
  constexpr ptrdiff_t kAhead = 1024;
  constexpr ptrdiff_t kLine = 64;
  for (ptrdiff_t at = -kLine; at < static_cast<ptrdiff_t>(size); at += kLine)
    __builtin_prefetch(bytes + at - kAhead);
  const size_t taken = MAXALIGN(size);
  if (taken > room_.size()) {
    copied_bytes_ += room_.size();
    room_ = {static_cast<char*>(MemoryContextAlloc(copies_, kChunk)), kChunk};
  }
  copied_bytes_ += taken;
  return PointerGetDatum(std::memcpy(std::exchange(room_, room_.subspan(taken)).data(), bytes, size));
}

void HeldRows::clear() {
  room_ = {};
  columns_.clear();
  MemoryContextReset(copies_);
  size_ = 0;
  copied_bytes_ = 0;
  null_columns_ = 0;
  adopted_.clear();
  pieces_.clear();
  first_pieces_.clear();
}

void HeldRows::find_lengths() {
  const TupleDesc type = ExecGetResultType(child_.plan);
  for (int i = std::ssize(lengths_); i < child_.column_count; ++i)
    lengths_.push_back(TupleDescAttr(type, i)->attbyval ? int16{0} : TupleDescAttr(type, i)->attlen);
}

Index HeldRows::pack() {
  find_lengths();
  packed_values_.clear();
  const std::span columns(columns_.data(), size_t{size_} * child_.column_count);
  for (size_t first = 0; first < columns.size(); first += child_.column_count) {
    for (int i = 0; i < child_.column_count; ++i) {
      NullableDatum& held = columns[first + i];
      if (held.isnull || lengths_[i] == 0) continue;
      const size_t size = size_of_value(held.value, lengths_[i]);
      const size_t offset = packed_values_.size();
      packed_values_.resize(offset + MAXALIGN(size));
      std::memcpy(&packed_values_[offset], DatumGetPointer(std::exchange(held.value, offset)), size);
    }
  }
  Index packed;
  packed.add(packed.keep(std::array{PackedHeader{size_, null_columns_}}), columns, packed_values_);
  return packed;
}

void HeldRows::adopt(Index packed) {
  find_lengths();
  Index::Reader arrays(adopted_.emplace_back(std::move(packed)));
  const PackedHeader header = arrays.next<PackedHeader>().front();
  const NullableDatum* const columns = arrays.next<NullableDatum>().data();
  pieces_.push_back({size_, size_ + header.rows, columns, PointerGetDatum(arrays.next<char>().data())});
  size_ += header.rows;
  null_columns_ |= header.null_columns;
  first_pieces_.resize((size_ + kRowsForEachEntry - 1) / kRowsForEachEntry, pieces_.size() - 1);
}

void HeldRows::copy_adopted(uint32_t row, TupleTableSlot& slot, int first_column) const {
  const Piece& piece = piece_of(row);
  for (int i = 0; i < child_.column_count; ++i) {
    const NullableDatum held = adopted_column(piece, row, i);
    slot.tts_values[first_column + i] = held.value;
    slot.tts_isnull[first_column + i] = held.isnull;
  }
}

void HeldRows::swap(uint32_t row, uint32_t other) {
  const size_t width = child_.column_count;
  for (size_t i = 0; i < width; ++i) std::swap(columns_[row * width + i], columns_[other * width + i]);
}

}  // namespace vs::pg
