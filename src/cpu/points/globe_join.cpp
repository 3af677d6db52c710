// The engine searches by chords, and the host finishes with geodesics.
//
// For pairs the engine gives a few more candidates than k, which the host measures and ranks. For totals it
// adds up within a chord that is certainly inside the distance, and within one that is certainly outside. A
// probe that this leaves undecided is searched in a GlobeTree. So is a whole batch for which chords prune
// badly.
#include "cpu/points/globe_join.h"

#include <algorithm>
#include <optional>

#include "core/parallel.h"
#include "core/result_set.h"
#include "core/scatter.h"
#include "cpu/points/globe_tree.h"
#include "cpu/searcher.h"

namespace vs {
namespace {

// The distance of a candidate that has been ruled out. It sorts last.
constexpr double kDropped = kInfinity<double>;

class GlobeJoinRun final : public JoinRun {
 public:
  GlobeJoinRun(Engine& engine, const Globe& globe, const JoinJob& job, const Call& call)
      : globe_(globe),
        job_(job),
        call_(call),
        b_(globe, std::get<Points>(job.b), no_progress_.call, job.shared),
        rows_by_tie_rank_(scatter_buffer<uint32_t>(call, job.tie_ranks.size())) {
    parallel_each(no_progress_.call, rows_by_tie_rank_.size(), 4,
                  [&](uint32_t row) { rows_by_tie_rank_[job.tie_ranks[row]] = row; });
    job_.b = b_.positions();
    chords_ = engine.open(job_, engine_part_.call);
  }

  void search(const Search& search) override {
    search_ = search;
    a_ = search.is_self ? &b_ : &other_a_.emplace(globe_, std::get<Points>(search.a), no_progress_.call);
    search_.a = a_->positions();
    unread_ = {};
    is_drained_ = false;
    candidates_.clear();
    complete_ = 0;
    on_host_.reset();
    if (are_most_probes_opposite() || are_most_candidates_in_doubt()) {
      build_tree();
      on_host_ = open_join_run(std::make_unique<HostSearcher>(*this), {}, call_);
      on_host_->search(search_);
    } else if (!search.wants_totals()) {
      candidates_asked_ = search.k >= b_.size() ? kAllMatches : search.k + kSpareCandidates + search.k / 32;
      search_chords(globe_.outer_chord(search.max_distance), candidates_asked_);
    }
  }

  std::span<const Match> next() override {
    if (on_host_) return on_host_->next();
    if (search_.wants_totals())
      return std::exchange(is_drained_, true) ? std::span<const Match>() : find_totals();
    while (gather_lists()) {
      drop_hopeless();
      measure();
      settle_lists(no_progress_.call);
      Match* const end =
          std::remove_if(candidates_.begin(), candidates_.begin() + complete_, [&](const Match& match) {
            interrupts_.spend(2);
            return match.distance == kDropped;
          });
      if (end != candidates_.begin()) return {candidates_.begin(), end};
    }
    return {};
  }

 private:
  static constexpr uint64_t kSpareCandidates = 3;
  static constexpr uint64_t kFewMatches = 16;

  // All candidates of one probe, at first in the order of their chords, or its total.
  struct List {
    std::span<Match> matches;
    bool is_proven;
  };

  struct HostFinder final : Searcher::Finder {
    explicit HostFinder(const GlobeJoinRun& owner) : run(owner), results(owner.call_.memory) {}

    void find(const Search& search, Range range, Buffer<Match>& out, InterruptCheck& interrupts) override {
      // Few nodes are known not to hold the probe's own row, so a total counts it and then takes it off.
      const bool counts_itself = search.is_self && search.wants_totals();
      Search unfiltered = search;
      unfiltered.is_self = false;
      const auto probe = static_cast<uint32_t>(range.begin);
      results.begin(run.job_, counts_itself ? unfiltered : search, probe);
      run.tree_->find((*run.a_)[probe], results, interrupts);
      if (counts_itself && !search.exclude_coincident && run.job_.grouping != Grouping::kAcross)
        results.add_weight(run.job_.weights.empty() ? -1 : -run.job_.weights[probe]);
      results.finish(out, interrupts);
    }

    const GlobeJoinRun& run;
    ResultSet results;
  };

