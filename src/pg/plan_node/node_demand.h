// Finds out whether a query will take all the rows of a plan node. Only then may the node read far ahead, or
// count on rows that it has not yet been asked for. The plan alone cannot tell, since a client may fetch only
// a few.
#pragma once

#include "pg/server.h"

extern "C" {
#include <nodes/execnodes.h>
}

namespace vs::pg {

struct Demand {
  bool takes_all;
  // A hash join above that fetches one row before it fills its table, and stops if that stays empty.
  const HashJoinState* unless_empty;

  [[nodiscard]] bool is_for_all() const {
    return takes_all && (unless_empty == nullptr || unless_empty->hj_HashTable != nullptr);
  }
};

void install_demand_hook();

// When the query begins to run, each of its nodes that it will read to the end learns so.
void ask_for_demand(const EState& query);

}  // namespace vs::pg
