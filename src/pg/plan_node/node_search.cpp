#include "pg/plan_node/node_search.h"

#include <algorithm>

namespace vs::pg {

NodeSearch::NodeSearch(const NodeQuestion& question, NodeSide& indexed, NodeSide& probing, SqlCall& sql)
    : search_(*question.search),
      distance_(question.distance),
      indexed_(indexed),
      probing_(probing),
      sql_(sql),
      reaches_(sql.memory()),
      totals_(sql.memory()),
      doubtful_(sql.memory()),
      doubtful_points_(sql.memory()) {}

void NodeSearch::drop_index() {
  stop();
  driver_.reset();
}

void NodeSearch::build_index(Engine& engine) {
  groups_ = built_once(indexed_.shared(), SharedSide::kGroups, sql_.call(), [&](const Call& /*building*/) {
    Index list;
    list.add(indexed_.groups(indexed_.group_count()));
    return list;
  });
  const auto groups = Index::Reader(groups_).next<uint32_t>();
  const Grouping grouping = groups.empty() ? Grouping::kNone : Grouping::kWithin;
  JoinKind& kind = search_.kind();
  driver_.emplace(kind, engine,
                  JoinJob{kind.measure(), indexed_.values(), {}, grouping, groups, {}, indexed_.shared()},
                  sql_);
}

void NodeSearch::set_reach() {
  double largest = distance_;
  for (const NodeSide* side : {&indexed_, &probing_}) {
    if (!side->distances().empty()) largest = std::ranges::max(side->distances());
  }
  thresholds_ = search_.thresholds(largest);
  reaches_.clear();
  for (const double distance : probing_.distances()) reaches_.push_back(search_.thresholds(distance).reach);
  search_.set_distances(largest, probing_.distances(), indexed_.distances());
}

// Where there is a margin, totals may take two searches.
bool NodeSearch::are_totals_quicker(const Search& search) const {
  constexpr uint64_t kManyMatches = 16;
  return std::holds_alternative<Points>(search.a) && std::holds_alternative<Points>(indexed_.values()) &&
         probing_.distances().empty() && indexed_.distances().empty() && thresholds_.sure >= 0 &&
         (thresholds_.sure == thresholds_.reach || matches_ > kManyMatches * probes_);
}

// Returns the probes that have a match between the two thresholds. Those that the engine cannot vouch for are
// counted a second time.
Points NodeSearch::find_totals(Search search) {
  const Points probes = std::get<Points>(search.a);
  const auto total_at = [&](uint32_t probe) -> uint32_t& {
    return totals_[probing_.regular_row(probe) - probing_.first()];
  };
  const auto doubtful_points = [&] {
    doubtful_points_.clear();
    for (const uint32_t probe : doubtful_) {
      for (uint32_t axis = 0; axis < probes.dimensions; ++axis)
        doubtful_points_.push_back(probes.coordinates[size_t{probe} * probes.dimensions + axis]);
    }
    return Points{doubtful_points_, probes.dimensions};
  };
  totals_.resize(probing_.size());
  std::ranges::fill(totals_, 0);
  doubtful_.clear();
  search.reduction = SearchReduction::kTotal;
  search.sure_distance = thresholds_.sure;
  for (driver_->search(search); const Match* const match = driver_->peek(); driver_->advance()) {
    matches_ += total_at(match->a) = match->total();
    if (thresholds_.sure < thresholds_.reach && !match->is_sure_total()) doubtful_.push_back(match->a);
  }
  if (doubtful_.empty()) return {};

  search.a = doubtful_points();
  search.max_distance = thresholds_.sure;
  size_t left = 0;
  for (driver_->search(search); const Match* const match = driver_->peek(); driver_->advance()) {
    const uint32_t probe = doubtful_[match->a];
    if (match->total() == total_at(probe)) continue;
    total_at(probe) = 0;
    doubtful_[left++] = probe;
  }
  doubtful_.resize(left);
  return doubtful_points();
}

bool NodeSearch::begin(uint64_t k, bool may_total, std::optional<Seconds> limit, Engine& engine) {
  stop();
  if (indexed_.regular_count() == 0 || probing_.regular_count() == 0) return true;
  set_reach();
  if (!driver_) build_index(engine);
  sql_.limit_time(limit);
  try {
    sql_.poll(0);
    Search search{.a = probing_.values(),
                  .max_distance = thresholds_.reach,
                  .k = k,
                  .groups = probing_.groups(indexed_.group_count()),
                  .own_limits = reaches_};
    const bool wants_totals = may_total && are_totals_quicker(search);
    probes_ = size_of(search.a);
    matches_ = 0;
    if (wants_totals) search.a = find_totals(search);
    if (size_of(search.a) > 0) driver_->search(search);
    driver_->peek();
    is_searching_ = true;
  } catch (const DeadlinePassed&) {
    stop();
    driver_.reset();
  }
  sql_.limit_time(std::nullopt);
  return is_searching_;
}

}  // namespace vs::pg
