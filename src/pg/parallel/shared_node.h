// What the processes of a parallel plan have in common for one VibeSpatialJoin. This is server code.
#pragma once

#include <atomic>

#include "pg/parallel/inner_progress.h"
#include "pg/plan_node/node_state.h"

extern "C" {
#include <access/parallel.h>
}

namespace vs::pg {

struct SharedNode {
  bool takes_all;  // of the leader's Demand
  int workers;     // as planned
  std::atomic<int> absent_workers = workers;
  SpinLock lock{};
  NodeTotals totals{};
  dsm_handle segment = DSM_HANDLE_INVALID;  // of the plan, if an InnerProgress follows this
  SharedFileSet files{};
};

// Call when the process begins with the join's rows, and when it has no more need of the inner side.
void begin_work(NodeState& node);
void end_work(NodeState& node, bool is_out_of_rows);

// The executor's callbacks.
Size shared_size(CustomScanState* scan, ParallelContext* parallel);
void share_as_leader(CustomScanState* scan, ParallelContext* parallel, void* memory);
void share_again(CustomScanState* scan, ParallelContext* parallel, void* memory);
void share_as_worker(CustomScanState* scan, shm_toc* contents, void* memory);
void stop_sharing(CustomScanState* scan);

}  // namespace vs::pg
