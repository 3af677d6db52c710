// A VibeSpatialJoin while it runs. The server frees this, so nothing in it has a destructor.
#pragma once

#include <cstdint>

#include "pg/parallel/inner_progress.h"
#include "pg/plan_node/node_demand.h"
#include "pg/plan_node/node_plan.h"
#include "pg/plan_node/node_rows.h"
#include "pg/plan_node/node_timing.h"
#include "pg/sql_call.h"

namespace vs::pg {

struct SharedNode;
class Takeover;

enum class PairVerdict {
  kAccepted,   // by the predicate, but not yet by the other conditions
  kUndecided,  // only the predicate can tell
  kAlone,      // not a pair, but a row of one side that the join gives by itself
  kCounted,    // a row that stands for the pairs of a row of one side
  kBetweenRows,
  kNoMore,
};

// What EXPLAIN ANALYZE shows, over all loops and processes.
struct NodeTotals {
  uint64_t engine_rows = 0;  // of the outer side
  uint64_t candidates = 0;   // pairs that an engine found
  uint64_t rechecks = 0;     // pairs that were left to the predicate
  uint64_t batches = 0;
  uint64_t retreats = 0;
  uint64_t blocks = 0;        // the most in one pass
  uint64_t peak_bytes = 0;    // of one process
  uint64_t shared_bytes = 0;  // in memory
  uint64_t file_bytes = 0;
  uint64_t counted = 0;  // pairs that were never formed
  bool used_gpu = false;
  bool indexed_outer = false;

  void add(const NodeTotals& other);
};

enum class Phase {
  kUsual,
  kEngine,
  kLoop,  // the usual join cannot go on, and a loop over the rows of equal hash stands in for it
  kIdle,  // the other processes give all the rows of a right join
};

struct NodeState {
  CustomScanState scan;  // first, because the server has only a pointer to this
  PlanState* usual;
  CustomScanState* feed;
  ChildRows outer;
  ChildRows inner;
  ChildRows inner_share;  // in a parallel plan
  Bitmapset* argument_parameters;
  Bitmapset* index_parameters;  // those that the inner side or the search depends on

  // These are made when they are first needed.
  List* arguments;  // of the predicate, as ExprStates
  ExprState* before;
  ExprState* index_tests;
  ExprState* predicate;
  ExprState* after;
  ExprState* filters;
  MemoryContext context;  // owns the takeover, so that an error frees it
  Takeover* takeover;

  JoinOutput output;
  bool is_counted;  // the scan tuple ends with the number of pairs that it stands for
  Phase phase;
  bool is_at_start;  // no row has been asked for
  bool is_looping_row_matched;
  TupleTableSlot* looping_row;  // the outer row in Phase::kLoop
  bool is_engine_due;           // the feed has ended the usual join's rows for the engine to take over
  Demand demand;
  int forced_rows;  // vibespatial.debug_join_switch
  Clock::time_point started;
  Seconds start_up;  // until the usual join asked for its second row
  RowTimer timer;
  uint64_t known_inner_rows;  // there are at least so many
  uint64_t unwatched_rows;    // that the feed may hand on without a look at the timer or the queue
  NodeTotals totals;
  const char* reason;  // why the engine has not taken over, if that is not just the times
  SharedNode* shared;
  InnerProgress* progress;          // null unless the processes can share the inner side
  InnerProgress::Room shared_room;  // only in the leader
  bool is_at_work;                  // this process is counted in progress->processes

  [[nodiscard]] const CustomScan& plan() const { return *castNode(CustomScan, scan.ss.ps.plan); }
  [[nodiscard]] int fact(NodeFact which) const { return fact_of(plan(), which); }
  [[nodiscard]] List* expressions(NodeExpressions which) const {
    return static_cast<List*>(list_nth(plan().custom_exprs, which));
  }
  // The query will take all the node's rows.
  [[nodiscard]] bool is_drained() const { return demand.is_for_all(); }
  [[nodiscard]] bool has_second_plan() const {
    return list_length(plan().custom_plans) > 1 + fact(kHasInnerShare);
  }
  [[nodiscard]] bool has_other_conditions() const {
    return expressions(kConditionsBefore) != NIL || expressions(kConditionsAfter) != NIL;
  }
  // Passes change the order of the pairs, cannot be handed back, and do not know an inner row when they meet
  // it again.
  [[nodiscard]] bool may_have_blocks() const {
    return !(fact(kIsOrdered) != 0 && output.has_pairs) && fact(kIsNarrowed) == 0 && !output.marks_inner();
  }

  // In a parallel plan, so many that the other processes get their share even of a small side.
  [[nodiscard]] uint64_t most_rows_in_hand(uint64_t rows_done) const;

  // This process's share of the memory and the threads.
  [[nodiscard]] Allowance allowance() const;
};

// Null for any other node.
NodeState* as_join_node(PlanState* node);

// The rest is server code, which may ereport().

// Sets the ExprStates.
void prepare_expressions(NodeState& node);

void drop_takeover(NodeState& node);

// Asks whether the engine is due before the usual join has begun.
void review_first(NodeState& node);

// The usual join's next outer row. Null at the end, and when the engine is due.
TupleTableSlot* next_outer_row(NodeState& node);

void attach_feed(NodeState& node);

void explain_node(CustomScanState* scan, List* ancestors, ExplainState* output);

}  // namespace vs::pg
