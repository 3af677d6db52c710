#include "cpu/shapes/shape_search.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/shapes/shape_index.h"
#include "core/shapes/shape_trees.h"
#include "cpu/cpu_engine.h"
#include "cpu/shapes/relation_loops.h"

namespace vs {
namespace {

template <SpaceKind kSpace>
Box<double, k3D> in_3d(Box<double, kSpace> box) {
  Box<double, k3D> solid{};
  for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) {
    solid.low[axis] = box.low[axis];
    solid.high[axis] = box.high[axis];
  }
  return solid;
}

// Asks for each of the arrays that lead to the vertices of a coming group, one step after another.
VS_INLINE void prefetch_ahead(const Geometries& probes, std::span<const uint32_t> coming) {
  constexpr size_t kStep = SortingFinder::kGroup;
  for (size_t i = kStep; i < 2 * kStep && i + 2 * kStep < coming.size(); ++i) {
    __builtin_prefetch(&probes.geometry_starts[coming[i + 2 * kStep]]);
    const uint64_t part = probes.geometry_starts[coming[i + kStep]];
    __builtin_prefetch(&probes.part_starts[part]);
    if (!probes.roles.empty()) __builtin_prefetch(&probes.roles[part]);
    const uint64_t vertex = probes.first_sample(coming[i]);
    const uint64_t last_of_chain = std::min(probes.first_sample(coming[i] + 1) - 1, vertex + kFanOut);
    for (int axis = 0; axis < probes.axes(); ++axis) {
      __builtin_prefetch(&probes.coordinates(axis)[vertex]);
      __builtin_prefetch(&probes.coordinates(axis)[last_of_chain]);
    }
  }
}

template <SpaceKind kSpace>
class ShapeSearcher final : public Searcher {
 public:
  ShapeSearcher(const JoinJob& job, Index::Reader index, const RelationTest* test, const Call& call)
      : job_(job),
        test_(test),
        call_(call),
        measure_(std::get<Metric>(job.measure).space),
        index_(ShapeIndex<kSpace>::read(index, job, measure_.scale<kSpace>(), kInPlace)) {}

  void begin_batch(const Search& search) override {
    const auto& a = std::get<Geometries>(search.a);
    probe_trees_.build(a, call_);
    batch_.a = probe_trees_.side();
    batch_.wants_all = search.k >= job_.size();
  }

  [[nodiscard]] std::unique_ptr<Finder> make_finder() const override {
    return std::make_unique<ShapeFinder>(*this);
  }
  [[nodiscard]] bool keeps_finders() const override { return true; }

  [[nodiscard]] uint64_t probes_at_once(const Search& search) const override {
    return SortingFinder::probes_at_once(search, call_);
  }

 private:
  class alignas(64) ShapeFinder final : public SortingFinder {
   public:
    explicit ShapeFinder(const ShapeSearcher& searcher)
        : SortingFinder(searcher.job_, in_3d(searcher.extent_), searcher.call_),
          searcher_(searcher),
          batch_(searcher.batch_),
          test_(searcher.test_),
          last_turns_(searcher.call_.memory) {
      const size_t rows = searcher.job_.size();
      if (searcher.index_.tree.leaves > rows) last_turns_.resize(rows);
    }

   private:
    void begin_group(const Search& search, std::span<const uint32_t> coming,
                     InterruptCheck& interrupts) override {
      constexpr int kGroupsToSkip = 3;
      prefetch_ahead(batch_.a.geometries, coming);
      group_.probes = coming.first(std::min(kGroup, coming.size()));
      set_limits(search);
      has_nearby_ = false;
      if constexpr (kSpace == kPlane) {
        if (ranks_.is_worth_trying(coming.size()) && test_ == nullptr &&
            GroupRanks::serve(searcher_.job_, search)) {
          interrupts.spend(1024 * kGroup);
          rank_group(batch_, searcher_.magnitude_, search, group_.probes, ranks_);
          if (ranks_.settled != 0) return;
        }
      }
      if (test_ != nullptr && sifts_rows(batch_, *test_)) return;
      // Where a group of probes is too spread out, so are the next ones, mostly.
      if (search.max_distance == kInfinity<double> || coming.size() == 1 || groups_to_skip_-- > 0) return;
      has_nearby_ =
          gather_nearby(batch_.index, searcher_.magnitude_, batch_.a.set, group_, nearby_, interrupts);
      groups_to_skip_ = has_nearby_ ? 0 : kGroupsToSkip;
    }

