// A probe visits nodes and curves in the order of their best cases, and measures each curve only as far as it
// could still be ranked. Every match that it keeps may tighten that limit. This is the best-first
// search of Hjaltason and Samet, "Distance browsing in spatial databases" (1999).
#include "cpu/curves/curve_search.h"

#include <algorithm>
#include <optional>

#include "core/curves/curve_tree.h"
#include "core/result_set.h"
#include "cpu/curves/long_targets.h"
#include "cpu/curves/mirrored_pairs.h"
#include "cpu/curves/pair_measure.h"

namespace vs {
namespace {

// What the threads share: views of the index, and caches.
template <SpaceKind kSpace>
struct SharedState {
  SharedState(const Geometries& curves, const JoinJob& join, Index::Reader index, Budget& memory)
      : job(join),
        rows(CurveTree<kSpace>::read(index, join)),
        long_targets(index, curves, rows.metric),
        b(curves, memory) {
    b.read_trees<kSpace>(index, rows.metric);
  }

  const JoinJob job;
  const CurveTree<kSpace> rows;
  const LongTargets<kSpace> long_targets;
  CurveSide b;
  Index index_of_pieces;
  std::optional<CurveTree<kSpace>> pieces;  // for probes that are points
  std::optional<MirroredPairs> mirrored;
};

template <SpaceKind kSpace>
class CurveFinder final : public Searcher::Finder {
 public:
  CurveFinder(SharedState<kSpace>& shared, Budget& memory)
      : shared_(shared),
        a_({}, memory),
        measure_(shared.rows.metric, memory),
        scratch_(memory),
        results_(memory),
        waiting_(memory),
        last_probes_(memory, shared.pieces ? shared.job.size() : 0) {
    std::fill(last_probes_.begin(), last_probes_.end(), kNoProbe);
  }

  void find(const Search& search, Range range, Buffer<Match>& out, InterruptCheck& interrupts) override {
    for (auto index = static_cast<uint32_t>(range.begin); index < range.end; ++index) {
      Geometries own = std::get<Geometries>(search.a);
      own.geometry_starts = own.geometry_starts.subspan(index, 2);
      a_.reset(own);
      results_.begin(shared_.job, search, index);
      probe_ = {probe_bounds<kSpace>(own, 0, shared_.rows.metric, interrupts), results_.filter(), index};
      by_pieces_ = shared_.pieces && own.sample_count(0) == 1;
      tree_ = by_pieces_ ? *shared_.pieces : shared_.rows;
      twin_ = shared_.mirrored ? shared_.mirrored->twin_of(own, interrupts) : std::nullopt;
      traverse(search.k < shared_.job.size(), interrupts);
      results_.finish(out, interrupts);
    }
  }

 private:
  static constexpr uint32_t kNoProbe = std::numeric_limits<uint32_t>::max();

  struct Visit {
    Match best_case;
    uint32_t index;
    bool is_curve;
  };

  struct IsLater {
    bool operator()(const Visit& a, const Visit& b) const { return comes_before(b.best_case, a.best_case); }
  };