  struct HostSearcher final : Searcher {
    explicit HostSearcher(const GlobeJoinRun& owner) : run(owner) {}
    [[nodiscard]] std::unique_ptr<Finder> make_finder() const override {
      return std::make_unique<HostFinder>(run);
    }

    const GlobeJoinRun& run;
  };

  void search_chords(double chord, uint64_t k, SearchReduction reduction = SearchReduction::kPairs) {
    Search by_chords = search_;
    by_chords.max_distance = chord;
    by_chords.k = k;
    by_chords.reduction = reduction;
    by_chords.sure_distance = -1;  // a chord within it says nothing of the geodesic
    own_chords_.resize(by_chords.wants_totals() ? 0 : search_.own_limits.size());
    for (uint32_t i = 0; i < own_chords_.size(); ++i) {
      interrupts_.spend(16);
      own_chords_[i] = std::min(globe_.outer_chord(search_.limit(i)), chord);
    }
    by_chords.own_limits = own_chords_;
    chords_->search(by_chords);
  }

  // The engine's progress counts from the share `from` to the share `to`.
  template <class Take>
  void each_total(double chord, double from, double to, Take take) {
    engine_part_.set_part(from, to);
    search_chords(chord, kAllMatches, SearchReduction::kTotal);
    for (auto piece = chords_->next(); !piece.empty(); piece = chords_->next()) {
      for (const Match& match : piece) {
        interrupts_.spend(4);
        take(match);
      }
    }
    engine_part_.set_part(0, 1);
  }

  std::span<const Match> find_totals() {
    const double inner = globe_.inner_chord(search_.max_distance);
    const double outer = globe_.outer_chord(search_.max_distance);
    candidates_.resize(a_->size());
    each_total(inner, 0, 0.25, [&](const Match& match) { candidates_[match.a] = match; });
    if (inner == outer) return candidates_;

    lists_.clear();
    each_total(outer, 0.25, 0.5, [&](const Match& match) {
      if (match.total() != candidates_[match.a].total())
        lists_.push_back({{&candidates_[match.a], 1}, false});
    });
    if (!lists_.empty()) build_tree();
    settle_lists(SubMonitor(call_, 0.5, 1).call);
    return candidates_;
  }

  // Each candidate between the inner and the outer chord costs a geodesic, and may give no match.
  bool are_most_candidates_in_doubt() {
    if (search_.k <= kFewMatches || !globe_.has_thick_shell(search_.max_distance)) return false;
    if (search_.wants_totals()) return true;
    int64_t surplus = -static_cast<int64_t>(a_->size());
    each_total(globe_.outer_chord(search_.max_distance), 0, 0,
               [&](const Match& match) { surplus += match.total(); });
    each_total(globe_.inner_chord(search_.max_distance), 0, 0,
               [&](const Match& match) { surplus -= 2 * match.total(); });
    return surplus > 0;
  }

  bool are_most_probes_opposite() {
    uint64_t opposite = 0;
    for (uint64_t i = 0; i < a_->size(); ++i) {
      interrupts_.spend(8);
      opposite += globe_.is_opposite((*a_)[i].position, box_of_b_) ? 1 : 0;
    }
    return 2 * opposite > a_->size();
  }

  void build_tree() {
    if (!tree_) tree_.emplace(globe_, b_, rows_by_tie_rank_, job_, no_progress_.call);
  }

  // Takes candidates from the engine until those of at least one probe are complete. False at the batch's
  // end.
  bool gather_lists() {
    std::copy(candidates_.begin() + complete_, candidates_.end(), candidates_.begin());
    candidates_.resize(candidates_.size() - complete_);
    const size_t slice = std::clamp<size_t>(call_.memory.available() / 16 / sizeof(Match), 256, 1 << 18);
    for (complete_ = 0; complete_ == 0;) {
      if (unread_.empty() && !is_drained_) unread_ = chords_->next();
      is_drained_ = unread_.empty();
      if (is_drained_) {
        complete_ = candidates_.size();
        return complete_ > 0;
      }
      const size_t count = std::min(slice, unread_.size());
      candidates_.resize(candidates_.size() + count);
      std::copy_n(unread_.begin(), count, candidates_.end() - count);
      unread_ = unread_.subspan(count);
      interrupts_.spend(4 * count);
      complete_ = std::partition_point(candidates_.begin(), candidates_.end(),
                                       [&](const Match& match) { return match.a < candidates_.back().a; }) -
                  candidates_.begin();
    }
    return true;
  }