    void set_limits(const Search& search) {
      // A point contains no polygon that it lies in.
      group_.sifts = test_ != nullptr ? test_->relation != Relation::kContains : batch_.wants_all;
      group_.needs_one = test_ != nullptr && search.k == 1 && search.groups.empty() &&
                         search.excluded.empty() && !search.is_self;
      const bool has_row_distances = test_ != nullptr && !test_->row_distances.empty();
      Limits limits{};
      double last_distance = -1;
      for (size_t i = 0; i < (group_.probes.size() > 1 ? kGroup : 1); ++i) {
        const uint32_t probe = group_.probes[std::min(i, group_.probes.size() - 1)];
        const double distance = test_ != nullptr ? test_->distance_of(probe) : search.limit(probe);
        if (std::exchange(last_distance, distance) != distance) {
          limits = test_ != nullptr ? limits_of(batch_, *test_, distance)
                                    : Limits{0, -1, batch_.index.scale.cutoff_for(distance).squared};
        }
        group_.sure[i] = has_row_distances ? -1 : limits.sure;
        group_.reach[i] = limits.reach;
      }
      group_.margin = limits.margin;
    }

    void offer_matches(const Search& search, uint32_t number, size_t in_group, ResultSet& results,
                       InterruptCheck& interrupts) override {
      if (has_nearby_ && nearby_.shortlists[in_group].pieces == 0) return;
      if (++turn_ == 0) std::ranges::fill(last_turns_, turn_++);
      ShapeProbe<kSpace> probe{number, has_nearby_ ? &nearby_ : nullptr, in_group, turn_, last_turns_};
      if (ranks_.has(in_group)) probe.ranked = ranks_.of(in_group);
      if (test_ == nullptr) return rank_shapes(batch_, probe, results, interrupts);
      const Limits limits{group_.margin, group_.sure[in_group], group_.reach[in_group]};
      relate_shapes(batch_, *test_, limits, probe, search.k, results, interrupts);
    }

    const ShapeSearcher& searcher_;
    const ShapeBatch<kSpace>& batch_;
    const RelationTest* const test_;
    Buffer<uint32_t> last_turns_;
    uint32_t turn_ = std::numeric_limits<uint32_t>::max();
    int groups_to_skip_ = 0;
    ProbeGroup group_{};
    bool has_nearby_ = false;
    NearbyPieces<kSpace> nearby_;
    GroupRanks ranks_;
  };

  const JoinJob job_;
  const RelationTest* const test_;  // null for distances
  const Call call_;
  const ShapeDistance measure_;
  const ShapeIndex<kSpace> index_;
  const Box<double, kSpace> extent_ = joint_box(*index_.tree.nodes);
  const double magnitude_ = magnitude(extent_);
  ShapeTrees<kSpace> probe_trees_{call_.memory};
  ShapeBatch<kSpace> batch_{measure_, index_, std::get<Geometries>(job_.b), {}, false};
};

std::unique_ptr<Searcher> searcher_in_space(const JoinJob& job, Index::Reader index, const RelationTest* test,
                                            const Call& call) {
  return with_surface(std::get<Metric>(job.measure).space, [&](auto space) -> std::unique_ptr<Searcher> {
    return std::make_unique<ShapeSearcher<space>>(job, index, test, call);
  });
}

}  // namespace

std::unique_ptr<Searcher> make_shape_searcher(const JoinJob& job, Index::Reader index, const Call& call) {
  return searcher_in_space(job, index, nullptr, call);
}

std::unique_ptr<JoinRun> open_relation_run(const JoinJob& job, const RelationTest& test, const Call& call) {
  Index index = build_index(job, call);
  std::unique_ptr<Searcher> searcher = searcher_in_space(job, index, &test, call);
  return open_join_run(std::move(searcher), std::move(index), call);
}

}  // namespace vs
