#include "pg/nearest/indexed_table.h"

#include "pg/guard.h"
#include "pg/owned_by_context.h"
#include "pg/within/search_box.h"

extern "C" {
#include <access/relscan.h>
#include <access/table.h>
#include <access/tableam.h>
#include <optimizer/plancat.h>
#include <utils/lsyscache.h>
}

namespace vs::pg {
namespace {

constexpr int kOffsetBits = 16;
constexpr int kTidBits = 48;

uint64_t name_of(size_t partition, const ItemPointerData& tid) {
  return partition << kTidBits | uint64_t{ItemPointerGetBlockNumberNoCheck(&tid)} << kOffsetBits |
         ItemPointerGetOffsetNumberNoCheck(&tid);
}

}  // namespace

IndexedTable::IndexedTable(NearestState& node)
    : node_(node), partitions_(list_length(node.facts(NearestFact::kIndexes))) {
  const InContext in_query(node.scan.ss.ps.state->es_query_cxt);
  for (size_t i = 0; i < partitions_.size(); ++i) {
    partitions_[i].columns = static_cast<List*>(list_nth(node.facts(NearestFact::kIndexColumns), i));
    call_server([&] { open(partitions_[i], list_nth_oid(node.facts(NearestFact::kIndexes), i)); });
  }
}

// Server code, which may ereport().
void IndexedTable::open(Partition& partition, Oid index) const {
  EState& query = *node_.scan.ss.ps.state;
  partition.index = index_open(index, AccessShareLock);
  partition.table = table_open(partition.index->rd_index->indrelid, AccessShareLock);
  partition.slot = table_slot_create(partition.table, &query.es_tupleTable);
#if PG_VERSION_NUM >= 190000
  partition.scan =
      index_beginscan(partition.table, partition.index, query.es_snapshot, nullptr, kKeys, 0, SO_NONE);
#elif PG_VERSION_NUM >= 180000
  partition.scan = index_beginscan(partition.table, partition.index, query.es_snapshot, nullptr, kKeys, 0);
#else
  partition.scan = index_beginscan(partition.table, partition.index, query.es_snapshot, kKeys, 0);
#endif
  const Oid type = partition.index->rd_opcintype[0];
  const Oid overlaps = get_opcode(overlap_operator(partition.index->rd_opfamily[0], type));
  for (ScanKeyData& key : partition.keys)
    ScanKeyEntryInitialize(&key, 0, 1, RTOverlapStrategyNumber, type, InvalidOid, overlaps, 0);
}

void IndexedTable::close() {
  for (const Partition& partition : std::exchange(partitions_, {})) {
    call_server([&] {
      ExecClearTuple(partition.slot);
      index_endscan(partition.scan);
      index_close(partition.index, NoLock);
      table_close(partition.table, NoLock);
    });
  }
}

double IndexedTable::estimated_rows() const {
  double all_rows = 0;
  for (const Partition& partition : partitions_) {
    BlockNumber pages = 0;
    double rows = 0;
    double all_visible = 0;
    call_server([&] { estimate_rel_size(partition.table, nullptr, &pages, &rows, &all_visible); });
    all_rows += rows;
  }
  return all_rows;
}

void IndexedTable::begin_search(ProbeBoxes::Boxes boxes) {
  const InContext in_query(node_.scan.ss.ps.state->es_query_cxt);
  current_ = 0;
  for (Partition& partition : partitions_) {
    for (int i = 0; i < kKeys; ++i) partition.keys[i].sk_argument = boxes[i];
    call_server([&] { index_rescan(partition.scan, partition.keys.data(), kKeys, nullptr, 0); });
  }
}

std::optional<uint64_t> IndexedTable::next_entry() {
  for (; current_ < partitions_.size(); ++current_) {
    const ItemPointerData* const tid = call_server([&] {
      CHECK_FOR_INTERRUPTS();
      return index_getnext_tid(partitions_[current_].scan, ForwardScanDirection);
    });
    if (tid != nullptr) return name_of(current_, *tid);
  }
  return std::nullopt;
}

std::optional<uint64_t> IndexedTable::fetch() {
  const Partition& partition = partitions_[current_];
  if (!call_server([&] { return index_fetch_heap(partition.scan, partition.slot); })) return std::nullopt;
  return name_of(current_, partition.slot->tts_tid);
}

void IndexedTable::show(uint64_t row) {
  const Partition& partition = partitions_[row >> kTidBits];
  TupleTableSlot& stored = *partition.slot;
  ItemPointerData tid{};
  ItemPointerSet(&tid, static_cast<BlockNumber>(row >> kOffsetBits), static_cast<OffsetNumber>(row));
  if ((TTS_EMPTY(&stored) || !ItemPointerEquals(&tid, &stored.tts_tid)) &&
      !table_tuple_fetch_row_version(partition.table, &tid, node_.scan.ss.ps.state->es_snapshot, &stored)) {
    elog(ERROR, "a row that the query has seen is gone");
  }
  TupleTableSlot& scan = *node_.scan.ss.ss_ScanTupleSlot;
  MemoryContext outer = MemoryContextSwitchTo(node_.row()->ecxt_per_tuple_memory);
  for (int i = 0; i < list_length(partition.columns); ++i) {
    const int column = list_nth_int(partition.columns, i);
    scan.tts_isnull[i] = false;
    scan.tts_values[i] = column > 0   ? slot_getattr(&stored, column, &scan.tts_isnull[i])
                         : column < 0 ? slot_getsysattr(&stored, column, &scan.tts_isnull[i])
                                      : ExecFetchSlotHeapTupleDatum(&stored);
  }
  MemoryContextSwitchTo(outer);
}

}  // namespace vs::pg
