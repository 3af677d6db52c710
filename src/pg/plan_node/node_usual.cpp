#include "pg/plan_node/node_usual.h"

#include <algorithm>
#include <vector>

#include "pg/guard.h"
#include "pg/parallel/shared_node.h"

extern "C" {
#include <access/tableam.h>
#include <executor/hashjoin.h>
#include <utils/tuplestore.h>
}

namespace vs::pg {
namespace {

const HashJoinTableData* hash_table_of(const NodeState& node) {
  return IsA(node.usual, HashJoinState) ? castNode(HashJoinState, node.usual)->hj_HashTable : nullptr;
}

// The hashes of the inner side's first rows.
std::vector<uint32_t> sample_hashes(NodeState& node, size_t rows) {
  std::vector<uint32_t> hashes(rows);
  size_t found = 0;
  call_server([&] {
    prepare_expressions(node);
    node.inner.rescan();
    for (size_t i = 0; i < rows; ++i) {
      TupleTableSlot* const row = node.inner.next();
      if (row == nullptr) break;
      ResetExprContext(node.inner.expressions);
      node.inner.show(*row);
      if (const std::optional<uint32_t> hash = node.inner.hash()) hashes[found++] = *hash;
    }
    node.inner.rescan();
  });
  hashes.resize(found);
  return hashes;
}

bool has_outer_key_among(NodeState& node, RowQueue& queue, const std::vector<uint32_t>& sorted_hashes) {
  constexpr uint32_t kRows = 32;
  while (queue.waiting() < kRows && queue.rows.read()) continue;
  for (uint32_t row = queue.front; row < queue.rows.size(); ++row) {
    queue.rows.show(row);
    const std::optional<uint32_t> hash = call_server([&] { return node.outer.hash(); });
    if (hash && std::ranges::binary_search(sorted_hashes, *hash)) return true;
  }
  return false;
}

// Equal keys are either stored together, so that the sample holds them all, or spread over the whole side.
double inner_rows_for_each_key(NodeState& node, RowQueue& queue) {
  constexpr double kMostRows = 4096;
  const double all_rows = estimate_inner_rows(node);
  // Each process of a parallel plan reads a sample, beside only a share for the usual join.
  const double one_in = 32 + (node.shared != nullptr ? 4 * node.shared->workers : 0);
  std::vector<uint32_t> hashes =
      sample_hashes(node, static_cast<size_t>(std::min(all_rows / one_in, kMostRows)));
  if (hashes.empty()) return 0;
  const auto rows = static_cast<double>(hashes.size());
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  const auto key_changes = static_cast<double>(hashes.size());
  std::ranges::sort(hashes);
  double equal_pairs = 0;
  for (size_t i = 1, equal = 0; i < hashes.size(); ++i) {
    equal = hashes[i] == hashes[i - 1] ? equal + 1 : 0;
    equal_pairs += 2 * static_cast<double>(equal);
  }
  // The outer side may have other keys altogether.
  if (equal_pairs > 0 && !has_outer_key_among(node, queue, hashes)) return 0;
  return rows / key_changes * (1 + equal_pairs / key_changes * all_rows / rows);
}

}  // namespace

double estimate_inner_rows(const NodeState& node) {
  const HashJoinTableData* const table = hash_table_of(node);
  return table != nullptr ? table->totalTuples : node.inner.plan->plan->plan_rows;
}

bool has_spilled(const NodeState& node) {
  const HashJoinTableData* const table = hash_table_of(node);
  return table != nullptr && table->nbatch > 1;
}

bool loops_over_all_inner(const NodeState& node) {
  return IsA(node.usual, NestLoopState) && !castNode(NestLoopState, node.usual)->js.single_match &&
         node.output.has_pairs && !node.has_second_plan();
}

Seconds least_row_time(const NodeState& node) {
  constexpr Seconds kStoredRow{20e-9};
  if (!loops_over_all_inner(node)) return {};
  Tuplestorestate* const stored = IsA(node.inner.plan, MaterialState)
                                      ? castNode(MaterialState, node.inner.plan)->tuplestorestate
                                      : nullptr;
  return kStoredRow *
         std::max<uint64_t>(node.known_inner_rows, stored != nullptr ? tuplestore_tuple_count(stored) : 0);
}

std::optional<double> part_handed_out(const NodeState& node) {
  if (node.shared == nullptr) return 0;
  if (!IsA(node.outer.plan, SeqScanState)) return std::nullopt;
  const TableScanDescData* const scan = castNode(SeqScanState, node.outer.plan)->ss.ss_currentScanDesc;
  if (scan == nullptr || scan->rs_parallel == nullptr || scan->rs_rd->rd_tableam != GetHeapamTableAmRoutine())
    return std::nullopt;
  auto& pages = *reinterpret_cast<ParallelBlockTableScanDescData*>(scan->rs_parallel);
  return static_cast<double>(pg_atomic_read_u64(&pages.phs_nallocated)) / std::max(pages.phs_nblocks, 1U);
}

void count_first_inner_rows(NodeState& node) {
  constexpr uint64_t kMostRows = 1 << 14;
  if (node.known_inner_rows > 0) return;
  call_server([&] {
    node.inner.rescan();
    while (node.known_inner_rows < kMostRows && node.inner.next() != nullptr) ++node.known_inner_rows;
    node.inner.rescan();
  });
}

Seconds estimate_row_time(NodeState& node, RowQueue& queue) {
  // Only a scan gives its first rows without the work for the rest.
  const Plan& inner = *node.inner.plan->plan;
  if (inner.startup_cost > inner.total_cost / 32) return {};
  constexpr Seconds kCheapCondition{20e-9};
  constexpr Seconds kPredicateCall{60e-9};
  const bool has_only_keys =
      list_length(node.expressions(kConditionsBefore)) == list_length(node.expressions(kInnerHashes));
  return (has_only_keys ? kPredicateCall : kCheapCondition) * inner_rows_for_each_key(node, queue);
}

}  // namespace vs::pg
