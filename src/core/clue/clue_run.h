// The stages of CLUE, written once for every engine. An engine brings an executor, which is made from its own
// arguments, the job and a call, and which has:
//   Array<T>, owner(): its memory, and what an Array is made from beside a size
//   call(), tree(): the job's index, with rows as tie ranks
//   fetch(span), copy(to, from, bytes): the way of arrays from the host, and back
//   each(count, step): calls step(i) for each i, in any order
//   search(task): calls search_from() of core/clue/clue_search-inl.h for each position
//   set_nodes(tree), sort(keys, values), exclusive_sum(values); the sort is stable
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "core/clue/clue_density.h"
#include "core/clue/clue_forest.h"
#include "core/engine.h"

namespace vs::clue {

// Maps the progress of consecutive stages, each from 0 to 1, to that of the call. The share never falls.
class Stages : public ProgressMonitor {
 public:
  explicit Stages(const Call& whole)
      : call{whole.memory, *this, whole.report, whole.threads}, whole_(whole.monitor) {}
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;

  template <class Work>
  void run_until(double end, Work work) {
    to_ = end;
    work();
    from_ = end;
  }

  void poll(double share_done) override {
    done_ = std::max(done_, from_ + (to_ - from_) * share_done);
    whole_.poll(done_);
  }
  [[nodiscard]] uint64_t work_per_poll() const override { return whole_.work_per_poll(); }

  const Call call;

 private:
  ProgressMonitor& whole_;
  double from_ = 0;
  double to_ = 0;
  double done_ = 0;
};

// An executor whose searches say up to which share they take the work.
template <class BaseExecutor>
class Staged : private Stages, public BaseExecutor {
 public:
  template <class... Arguments>
  Staged(const ClueJob& job, const Call& whole, const Arguments&... arguments)
      : Stages(whole), BaseExecutor(arguments..., job, Stages::call) {}

  using BaseExecutor::call;
  using Stages::run_until;

  template <class Task>
  void search(const Task& task, double end) {
    run_until(end, [&] { BaseExecutor::search(task); });
  }
};

// Every result depends on all points, so the first piece that is asked for brings all.
template <class BaseExecutor>
class Clustering final : public ClueRun {
 public:
  template <class... Arguments>
  Clustering(const ClueJob& job, const Call& call, const Arguments&... arguments)
      : job_(job), executor_(job, call, arguments...), size_(executor_.tree().size) {}

  void measure(uint64_t first, std::span<ClueResult> results) override {
    if (!results_) cluster();
    executor_.copy(results.data(), results_->data() + first, results.size_bytes());
  }

 private:
  template <class T>
  using Array = typename BaseExecutor::template Array<T>;

  template <class T>
  Array<T> per_point() {
    return Array<T>(executor_.owner(), size_);
  }

  void cluster() {
    auto densities = per_point<double>();
    DensityStage(executor_, job_, densities.data()).run(0.6);

    auto order = per_point<uint32_t>();
    sort_by_rank(densities.data(), order);
    const PointTree& tree = executor_.tree();
    auto rows = per_point<uint32_t>();
    executor_.each(size_, SetTieRanks{tree, densities.data(), order.data(), rows.data()});
    executor_.set_nodes(tree);

    const ClueRules& rules = job_.rules;
    auto links = per_point<uint32_t>();
    auto distances = per_point<double>();
    executor_.search(FindParents{tree, rules, reach_of(rules.seed_distance, rules, tree.space),
                                 reach_of(rules.outlier_distance, rules, tree.space), densities.data(),
                                 order.data(), links.data(), distances.data()},
                     0.95);

    const uint32_t* const roots = find_roots(links.data(), order.data());
    number_clusters({rows.data(), roots, densities.data(), distances.data(), rules.min_density});
  }

  void sort_by_rank(const double* densities, Array<uint32_t>& order) {
    const Points& points = job_.ranked_by.coordinates.empty() ? job_.points : job_.ranked_by;
    const auto coordinates = executor_.fetch(points.coordinates);
    const uint32_t* const rows = executor_.tree().tie_ranks;
    auto keys = per_point<uint64_t>();
    const auto sort_by = [&](const SetKeys& step) {
      executor_.each(size_, step);
      executor_.sort(keys, order);
    };
    executor_.each(size_, OrderByRow{rows, order.data()});
    executor_.run_until(0.7, [&] {
      for (uint32_t axis = points.dimensions; axis-- > 0;) {
        sort_by({order.data(), rows, coordinates.data() + axis, points.dimensions, keys.data()});
      }
    });
    executor_.run_until(0.75, [&] { sort_by({order.data(), nullptr, densities, 1, keys.data()}); });
  }

  // Returns whichever of the two arrays holds the roots in the end.
  uint32_t* find_roots(uint32_t* links, uint32_t* spare) {
    for (uint64_t span = 1; span < size_; span *= JumpPointers::kJump) {
      executor_.each(size_, JumpPointers{links, spare});
      std::swap(links, spare);
    }
    return links;
  }

  void number_clusters(const Forest& forest) {
    auto seeds = per_point<uint64_t>();
    executor_.each(size_, MarkSeeds{forest, seeds.data()});
    executor_.exclusive_sum(seeds);
    results_.emplace(executor_.owner(), size_);
    executor_.each(size_, WriteResults{forest, seeds.data(), results_->data()});
  }

  const ClueJob job_;
  Staged<BaseExecutor> executor_;
  const uint32_t size_;
  std::optional<Array<ClueResult>> results_;
};

inline PointRows rows_of(const ClueJob& job) {
  return {job.points.coordinates.data(), static_cast<uint32_t>(job.points.size())};
}

}  // namespace vs::clue
