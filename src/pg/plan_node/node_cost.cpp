#include "pg/plan_node/node_cost.h"

#include <algorithm>

extern "C" {
#include <optimizer/optimizer.h>

#include <optimizer/cost.h>
#include <optimizer/paths.h>
}

namespace vs::pg {
namespace {

// Measured times, in units of cpu_operator_cost, which stands for about 20 ns.
struct Prices {
  double gather;  // a row of either side: keeping it and reading its value
  double search;  // a row of either side, in the engine
  double match;
  double test;   // one call of the predicate
  double probe;  // one index scan, with the calls on its false hits
};

constexpr Prices kPointPrices{8, 12, 3, 25, 700};
constexpr Prices kCurvePrices{60, 40, 100, 80, 2500};
constexpr double kSetUp = 4000;

const Prices& prices_of(const NodeCandidate& candidate) {
  return is_of_points(candidate.predicate) ? kPointPrices : kCurvePrices;
}

QualCost cost_of_others(const NodeCandidate& candidate) {
  QualCost cost{};
  cost_qual_eval(&cost, candidate.others, candidate.root);
  return cost;
}

// Whether the side has a path that looks its rows up by the driver's.
bool has_index_for(const RelOptInfo& side, const RelOptInfo& driver) {
  ListCell* cell = nullptr;
  foreach (cell, side.pathlist) {
    Relids needed = PATH_REQ_OUTER(static_cast<const Path*>(lfirst(cell)));
    if (bms_overlap(needed, driver.relids) || bms_overlap(needed, driver.top_parent_relids)) return true;
  }
  return false;
}

// The share of the join's rows that will be read. A LIMIT above further joins says less than this assumes.
double share_read(const NodeCandidate& candidate) {
  const double wanted = candidate.root->tuple_fraction;
  // A cursor's share is a mere guess, and nothing is lost by the node's start if it is wrong.
  if (wanted < 1) return 1;
  const Query& query = *candidate.root->parse;
  const auto comes_in_order = [&](const RelOptInfo* side) {
    return get_cheapest_path_for_pathkeys(side->pathlist, candidate.root->query_pathkeys, nullptr, TOTAL_COST,
                                          false) != nullptr;
  };
  const bool is_one_aggregate = query.hasAggs && query.groupClause == NIL;
  if (is_one_aggregate || !(comes_in_order(candidate.outer) || comes_in_order(candidate.inner))) return 1;
  return std::min(wanted / candidate.join->rows, 1.0);
}

}  // namespace

void cost_node(const NodeCandidate& candidate, const Path& outer, const Path& inner, int threads,
               Path& path) {
  const Prices& prices = prices_of(candidate);
  const double matches = clamp_row_est(candidate.selectivity * outer.rows * inner.rows);
  const double a_row = cpu_operator_cost * (prices.gather + prices.search / threads);
  const QualCost others = cost_of_others(candidate);
  const double a_match = cpu_operator_cost * prices.match / threads + cpu_tuple_cost + others.per_tuple;
  const QualCost& output = path.pathtarget->cost;

  path.startup_cost = outer.startup_cost + inner.total_cost + a_row * inner.rows +
                      cpu_operator_cost * kSetUp + others.startup + output.startup;
  path.total_cost = path.startup_cost + (outer.total_cost - outer.startup_cost) + a_row * outer.rows +
                    a_match * matches + output.per_tuple * path.rows;
#if PG_VERSION_NUM >= 180000
  path.disabled_nodes = outer.disabled_nodes + inner.disabled_nodes;
#endif
}

bool beats_nested_loops(const NodeCandidate& candidate, const Path& node) {
  const Prices& prices = prices_of(candidate);
  const double share = share_read(candidate);
  const double pairs = candidate.outer->rows * candidate.inner->rows;
  const auto loop_cost = [&](const RelOptInfo& driver, const RelOptInfo& side) {
    const Path& driving = *driver.cheapest_total_path;
    const Path& scanning = *side.cheapest_total_path;
    double looping = scanning.total_cost + cpu_operator_cost * prices.test * pairs;
    if (has_index_for(side, driver)) {
      looping = std::min(looping, cpu_operator_cost * (prices.probe * driver.rows +
                                                       2 * prices.test * candidate.selectivity * pairs));
    }
    return driving.startup_cost + share * (driving.total_cost - driving.startup_cost + looping);
  };
  // Estimates are rough, and the usual plan is the safer one.
  constexpr double kMargin = 1.5;
  // A loop tests the other conditions on at least the same pairs.
  const double common = cost_of_others(candidate).per_tuple * clamp_row_est(candidate.selectivity * pairs);
  const double own = node.startup_cost + share * (node.total_cost - node.startup_cost - common);
  return kMargin * own < std::min(loop_cost(*candidate.outer, *candidate.inner),
                                  loop_cost(*candidate.inner, *candidate.outer));
}

}  // namespace vs::pg
