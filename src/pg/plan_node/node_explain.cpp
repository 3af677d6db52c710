// What EXPLAIN says of our nodes. This is server code.
#include <array>

#include "pg/nearest/nearest_state.h"
#include "pg/plan_node/node_state.h"

extern "C" {
#include <commands/explain.h>
#include <nodes/makefuncs.h>
#include <utils/lsyscache.h>
#include <utils/ruleutils.h>
#if PG_VERSION_NUM >= 180000
#include <commands/explain_format.h>
#include <commands/explain_state.h>
#endif
}

namespace vs::pg {
namespace {

void show_expression(const char* label, void* expression, List* names, ExplainState* output) {
  ExplainPropertyText(label, deparse_expression(static_cast<Node*>(expression), names, true, false), output);
}

void show_bytes(const char* label, uint64_t bytes, ExplainState* output) {
  ExplainPropertyUInteger(label, "kB", (bytes + 1023) / 1024, output);
}

// False if there is no more to say.
bool show_engine(const char* used, const char* reason, const NodeTotals& totals, ExplainState* output) {
  ExplainPropertyText("Engine", used != nullptr ? used : "none", output);
  if (used == nullptr) ExplainPropertyText("Reason", reason, output);
  return used != nullptr || totals.retreats > 0 || output->format != EXPLAIN_FORMAT_TEXT;
}

const char* engine_of(const NodeTotals& totals) { return totals.used_gpu ? "gpu" : "cpu"; }

}  // namespace

void explain_node(CustomScanState* scan, List* ancestors, ExplainState* output) {
  const NodeState& node = *as_join_node(&scan->ss.ps);
  List* const names = set_deparse_context_plan(output->deparse_cxt, scan->ss.ps.plan, ancestors);
  const auto show_conditions = [&](const char* label, List* conditions) {
    if (conditions != NIL) show_expression(label, make_ands_explicit(conditions), names, output);
  };
  show_conditions("Join Cond", node.expressions(kPredicateCondition));
  show_conditions("Join Filter",
                  list_concat_copy(node.expressions(kConditionsBefore), node.expressions(kConditionsAfter)));
  show_conditions("Filter", node.expressions(kRowFilters));
  if (node.is_counted) {
    constexpr std::array kSides{"outer row", "inner row", "row of either side"};
    ExplainPropertyText("Counted By", kSides[node.fact(kGroupedSide)], output);
  }
  if (!output->analyze) return;

  const NodeTotals& totals = node.totals;
  if (!show_engine(totals.batches > 0 ? engine_of(totals) : nullptr,
                   node.reason != nullptr ? node.reason : "the usual join was quick enough", totals,
                   output)) {
    return;
  }
  ExplainPropertyText("Indexed Side", totals.indexed_outer ? "outer" : "inner", output);
  ExplainPropertyUInteger("Outer Rows", nullptr, totals.engine_rows, output);
  ExplainPropertyUInteger("Candidates", nullptr, totals.candidates, output);
  if (node.is_counted) ExplainPropertyUInteger("Counted Pairs", nullptr, totals.counted, output);
  ExplainPropertyUInteger("Rechecks", nullptr, totals.rechecks, output);
  ExplainPropertyUInteger("Batches", nullptr, totals.batches, output);
  ExplainPropertyUInteger("Inner Blocks", nullptr, totals.blocks, output);
  ExplainPropertyUInteger("Retreats", nullptr, totals.retreats, output);
  show_bytes("Peak Memory", totals.peak_bytes, output);
  if (node.fact(kHasInnerShare) == 0) return;
  show_bytes("Shared Memory", totals.shared_bytes, output);
  show_bytes("Shared Files", totals.file_bytes, output);
}

void explain_nearest(CustomScanState* scan, List* ancestors, ExplainState* output) {
  const NearestState& node = *as_nearest_node(&scan->ss.ps);
  List* const names = set_deparse_context_plan(output->deparse_cxt, scan->ss.ps.plan, ancestors);
  show_expression("Order By", linitial(node.expressions(NearestExpressions::kSortKeys)), names, output);
  if (List* const conditions = node.expressions(NearestExpressions::kConditions))
    show_expression("Filter", make_ands_explicit(conditions), names, output);
  if (node.goes_by_index()) {
    List* indexes = NIL;
    ListCell* index = nullptr;
    foreach (index, node.facts(NearestFact::kIndexes))
      indexes = lappend(indexes, get_rel_name(lfirst_oid(index)));
    ExplainPropertyList("Index", indexes, output);
  }
  if (!output->analyze) return;

  const NodeTotals& totals = node.totals;
  const char* const engine = node.goes_by_index() ? "index" : engine_of(totals);
  if (!show_engine(totals.engine_rows > 0 ? engine : nullptr,
                   node.reason != nullptr ? node.reason : "the usual plan was quick enough", totals,
                   output)) {
    return;
  }
  ExplainPropertyUInteger("Searches", nullptr, totals.engine_rows, output);
  ExplainPropertyUInteger("Candidates", nullptr, totals.candidates, output);
  ExplainPropertyUInteger("Retreats", nullptr, totals.retreats, output);
  ExplainPropertyUInteger("Rechecks", nullptr, totals.rechecks, output);
  if (node.goes_by_index()) return;
  ExplainPropertyUInteger("Batches", nullptr, totals.batches, output);
  show_bytes("Peak Memory", totals.peak_bytes, output);
}

}  // namespace vs::pg
