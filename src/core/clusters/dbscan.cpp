// Where the pairs within eps are few, one join lists them all. Elsewhere the core rows are found first, and
// then connected by searches for a few nearest rows, so that dense data is never taken pair by pair.
#include "core/clusters/dbscan.h"

#include <algorithm>
#include <random>

#include "core/clusters/chosen_rows.h"
#include "core/clusters/dbscan_grid.h"

namespace vs {
namespace {

class Dbscan {
 public:
  Dbscan(SelfJoin& join, double eps, uint32_t min_points)
      : join_(join), eps_(eps), min_others_(std::max(min_points, 1U) - 1) {}

  void link_rows(UseGrid use_grid) {
    constexpr uint32_t kFewPoints = 64;
    if (min_others_ >= join_.size()) return;
    if (use_grid == UseGrid::kWhereItPays && link_on_grid(join_, eps_, min_others_ + 1, forest_)) return;
    if ((!join_.has_points() || join_.size() <= kFewPoints) && link_by_listed_pairs()) return;
    if (join_.metric().may_swap_values()) return link_by_searches();
    double share = kShareOfListing;
    link_by_pairs([&](auto take) {
      const double from = std::exchange(share, share + (1 - kShareOfListing) / 2);
      join_.begin_stage(from, share);
      join_.for_each_pair(eps_, take);
    });
  }

  void number_clusters(std::span<int32_t> clusters) {
    int32_t count = 0;
    join_.each(join_.size(),
               [&](uint32_t row) { clusters[row] = forest_.links[row] == row ? count++ : kNoise; });
    join_.each(join_.size(), [&](uint32_t row) {
      if (forest_.links[row] != kNoRow) clusters[row] = clusters[forest_.root_of(row)];
    });
  }

 private:
  struct Subsample {
    Buffer<uint32_t> rows;
    Buffer<double> radii;      // for each member, how far the rows lie that it is nearest to
    Buffer<uint32_t> nearest;  // for each row, its member, if one is within eps
  };

  // A round of Borůvka's algorithm: an index of some core rows, in which a row finds only those of other
  // components than its own, as they were when the round began.
  class BoruvkaRound {
   public:
    BoruvkaRound(Dbscan& owner, std::span<const uint32_t> cores)
        : owner_(owner), cores_(cores), values_(owner.chosen(cores)), groups_(join_.memory(), cores.size()) {
      // A group is a number below that of the join's rows.
      Buffer<uint32_t> by_root(join_.memory(), join_.size());
      join_.each(cores.size(),
                 [&](uint32_t i) { by_root[groups_[i] = owner.forest_.root_of(cores[i])] = i; });
      join_.each(cores.size(), [&](uint32_t i) { by_row_[cores[i]] = groups_[i] = by_root[groups_[i]]; });
      run_ = join_.open({join_.metric(), values_.values(), {}, Grouping::kAcross, groups_});
    }

    // Calls `take` with the two rows of each match.
    template <class Take>
    void search(std::span<const uint32_t> rows, Search search, Take take) {
      if (rows.empty()) return;
      const ChosenRows probes = owner_.chosen(rows);
      Buffer<uint32_t> groups(join_.memory(), rows.size());
      join_.each(rows.size(), [&](uint32_t i) { groups[i] = by_row_[rows[i]]; });
      search.a = probes.values();
      search.groups = groups;
      join_.for_each_match(*run_, search, [&](const Match& match) { take(rows[match.a], cores_[match.b]); });
    }

   private:
    Dbscan& owner_;
    SelfJoin& join_ = owner_.join_;
    const std::span<const uint32_t> cores_;
    const ChosenRows values_;
    Buffer<uint32_t> groups_;
    Buffer<uint32_t> by_row_ = join_.per_row(kForeignGroup);
    std::unique_ptr<JoinRun> run_;
  };

  static constexpr double kShareOfListing = 0.3;

  [[nodiscard]] bool is_core(uint32_t row) const { return others_[row] >= min_others_; }

  void make_roots_of_cores() {
    join_.each(join_.size(), [&](uint32_t row) { forest_.links[row] = is_core(row) ? row : kNoRow; });
  }

