// A feed under the node that runs a VibeSpatialNearest for each of its rows lets that read ahead, and search
// in batches. This is server code, which may ereport().
#pragma once

#include "pg/plan_node/node_demand.h"

extern "C" {
#include <nodes/execnodes.h>
#include <nodes/pathnodes.h>
}

namespace vs::pg {

// From now on, LATERAL joins get a feed.
void install_nearest_feeds();

// Gives one to each of a query's finished paths that has such a subquery in its select list.
void feed_subqueries(const PlannerInfo& root, const RelOptInfo& result);

// Attaches the VibeSpatialNearest that the node runs, if any, to its feed. Only for a feed that is read to
// its end.
void attach_nearest(const PlanState& above_feed, Demand demand);

}  // namespace vs::pg
