// VibeSpatialOuter hands a join its outer rows, and so lets one of our nodes read ahead, or step in between
// two of them. Until a node attaches itself, it only hands them on. This is server code.
#pragma once

#include "pg/plan_node/node_demand.h"
#include "pg/plan_node/node_rows.h"

extern "C" {
#include <nodes/extensible.h>
}

namespace vs::pg {

constexpr const char* kFeedName = "VibeSpatialOuter";

struct FeedState {
  CustomScanState scan;  // first, because the server has only a pointer to this
  ChildRows* rows;
  void* node;
  Demand demand;       // for a VibeSpatialNearest
  bool was_rescanned;  // until the node clears it

  // From now on `next` gives the feed's rows, and takes them from `child`.
  void attach(void* owner, ChildRows& child, ExecProcNodeMtd next);
};

// Null for any other node.
FeedState* as_feed(PlanState* node);

const CustomScanMethods& feed_scan_methods();

}  // namespace vs::pg