  // False, with nothing done, if the pairs are too many to keep.
  bool link_by_listed_pairs() {
    constexpr size_t kMostForEachRow = 32;
    const size_t most = std::min({kMostForEachRow * join_.size(),
                                  join_.memory().available() / 8 / sizeof(Match), size_t{kMaxJoinRows}});
    Buffer<Match> pairs(join_.memory());
    const auto is_full = [&] { return pairs.size() > most; };
    const auto keep = [&](const Match& pair) {
      if (!is_full()) pairs.push_back(pair);
    };
    join_.begin_stage(0, kShareOfListing);
    if (!join_.for_each_pair(eps_, keep, is_full)) return false;
    link_by_pairs([&](auto take) { join_.each(pairs.size(), [&](uint32_t i) { take(pairs[i]); }); });
    return true;
  }

  // The two passes of Prokopenko et al., "Fast tree-based algorithms for DBSCAN for low-dimensional data on
  // GPUs" (2023).
  template <class ForEachPair>
  void link_by_pairs(ForEachPair for_each_pair) {
    for_each_pair([&](const Match& pair) {
      ++others_[pair.a];
      ++others_[pair.b];
    });
    make_roots_of_cores();
    Buffer<double> to_core = join_.per_row(kInfinity<double>);
    for_each_pair([&](const Match& pair) {
      if (is_core(pair.a) && is_core(pair.b)) return forest_.unite(pair.a, pair.b);
      const auto [core, border] = is_core(pair.a) ? std::pair(pair.a, pair.b) : std::pair(pair.b, pair.a);
      if (!is_core(core) ||
          !comes_before({0, core, pair.distance}, {0, forest_.links[border], to_core[border]}))
        return;
      forest_.links[border] = core;
      to_core[border] = pair.distance;
    });
  }

  void link_by_searches() {
    join_.begin_stage(join_.has_points() ? 0 : kShareOfListing, 0.5);
    count_others();
    make_roots_of_cores();
    Buffer<uint32_t> cores = rows_where([&](uint32_t row) { return is_core(row); });
    if (cores.empty()) return;
    join_.begin_stage(0.5, 0.7);
    const Subsample subsample = unite_through_subsample(cores);
    join_.begin_stage(0.7, 0.7);
    {
      BoruvkaRound first(*this, cores);
      const Buffer<uint32_t> borders =
          rows_where([&](uint32_t row) { return !is_core(row) && others_[row] > 0; });
      first.search(borders, {.a = {}, .max_distance = eps_, .k = 1},
                   [&](uint32_t border, uint32_t core) { forest_.links[border] = core; });
      join_.begin_stage(0.7, 0.9);
      // Rounding keeps the triangle inequality nearly true, except across very many periods.
      const bool has_triangles = join_.has_points() && join_.metric().space.period == Space{}.period;
      cores =
          has_triangles ? unite_across(first, exposed_cores(first, subsample)) : unite_across(first, cores);
    }
    join_.begin_stage(0.9, 0.9);
    while (!cores.empty()) {
      BoruvkaRound next(*this, cores);
      cores = unite_across(next, cores);
    }
  }

  // Points are counted by whole nodes. Other values are measured one by one, so their search stops at enough.
  void count_others() {
    if (min_others_ == 0) return;
    Search search{.a = join_.values(), .max_distance = eps_, .is_self = true};
    if (join_.has_points()) {
      search.reduction = SearchReduction::kTotal;
    } else {
      search.k = min_others_;
      search.any_will_do = true;
    }
    join_.for_each_match(*join_.open({join_.metric(), join_.values()}), search, [&](const Match& match) {
      others_[match.a] += search.wants_totals() ? match.total() : 1;
    });
  }

