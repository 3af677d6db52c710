// A VibeSpatialNearest while it runs. The server frees this, so nothing in it has a destructor.
#pragma once

#include <cstdint>

#include "pg/nearest/nearest_plan.h"
#include "pg/plan_node/feed.h"
#include "pg/plan_node/node_state.h"

extern "C" {
#include <utils/sortsupport.h>
}

namespace vs::pg {

class RowFinder;

struct NearestState {
  enum class Turn { kOpen, kUsual, kUsualUntimed, kOwn, kNoRows };

  CustomScanState scan;  // first, because the server has only a pointer to this
  PlanState* usual;
  Bitmapset* changed;           // the parameters that have changed in any rescan
  Bitmapset* index_parameters;  // those that the table's rows or the search depend on

  ChildRows table;
  ChildRows probe;  // without a plan or columns; its distance is the radius
  // Where it is batched.
  ChildRows outer;
  FeedState* feed;
  List* fed_parameters;  // the ids of those that get a column of the feed
  List* fed_columns;
  bool runs_for_each_row;  // of the feed; a CASE may spare a subquery in a select list

  // These are made when they are first needed.
  List* sort_keys;  // ExprStates, as are the other lists
  List* arguments;
  List* limit;
  ExprState* gates;
  ExprState* conditions;
  SortSupportData* later_orders;
  MemoryContext context;  // owns the finder, so that an error frees it
  RowFinder* finder;

  // Of the current probe.
  Turn turn;
  Seconds usual_time;
  int64_t offset;
  int64_t position;  // among the node's own rows, from 1

  uint32_t untimed_probes;  // that go straight to the usual plan
  int forced_rows;          // vibespatial.debug_join_switch
  NodeTotals totals;
  const char* reason;  // why the node has found no rows itself, if that is not just the times

  [[nodiscard]] const CustomScan& plan() const { return *castNode(CustomScan, scan.ss.ps.plan); }
  [[nodiscard]] ExprContext* row() const { return scan.ss.ps.ps_ExprContext; }
  [[nodiscard]] int fact(NearestFact which) const {
    return intVal(list_nth(plan().custom_private, static_cast<int>(which)));
  }
  [[nodiscard]] List* facts(NearestFact which) const {
    return static_cast<List*>(list_nth(plan().custom_private, static_cast<int>(which)));
  }
  [[nodiscard]] List* expressions(NearestExpressions which) const {
    return static_cast<List*>(list_nth(plan().custom_exprs, static_cast<int>(which)));
  }
  [[nodiscard]] Expr* probe_expression() const {
    return static_cast<Expr*>(
        list_nth(expressions(NearestExpressions::kArguments), fact(NearestFact::kProbeArgument)));
  }
  [[nodiscard]] bool goes_by_index() const { return facts(NearestFact::kIndexes) != NIL; }

  // The rest is server code, which may ereport().

  void attach_to(FeedState& outer_feed);

  // Sets the ExprStates.
  void prepare_expressions();

  // Has the usual plan start again, with the parameters as they are now.
  void restart_usual();
};

// Null for any other node.
NearestState* as_nearest_node(PlanState* node);

void explain_nearest(CustomScanState* scan, List* ancestors, ExplainState* output);

}  // namespace vs::pg
