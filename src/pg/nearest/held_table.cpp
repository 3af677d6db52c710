#include "pg/nearest/held_table.h"

#include <algorithm>

#include "core/error.h"
#include "pg/lists.h"
#include "pg/owned_by_context.h"

extern "C" {
#include <optimizer/optimizer.h>
}

namespace vs::pg {
namespace {

// The table's value if it is a column that the conditions or the select list read, and else -1.
int column_to_prefetch(const NearestState& node) {
  return call_server([&] {
    List* const readers =
        list_of(node.plan().scan.plan.targetlist, node.expressions(NearestExpressions::kConditions));
    for (const Var* column : elements<Var>(pull_var_clause(reinterpret_cast<Node*>(readers), 0))) {
      if (column->varattno - 1 == node.table.value.column()) return node.table.value.column();
    }
    return -1;
  });
}

}  // namespace

Probes::Probes(PredicateSearch& search, SqlCall& sql)
    : search_(search),
      sql_(sql),
      values_(search.kind().make_batch(sql.memory())),
      hashes_(sql.memory()),
      radii_(sql.memory()),
      matches_(sql.memory()) {}

void Probes::clear() {
  values_->truncate(0);
  hashes_.clear();
  radii_.clear();
}

bool Probes::add(const ChildRows& probe) {
  std::optional<uint32_t> hash;
  NullableDatum value{};
  NullableDatum radius{};
  const bool is_evaluated = call_server([&] {
    ResetExprContext(probe.expressions);
    hash = probe.hash();
    return hash && probe.value.evaluate(probe.expressions, value) &&
           (!probe.distance.exists() || probe.distance.evaluate(probe.expressions, radius));
  });
  if (!is_evaluated || value.isnull || radius.isnull || !search_.takes(DatumGetFloat8(radius.value)))
    return false;
  const InContext in_row(probe.expressions->ecxt_per_tuple_memory);
  try {
    if (!values_->add(value.value, sql_.interrupts())) return false;
  } catch (const Error&) {
    values_->truncate(hashes_.size());
    return false;
  }
  hashes_.push_back(*hash);
  if (probe.distance.exists()) radii_.push_back(DatumGetFloat8(radius.value));
  return true;
}

std::span<const Match> Probes::matches_of(uint32_t probe) {
  while (next_match_ < matches_.size() && matches_[next_match_].a < probe) ++next_match_;
  size_t end = next_match_;
  while (end < matches_.size() && matches_[end].a == probe) ++end;
  return {matches_.data() + next_match_, end - next_match_};
}

HeldTable::HeldTable(NearestState& node, std::unique_ptr<PredicateSearch> search, MemoryContext context)
    : node_(node),
      search_(std::move(search)),
      sql_(kNearestName),
      most_bytes_(within_gpu_memory(sql_.memory().limit() / 2)),
      rows_(node.table, context),
      read_column_(column_to_prefetch(node)),
      side_(rows_, *search_, sql_.call()),
      groups_(sql_.memory()),
      limits_(sql_.memory()) {
  sql_.begin_stage(0, 0);
  call_server([&] { node.table.rescan(); });
}

HeldTable::Reading HeldTable::read_row() {
  if (side_.add_row(most_bytes_)) return side_.has_irregular() ? Reading::kRefusedValue : Reading::kGoesOn;
  return node_.table.has_ended ? Reading::kDone : Reading::kTooLarge;
}

void HeldTable::build_index(bool may_use_card) {
  sql_.summary().b_rows = side_.size();
  if (side_.regular_count() == 0) return;
  row_groups_ = side_.groups(side_.group_count());
  driver(may_use_card);
}

JoinDriver& HeldTable::driver(bool may_use_card) {
  Engine& engine = may_use_card ? chosen_engine() : cpu_engine();
  std::optional<JoinDriver>& wanted = &engine == &cpu_engine() ? on_cpu_ : on_chosen_engine_;
  if (wanted) return *wanted;
  JoinKind& kind = search_->kind();
  const Grouping grouping = row_groups_.empty() ? Grouping::kNone : Grouping::kWithin;
  return wanted.emplace(
      kind, engine, JoinJob{kind.measure(), side_.values(), {}, grouping, row_groups_, {}, &products_}, sql_);
}

void HeldTable::search(Probes& probes, uint64_t k, bool may_use_card) {
  probes.k_ = k;
  probes.matches_.clear();
  probes.next_match_ = 0;
  if (side_.regular_count() == 0 || probes.size() == 0) return;
  groups_.clear();
  if (node_.probe.hashes != NIL) {
    for (const uint32_t hash : probes.hashes_) groups_.push_back(hash % side_.group_count());
  }
  // The condition may measure on the ellipsoid, and the sort key on the sphere.
  constexpr double kFlattening = 1.01;
  limits_.clear();
  for (const double radius : probes.radii_)
    limits_.push_back(search_->thresholds(kFlattening * radius).reach);
  JoinDriver& engine = driver(may_use_card);
  engine.search({.a = probes.values_->view(),
                 .max_distance = limits_.empty() ? kInfinity<double> : std::ranges::max(limits_),
                 .k = k,
                 .groups = groups_,
                 .own_limits = limits_});
  for (; engine.peek() != nullptr; engine.advance()) probes.matches_.push_back(*engine.peek());
  sql_.summary().a_rows += probes.size();
  sql_.summary().result_rows += probes.matches_.size();
}

void HeldTable::prefetch_after(const Probes& batch, std::span<const Match> matches) const {
  constexpr ptrdiff_t kAhead = 16;
  for (const Match& match : matches) {
    if (batch.matches_.end() - &match <= 2 * kAhead) return;
    rows_.prefetch(row_of((&match)[2 * kAhead]));
    if (read_column_ < 0) continue;
    const char* const value = bytes_of(rows_.column(row_of((&match)[kAhead]), read_column_).value);
    for (const int offset : {0, 64, 128}) __builtin_prefetch(value + offset);
  }
}

void HeldTable::publish() {
  node_.totals.add(
      {.peak_bytes = sql_.memory().peak() + side_.row_bytes(), .used_gpu = sql_.summary().engine.used_gpu});
  sql_.publish();
}

}  // namespace vs::pg