  // A cheap start that leaves few components, as in Sutton et al., "Optimizing parallel graph connectivity
  // computation via subgraph sampling" (2018).
  Subsample unite_through_subsample(std::span<const uint32_t> cores) {
    constexpr uint64_t kOneIn = 8;
    constexpr uint64_t kLinks = 2;
    Subsample subsample{Buffer<uint32_t>(join_.memory()), Buffer<double>(join_.memory()),
                        join_.per_row(kNoRow)};
    // Not at even steps, which could keep in time with a pattern in the rows.
    std::minstd_rand random;
    join_.each((cores.size() + kOneIn - 1) / kOneIn, [&](uint32_t i) {
      subsample.rows.push_back(cores[std::min(i * kOneIn + random() % kOneIn, cores.size() - 1)]);
      subsample.radii.push_back(0);
    });
    const ChosenRows a = chosen(cores);
    const ChosenRows b = chosen(subsample.rows);
    const Search search{.a = a.values(), .max_distance = eps_, .k = kLinks, .any_will_do = true};
    join_.for_each_match(*join_.open({join_.metric(), b.values()}), search, [&](const Match& match) {
      const uint32_t core = cores[match.a];
      forest_.unite(core, subsample.rows[match.b]);
      if (subsample.nearest[core] != kNoRow) return;
      subsample.nearest[core] = match.b;
      subsample.radii[match.b] = greater(match.distance, subsample.radii[match.b]);
    });
    return subsample;
  }

  // The core rows that may have a neighbour in another component. By the triangle inequality, a member of the
  // subsample that has none within eps plus its radius rules out all rows that it is nearest to.
  Buffer<uint32_t> exposed_cores(BoruvkaRound& round, const Subsample& subsample) {
    constexpr double kRounding = 1 + 0x1p-30;
    Buffer<double> reaches(join_.memory(), subsample.rows.size());
    join_.each(reaches.size(), [&](uint32_t i) {
      reaches[i] = (eps_ + subsample.radii[i]) * kRounding + 3 * join_.point_tolerance();
    });
    Buffer<bool> is_exposed = join_.per_row(false);
    round.search(subsample.rows,
                 {.a = {}, .max_distance = std::ranges::max(reaches), .k = 1, .own_limits = reaches},
                 [&](uint32_t member, uint32_t /*other*/) { is_exposed[member] = true; });
    return rows_where([&](uint32_t row) {
      return is_core(row) &&
             (subsample.nearest[row] == kNoRow || is_exposed[subsample.rows[subsample.nearest[row]]]);
    });
  }

  // Unites each of the core rows with a few in other components, which at least halves those that
  // can still grow. A row that finds fewer has no neighbour left, so only the others are returned.
  Buffer<uint32_t> unite_across(BoruvkaRound& round, std::span<const uint32_t> cores) {
    constexpr uint64_t kLinks = 4;
    Buffer<uint32_t> unfinished(join_.memory());
    uint32_t last = kNoRow;
    uint64_t found = 0;
    const Search search{.a = {}, .max_distance = eps_, .k = kLinks, .any_will_do = true};
    round.search(cores, search, [&](uint32_t core, uint32_t other) {
      forest_.unite(core, other);
      found = std::exchange(last, core) == core ? found + 1 : 1;
      if (found == kLinks) unfinished.push_back(core);
    });
    return unfinished;
  }

  template <class Condition>
  Buffer<uint32_t> rows_where(Condition condition) {
    Buffer<uint32_t> rows(join_.memory());
    join_.each(join_.size(), [&](uint32_t row) {
      if (condition(row)) rows.push_back(row);
    });
    return rows;
  }

  ChosenRows chosen(std::span<const uint32_t> rows) {
    return {join_.values(), rows, join_.memory(), join_.interrupts()};
  }

  SelfJoin& join_;
  const double eps_;
  const uint32_t min_others_;
  Buffer<uint32_t> others_ = join_.per_row(0U);  // within eps; the count may stop at min_others_
  // Only core rows are united. A border row just links to its core row.
  RowForest forest_{join_.per_row(kNoRow)};
};

}  // namespace

void find_dbscan_clusters(SelfJoin& join, double eps, uint32_t min_points, UseGrid use_grid,
                          std::span<int32_t> clusters) {
  Dbscan dbscan(join, eps, min_points);
  dbscan.link_rows(use_grid);
  dbscan.number_clusters(clusters);
}

}  // namespace vs