  // Where nothing tightens the limit, order gains nothing, and the heap is a plain stack.
  void traverse(bool in_order, InterruptCheck& interrupts) {
    in_order_ = in_order;
    waiting_.clear();
    consider(tree_.nodes[1], 1, false);
    while (!waiting_.empty()) {
      if (in_order_) std::pop_heap(waiting_.begin(), waiting_.end(), IsLater{});
      const Visit visit = waiting_.back();
      waiting_.resize(waiting_.size() - 1);
      if (!is_wanted(visit.best_case)) return;
      interrupts.spend(64);
      if (visit.is_curve) {
        measure(tree_.curves[visit.index], interrupts);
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
    const Match best_case = tree_.best_case(probe_, entry, results_.reach());
    if (!is_wanted(best_case)) return;
    if (is_curve && twin_) shared_.mirrored->prefetch(*twin_, tree_.curves[index].row);
    waiting_.push_back({best_case, index, is_curve});
    if (in_order_) std::push_heap(waiting_.begin(), waiting_.end(), IsLater{});
  }

  [[nodiscard]] bool is_wanted(const Match& best_case) const {
    return comes_before(best_case, {probe_.index, results_.last_tie_rank(), results_.reach()});
  }

  void measure(const TreeCurve<kSpace>& curve, InterruptCheck& interrupts) {
    if (by_pieces_ && std::exchange(last_probes_[curve.row], probe_.index) == probe_.index) return;
    if (reach_ != results_.reach()) {
      reach_ = results_.reach();
      limit_ = tree_.metric.score_limit(reach_);
    }
    const double score = score_of(curve.row, interrupts);
    if (score <= limit_) results_.offer(tree_.metric.distance(score), curve.tie_rank);
  }

  double score_of(uint32_t row, InterruptCheck& interrupts) {
    if (shared_.long_targets.holds(row)) {
      return shared_.long_targets.squared_distance(samples_of<kSpace>(a_.curves(), 0), row, limit_, scratch_,
                                                   interrupts);
    }
    const bool has_mirror = twin_ && *twin_ != row;
    if (const auto known = has_mirror ? shared_.mirrored->take(*twin_, row, limit_) : std::nullopt)
      return *known;
    a_.prepare(tree_.metric, SideName::kA, interrupts);
    const double score = measure_.score({a_, 0}, {shared_.b, row}, interrupts, limit_);
    if (has_mirror) shared_.mirrored->leave(*twin_, row, score, limit_);
    return score;
  }

  SharedState<kSpace>& shared_;
  CurveSide a_;  // the probe alone
  PairMeasure measure_;
  Buffer<double> scratch_;  // for long targets
  ResultSet results_;
  Buffer<Visit> waiting_;
  Buffer<uint32_t> last_probes_;  // for each row, the latest that met one of its pieces
  CurveProbe<kSpace> probe_{};
  CurveTree<kSpace> tree_{};
  std::optional<uint32_t> twin_;
  bool by_pieces_ = false;
  bool in_order_ = false;
  double reach_ = kInfinity<double>;
  double limit_ = kInfinity<double>;  // reach_ as a score
};

template <SpaceKind kSpace>
class CurveSearcher final : public Searcher {
 public:
  CurveSearcher(const Geometries& b, const JoinJob& job, Index::Reader index, const Call& call)
      : call_(call), shared_(std::make_unique<SharedState<kSpace>>(b, job, index, call.memory)) {}

  // Pieces and mirrored pairs only save time, so each waits until it pays and there is room to spare.
  void begin_batch(const Search& search) override {
    const auto& a = std::get<Geometries>(search.a);
    const Geometries& b = shared_->b.curves();
    const Metric& metric = shared_->rows.metric;
    probes_seen_ += a.size();
    if (!metric.is_coupling() && metric.directed) {
      if (!shared_->pieces && a.total_samples() == a.size() && are_pieces_worthwhile(b)) {
        shared_->index_of_pieces =
            CurveTree<kSpace>::build(tree_pieces<kSpace>(shared_->job, call_), shared_->job, call_);
        Index::Reader reader(shared_->index_of_pieces);
        shared_->pieces = CurveTree<kSpace>::read(reader, shared_->job);
      }
    } else if (metric.may_swap_values() && !shared_->mirrored && probes_seen_ >= b.size() / 64 &&
               MirroredPairs::bytes_for(b) <= call_.memory.available() / 8) {
      shared_->mirrored.emplace(b, call_);
    }
  }

  [[nodiscard]] std::unique_ptr<Finder> make_finder() const override {
    return std::make_unique<CurveFinder<kSpace>>(*shared_, call_.memory);
  }

 private:
  [[nodiscard]] bool are_pieces_worthwhile(const Geometries& b) const {
    constexpr uint64_t kPiecesWorthAProbe = 8;
    const uint64_t pieces = most_pieces(b);
    const size_t bytes = pieces * (sizeof(TreeCurve<kSpace>) + sizeof(TreeNode<kSpace>));
    return pieces >= 2 * b.size() && pieces <= std::min(kPiecesWorthAProbe * probes_seen_, kMaxJoinRows) &&
           bytes <= call_.memory.available() / 4;
  }

  const Call call_;
  const std::unique_ptr<SharedState<kSpace>> shared_;
  uint64_t probes_seen_ = 0;
};

}  // namespace

Index build_curve_index(const JoinJob& job, const Call& call) {
  const auto& b = std::get<Geometries>(job.b);
  const auto& metric = std::get<Metric>(job.measure);
  return with_space(metric.space.kind(), [&](auto space) {
    Index index = CurveTree<space>::build(tree_rows<space>(job, call), job, call);
    LongTargets<space>::build(index, b, metric, call);
    CurveSide& side = index.keep(CurveSide(b, call.memory));
    side.prepare(metric, SideName::kB, call);
    side.trees<space>().add_to(index);
    return index;
  });
}

std::unique_ptr<Searcher> make_curve_searcher(const JoinJob& job, Index::Reader index, const Call& call) {
  return with_space(std::get<Metric>(job.measure).space.kind(), [&](auto space) -> std::unique_ptr<Searcher> {
    return std::make_unique<CurveSearcher<space>>(std::get<Geometries>(job.b), job, index, call);
  });
}

}  // namespace vs
