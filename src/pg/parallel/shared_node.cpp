#include "pg/parallel/shared_node.h"

#include <algorithm>
#include <new>
#include <utility>

#include "pg/guard.h"
#include "pg/plan_node/node_takeover.h"

extern "C" {
#include <common/pg_prng.h>
}

namespace vs::pg {
namespace {

struct SharedWithInner {
  SharedNode node;
  InnerProgress progress;
};

InnerProgress* progress_after(SharedNode* shared) {
  return &reinterpret_cast<SharedWithInner*>(shared)->progress;
}

// The server sets aside all of a plan's shared memory, and a system that does not overcommit all of the
// segment. So neither is far larger than it may need to be.
InnerProgress::Room room_for(const NodeState& node, int workers) {
  constexpr double kSegmentForAnyTable = 256 << 20;
  constexpr double kPiecesInShare = 24;  // while they are still growing
  constexpr double kMostPieces = 1 << 13;
  const Plan& inner = *node.inner.plan->plan;
  const double ample = 8 * inner.plan_rows * (inner.plan_width + 64);
  const auto at_most = [](double wanted, double limit) {
    return static_cast<size_t>(std::min(wanted, limit));
  };
  const auto in_units_of = [&](size_t bytes) { return ample / static_cast<double>(bytes); };
  return {
      at_most(kSegmentForAnyTable + ample, static_cast<double>(allowance_among(1).bytes)),
      static_cast<uint32_t>(at_most(
          kPiecesInShare * (workers + 1) + in_units_of(SharedInner::largest_piece_bytes(node)), kMostPieces)),
      static_cast<uint32_t>(
          at_most(8 + in_units_of(SharedInner::block_bytes()), InnerProgress::kMostBlocks))};
}

// The leader begins anew, as the workers do. What it holds of an earlier scan is not what they would share,
// and the time and rows of that scan must not pay for another index, or for taking the workers' rows.
void begin_scan(NodeState& node) {
  node.is_at_work = false;
  drop_takeover(node);
  node.timer = {};
  node.phase = Phase::kUsual;
  if (node.shared->segment == DSM_HANDLE_INVALID) return;
  constexpr uint64_t kKeysOfOneJoin = SharedSide::kProducts * InnerProgress::kMostBlocks;
  const uint64_t key =
      kKeysOfOneJoin * pg_prng_uint64_range(&pg_global_prng_state, 1, UINT64_MAX / kKeysOfOneJoin - 1);
  node.progress = new (progress_after(node.shared)) InnerProgress(node.shared_room, key);
}

}  // namespace

void begin_work(NodeState& node) {
  if (node.progress != nullptr && !std::exchange(node.is_at_work, true)) ++node.progress->processes;
}

void end_work(NodeState& node, bool is_out_of_rows) {
  if (!std::exchange(node.is_at_work, false)) return;
  --node.progress->processes;
  // The leader has the others' rows to take.
  if (node.takeover != nullptr)
    called_by_server([&] { node.takeover->leave_others(is_out_of_rows && IsParallelWorker()); });
}

Size shared_size(CustomScanState* scan, ParallelContext* parallel) {
  NodeState& node = *as_join_node(&scan->ss.ps);
  if (node.fact(kHasInnerShare) == 0) return sizeof(SharedNode);
  node.shared_room = room_for(node, parallel->nworkers);
  return sizeof(SharedWithInner) + node.shared_room.list_bytes();
}

// Without a segment there are no workers.
void share_as_leader(CustomScanState* scan, ParallelContext* parallel, void* memory) {
  NodeState& node = *as_join_node(&scan->ss.ps);
  if (parallel->seg == nullptr) return;
  node.shared = new (memory) SharedNode{node.demand.takes_all, parallel->nworkers};
  if (node.fact(kHasInnerShare) != 0) {
    node.shared->segment = dsm_segment_handle(parallel->seg);
    SharedFileSetInit(&node.shared->files, parallel->seg);
  }
  begin_scan(node);
}

// The workers of the last scan have ended.
void share_again(CustomScanState* scan, ParallelContext* /*parallel*/, void* /*memory*/) {
  NodeState& node = *as_join_node(&scan->ss.ps);
  if (node.shared == nullptr) return;
  node.shared->absent_workers = node.shared->workers;
  if (node.progress != nullptr && node.progress->store.files > 0) SharedFileSetDeleteAll(&node.shared->files);
  begin_scan(node);
}

void share_as_worker(CustomScanState* scan, shm_toc* /*contents*/, void* memory) {
  NodeState& node = *as_join_node(&scan->ss.ps);
  node.shared = static_cast<SharedNode*>(memory);
  node.demand.takes_all = node.shared->takes_all;
  --node.shared->absent_workers;
  if (node.shared->segment == DSM_HANDLE_INVALID) return;
  SharedFileSetAttach(&node.shared->files, dsm_find_mapping(node.shared->segment));
  node.progress = progress_after(node.shared);
}

// Workers get here before the leader sees the end of their rows, and the leader before the memory goes.
void stop_sharing(CustomScanState* scan) {
  NodeState& node = *as_join_node(&scan->ss.ps);
  if (node.shared == nullptr) return;
  end_work(node, false);
  if (node.progress != nullptr) drop_takeover(node);
  node.progress = nullptr;
  SharedNode& shared = *std::exchange(node.shared, nullptr);
  const std::lock_guard held(shared.lock);
  if (IsParallelWorker()) {
    shared.totals.add(node.totals);
  } else {
    node.totals.add(shared.totals);
  }
}

}  // namespace vs::pg