  void drop_hopeless() {
    lists_.clear();
    Match* const last = candidates_.begin() + complete_;
    for (Match *begin = candidates_.begin(), *end = begin; begin != last; begin = end) {
      end = std::find_if(begin, last, [&](const Match& match) {
        interrupts_.spend(2);
        return match.a != begin->a;
      });
      List list{{begin, end}, true};
      if (list.matches.size() > search_.k) {
        const double last_chord = list.matches[search_.k - 1].distance;
        const double rival = globe_.rival_chord(last_chord);
        list.is_proven = list.matches.size() < candidates_asked_ || list.matches.back().distance > rival ||
                         rival == last_chord;
        for (Match& match : list.matches) {
          interrupts_.spend(2);
          if (!list.is_proven || match.distance > rival) match.distance = kDropped;
        }
      }
      if (!list.is_proven) build_tree();
      lists_.push_back(list);
    }
  }

  void measure() {
    constexpr uint64_t kGrain = 128;
    parallel_for(
        no_progress_.call, complete_, kGrain, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
          interrupts.spend(Globe::kCostOfDistance * range.size());
          for (Match& match : std::span(&candidates_[range.begin], range.size())) {
            if (match.distance == kDropped) continue;
            const double distance = globe_.distance(
                (*a_)[match.a], b_[rows_by_tie_rank_.empty() ? match.b : rows_by_tie_rank_[match.b]]);
            match.distance = distance <= search_.limit(match.a) ? distance : kDropped;
          }
        });
  }

  void settle_lists(const Call& call) {
    constexpr uint64_t kGrain = 64;
    parallel_for(call, lists_.size(), kGrain, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
      const auto order = [&](const Match& first, const Match& second) {
        interrupts.spend(4);
        return comes_before(first, second);
      };
      for (const auto& [matches, is_proven] : std::span(&lists_[range.begin], range.size())) {
        if (!is_proven) search_tree(matches, interrupts);
        if (!std::is_sorted(matches.begin(), matches.end(), order))
          std::sort(matches.begin(), matches.end(), order);
        for (uint64_t i = search_.k; i < matches.size(); ++i) matches[i].distance = kDropped;
      }
    });
  }

  // Writes a probe's true matches over the first of its dropped candidates.
  void search_tree(std::span<Match> matches, InterruptCheck& interrupts) const {
    Buffer<Match> found(call_.memory);
    HostFinder(*this).find(search_, {matches.front().a, matches.front().a + 1}, found, interrupts);
    std::copy(found.begin(), found.end(), matches.begin());
  }

  const Globe globe_;
  JoinJob job_;  // with positions as its values
  const Call& call_;
  SubMonitor no_progress_{call_, 0, 0};  // the engine alone tells how far a batch is
  SubMonitor engine_part_{call_, 0, 1};
  InterruptCheck interrupts_{no_progress_};
  Sites b_;
  GeocentricBox box_of_b_ = b_.box(interrupts_);
  Buffer<uint32_t> rows_by_tie_rank_;
  std::optional<GlobeTree> tree_;

  Search search_;
  Buffer<double> own_chords_{call_.memory};
  const Sites* a_ = nullptr;
  std::optional<Sites> other_a_;  // where the probes are not side b
  uint64_t candidates_asked_ = 0;
  std::unique_ptr<JoinRun> chords_;
  std::unique_ptr<JoinRun> on_host_;
  std::span<const Match> unread_;
  bool is_drained_ = false;
  Buffer<Match> candidates_{call_.memory};
  size_t complete_ = 0;  // the candidates before this belong to probes that have all of theirs
  Buffer<List> lists_{call_.memory};
};

}  // namespace

std::unique_ptr<JoinRun> open_on_globe(Engine& engine, const Globe& globe, const JoinJob& job,
                                       const Call& call) {
  return std::make_unique<GlobeJoinRun>(engine, globe, job, call);
}

}  // namespace vs
