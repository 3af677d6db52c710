// A probe visits nodes and curves in the order of their best cases, and measures each curve only as far as it
// could still be ranked. Every match that it keeps may tighten that limit.
#include "cpu/curve_search.h"

#include <algorithm>
#include <cmath>

#include "core/curve_tree.h"
#include "core/ranking.h"
#include "core/threshold.h"
#include "cpu/pair_measure.h"

namespace vs {
namespace {

template <int kAxes>
class CurveFinder final : public JoinSearch::Finder {
 public:
  CurveFinder(const CurveTreeView<kAxes>& tree, const CurveSide& b, const JoinRules& rules, Budget& memory)
      : tree_(tree),
        b_(b),
        rules_(rules),
        a_({}, memory),
        measure_(tree.options, memory),
        ranking_(memory),
        waiting_(memory) {}

  void find(const Probes& probes, Range range, Buffer<Match>& out, Pulse& pulse) override {
    for (auto index = static_cast<uint32_t>(range.begin); index < range.end; ++index) {
      Curves own = std::get<Curves>(probes.a);
      own.curve_starts = own.curve_starts.subspan(index, 2);
      a_.reset(own);
      ranking_.begin(rules_, probes, index);
      probe_ = {sketch_probe<kAxes>(own, 0, pulse), ranking_.filter(), index};
      search(probes.k < tree_.size, pulse);
      ranking_.finish(out, pulse);
    }
  }

 private:
  struct Visit {
    Match best_case;
    uint32_t index;
    bool is_curve;
  };

  struct IsLater {
    bool operator()(const Visit& a, const Visit& b) const { return comes_before(b.best_case, a.best_case); }
  };

  // Where nothing tightens the limit, order gains nothing, and the heap is a plain stack.
  void search(bool in_order, Pulse& pulse) {
    in_order_ = in_order;
    waiting_.clear();
    consider(tree_.nodes[1], 1, false);
    while (!waiting_.empty()) {
      if (in_order_) std::pop_heap(waiting_.begin(), waiting_.end(), IsLater{});
      const Visit visit = waiting_.back();
      waiting_.resize(waiting_.size() - 1);
      if (!is_wanted(visit.best_case)) return;
      pulse.spend(64);
      if (visit.is_curve) {
        measure(tree_.curves[visit.index], pulse);
      } else {
        open(visit.index);
      }
    }
  }

  void open(uint32_t node) {
    if (!tree_.is_leaf(node)) {
      for (const uint32_t child : {2 * node, 2 * node + 1}) consider(tree_.nodes[child], child, false);
      return;
    }
    const Range leaf = tree_.curves_of(node, tree_.depth);
    for (auto i = static_cast<uint32_t>(leaf.begin); i < leaf.end; ++i) consider(tree_.curves[i], i, true);
  }

  template <class Entry>
  void consider(const Entry& entry, uint32_t index, bool is_curve) {
    const Match best_case = tree_.best_case(probe_, entry, ranking_.reach());
    if (!is_wanted(best_case)) return;
    waiting_.push_back({best_case, index, is_curve});
    if (in_order_) std::push_heap(waiting_.begin(), waiting_.end(), IsLater{});
  }

  [[nodiscard]] bool is_wanted(const Match& best_case) const {
    return comes_before(best_case, {probe_.index, ranking_.last_place(), ranking_.reach()});
  }

  void measure(const TreeCurve<kAxes>& curve, Pulse& pulse) {
    if (reach_ != ranking_.reach()) {
      reach_ = ranking_.reach();
      limit_ = squared_limit(reach_);
    }
    a_.prepare(tree_.options, SideName::kA, pulse);
    const double squared = measure_.squared_distance({a_, 0}, {b_, curve.row}, pulse, limit_);
    if (squared <= limit_) ranking_.offer(std::sqrt(squared), curve.place);
  }

  const CurveTreeView<kAxes> tree_;
  const CurveSide& b_;
  const JoinRules rules_;
  CurveSide a_;  // the probe alone
  PairMeasure measure_;
  Ranking ranking_;
  Buffer<Visit> waiting_;
  CurveProbe<kAxes> probe_{};
  bool in_order_ = false;
  double reach_ = kInfinity<double>;
  double limit_ = kInfinity<double>;  // the square of reach_
};

template <int kAxes>
class CurveSearch final : public JoinSearch {
 public:
  CurveSearch(const Curves& b, const JoinJob& job, const Call& call)
      : tree_(job, call), b_(b, call.memory), rules_(job.rules), memory_(call.memory) {
    b_.prepare(tree_.view().options, SideName::kB, call);
  }

  [[nodiscard]] std::unique_ptr<Finder> make_finder() const override {
    return std::make_unique<CurveFinder<kAxes>>(tree_.view(), b_, rules_, memory_);
  }

 private:
  CurveTree<kAxes> tree_;
  CurveSide b_;
  JoinRules rules_;
  Budget& memory_;
};

}  // namespace

std::unique_ptr<JoinSearch> make_search(const Curves& b, const JoinJob& job, const Call& call) {
  return std::make_unique<CurveSearch<2>>(b, job, call);
}

}  // namespace vs
