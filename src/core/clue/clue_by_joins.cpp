#include "core/clue/clue_by_joins.h"

#include <algorithm>
#include <limits>

#include "core/clue/clue_density.h"
#include "core/clusters/reproducible_sum.h"
#include "core/one_lane.h"

namespace vs {
namespace {

using namespace one_lane;

double power_of_two(double exponent) { return std::ldexp(1.0, static_cast<int>(exponent)); }

#include "core/clue/decay-inl.h"

constexpr uint32_t kNoParent = std::numeric_limits<uint32_t>::max();

double term_of(const DensityKernel& kernel, double weight, double distance) {
  if (kernel.shape == KernelShape::kFlat) return kernel.amplitude * weight;
  return decayed(weight, clue::Scaled(kernel.amplitude), decay_at(kernel, distance));
}

class ClueByJoins {
 public:
  ClueByJoins(SelfJoin& join, const ClueRules& rules, std::span<ClueResult> results)
      : join_(join), rules_(rules), results_(results) {}

  void add_up_densities(std::span<const double> weights) {
    const auto weight = [&](uint32_t row) { return weights.empty() ? 1 : weights[row]; };
    Buffer<ReproducibleSum> sums = join_.per_row(ReproducibleSum{});
    join_.begin_stage(0, 0.6);
    join_.for_each_pair(rules_.density_radius, [&](const Match& pair) {
      join_.interrupts().spend(64);
      sums[pair.a].add(term_of(rules_.kernel, weight(pair.b), pair.distance));
      sums[pair.b].add(term_of(rules_.kernel, weight(pair.a), pair.distance));
    });
    join_.each(join_.size(), [&](uint32_t row) {
      sums[row].add(weight(row));
      results_[row] = {ClueResult::kNoCluster, 0, sums[row].value(), ClueResult::kNoParent};
      outranking_ += results_[row].density > 0 ? 1 : 0;
    });
  }

  void rank(const TieCoordinates& coordinates) {
    join_.begin_stage(0.6, 1);
    join_.each(join_.size(), [&](uint32_t row) { order_[row] = row; });
    std::sort(order_.begin(), order_.end(), [&](uint32_t a, uint32_t b) {
      join_.interrupts().spend(16);
      if (results_[a].density != results_[b].density) return results_[a].density > results_[b].density;
      const std::span<const double> p = coordinates.of(a);
      const std::span<const double> q = coordinates.of(b);
      const auto [in_p, in_q] = std::ranges::mismatch(p, q);
      join_.interrupts().spend(in_p - p.begin());
      if (in_p != p.end() && in_q != q.end()) return *in_p > *in_q;
      return p.size() != q.size() ? p.size() > q.size() : a > b;
    });
    join_.each(join_.size(), [&](uint32_t rank) { ranks_[order_[rank]] = rank; });
  }

  // A search from each row measures some pairs from their later row, which not every metric allows.
  void find_parents() {
    const double reach = std::max(rules_.seed_distance, rules_.outlier_distance);
    if (!join_.metric().may_swap_values()) {
      join_.for_each_pair(reach, [&](const Match& pair) {
        offer_parent({pair.a, ranks_[pair.b], pair.distance});
        offer_parent({pair.b, ranks_[pair.a], pair.distance});
      });
      return;
    }
    Buffer<uint32_t> excluded(join_.memory(), size_t{2} * join_.size());
    Buffer<double> reaches(join_.memory(), join_.size());
    join_.each(join_.size(), [&](uint32_t row) {
      excluded[size_t{2} * row] = ranks_above(row);
      excluded[size_t{2} * row + 1] = join_.size();
      reaches[row] = reach_of(row);
    });
    join_.for_each_match(
        *join_.open({join_.metric(), join_.values(), ranks_}),
        {.a = join_.values(), .max_distance = reach, .k = 1, .excluded = excluded, .own_limits = reaches},
        [&](const Match& match) { offer_parent(match); });
  }

  // In the order of rank, a parent comes before its children.
  void follow_parents() {
    int32_t seeds = 0;
    join_.each(join_.size(), [&](uint32_t row) {
      if (parent_ranks_[row] != kNoParent || !is_dense(row)) return;
      results_[row].cluster = seeds++;
      results_[row].is_seed = 1;
    });
    join_.each(join_.size(), [&](uint32_t rank) {
      const uint32_t row = order_[rank];
      if (parent_ranks_[row] != kNoParent)
        results_[row].cluster = results_[order_[parent_ranks_[row]]].cluster;
    });
  }

 private:
  [[nodiscard]] bool is_dense(uint32_t row) const { return results_[row].density >= rules_.min_density; }
  [[nodiscard]] double reach_of(uint32_t row) const {
    return is_dense(row) ? rules_.seed_distance : rules_.outlier_distance;
  }

  // The rows of the ranks below this number outrank the row.
  [[nodiscard]] uint32_t ranks_above(uint32_t row) const { return std::min(ranks_[row], outranking_); }

  // The match's `a` is a row, and its `b` is the rank of a possible parent.
  void offer_parent(const Match& match) {
    const uint32_t row = match.a;
    double& distance = results_[row].parent_distance;
    const Match limit{row, parent_ranks_[row], parent_ranks_[row] == kNoParent ? reach_of(row) : distance};
    if (match.b >= ranks_above(row) || !comes_before(match, limit)) return;
    parent_ranks_[row] = match.b;
    distance = match.distance;
  }

  SelfJoin& join_;
  const ClueRules& rules_;
  const std::span<ClueResult> results_;
  uint32_t outranking_ = 0;                               // the rows whose density is above 0
  Buffer<uint32_t> order_{join_.memory(), join_.size()};  // the rows, from the highest ranking
  Buffer<uint32_t> ranks_{join_.memory(), join_.size()};
  Buffer<uint32_t> parent_ranks_ = join_.per_row(kNoParent);
};

}  // namespace

void find_clue_clusters(SelfJoin& join, const ClueRules& rules, std::span<const double> weights,
                        const TieCoordinates& coordinates, std::span<ClueResult> results) {
  ClueByJoins clue(join, rules, results);
  clue.add_up_densities(weights);
  clue.rank(coordinates);
  clue.find_parents();
  clue.follow_parents();
}

}  // namespace vs
