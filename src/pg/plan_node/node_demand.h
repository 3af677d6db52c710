// Finds out whether a query will take all the rows of a plan node. Only then may the node read far ahead, or
// count on rows that it has not yet been asked for. The plan alone cannot tell, since a client may fetch only
// a few.
#pragma once

#include "pg/lists.h"

extern "C" {
#include <nodes/execnodes.h>
}

namespace vs::pg {

struct Demand {
  bool takes_all;
  // The hash joins above that fetch one row before they fill their tables, and stop if those stay empty.
  const List* unless_empty;

  [[nodiscard]] bool is_for_all() const {
    for (const HashJoinState* join : elements<HashJoinState>(unless_empty)) {
      if (join->hj_HashTable == nullptr) return false;
    }
    return takes_all;
  }
};

void install_demand_hook();

// When the query begins to run, each of its nodes that it will read to the end learns so.
void ask_for_demand(const EState& query);

}  // namespace vs::pg
