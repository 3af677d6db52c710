// The executor's state of one of our nodes, whose first member is the CustomScanState `scan`. Server code.
#pragma once

#include <new>

#include "pg/server.h"

extern "C" {
#include <executor/tuptable.h>
#include <nodes/extensible.h>
}

namespace vs::pg {

template <class State, const CustomExecMethods& kMethods>
Node* create_state(CustomScan* /*plan*/) {
  auto* const node = new (palloc(sizeof(State))) State{};
  NodeSetTag(node, T_CustomScanState);
  node->scan.methods = &kMethods;
  return reinterpret_cast<Node*>(node);
}

// Makes the scan tuple ready to be filled. Whoever had the last row may have made the slot own copies of its
// columns.
inline void reclaim_scan_tuple(CustomScanState& scan) {
  TupleTableSlot* const slot = scan.ss.ss_ScanTupleSlot;
  if (TTS_EMPTY(slot) || TTS_SHOULDFREE(slot)) ExecStoreVirtualTuple(ExecClearTuple(slot));
}

// Null for a node with other methods.
template <class State>
State* as_state(PlanState* node, const CustomExecMethods& methods) {
  const bool is_ours = IsA(node, CustomScanState) && castNode(CustomScanState, node)->methods == &methods;
  return is_ours ? reinterpret_cast<State*>(node) : nullptr;
}

}  // namespace vs::pg
