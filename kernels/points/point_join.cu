// A small k is selected by the probe's thread. For a large one, each probe first finds a distance within
// which it has from k to 2k matches, or ties that cannot be parted, and then lists them as a radius join
// does.
#include "kernels/points/point_index.cuh"
#include "kernels/points/point_order.cuh"
#include "kernels/points/point_probes.cuh"

namespace vs::gpu {
namespace {

using namespace one_lane;

// Distances order as their bits do, so halving those ends within 64 rounds at any scale.
struct Bisection {
  uint32_t count;
  uint64_t k;
  const uint64_t* found;  // within the trials
  double* trials;
  long long* lows;  // the bits of the least distance that may still hold k
  double* reaches;  // holds k, or is the probe's limit
  uint32_t* goes_on;
};

// In both of these a thread takes one probe.
__global__ void begin_bisection(Bisection all, ProbeRules rules) {
  const auto probe = static_cast<uint32_t>(thread_index());
  if (probe >= all.count) return;
  all.trials[probe] = all.reaches[probe] = fabs(rules.limit(probe));
  all.lows[probe] = 0;
}

__global__ void bisect(Bisection all) {
  const uint64_t probe = thread_index();
  if (probe >= all.count || all.trials[probe] == kBisectionDone) return;
  const uint64_t found = all.found[probe];
  if (found >= all.k) {
    all.reaches[probe] = all.trials[probe];
  } else {
    all.lows[probe] = __double_as_longlong(all.trials[probe]) + 1;
  }
  const long long width = __double_as_longlong(all.reaches[probe]) - all.lows[probe];
  const bool is_done = width <= 0 || (found >= all.k && found <= 2 * all.k);
  all.trials[probe] = is_done ? kBisectionDone : __longlong_as_double(all.lows[probe] + width / 2);
  if (!is_done) *all.goes_on = 1;
}

class PointSearcher final : public Searcher {
 public:
  struct Side : DevicePointIndex {
    Side(const JoinJob& job, const Stream& stream)
        : DevicePointIndex(stream, {std::get<Metric>(job.measure), std::get<Points>(job.b), stream.call()},
                           rows_of(job)) {}
  };

  PointSearcher(const Side& index, const Stream& stream) : stream_(stream), index_(index) {}

  void count(const Search& search, const ProbeRules& rules, uint64_t* counts) override {
    const auto& a = std::get<Points>(search.a);
    const auto size = static_cast<uint32_t>(a.size());
    reaches_.reset();
    coordinates_.emplace(stream_, a.coordinates);
    if (rules.k <= kMostNearest) {
      stream_.launch(fill<uint64_t>, warps_for(size), counts, a.size(), rules.k);
      return;
    }
    const DeviceArray<uint32_t> order(stream_, size);
    order_probes(rules, 0, order);
    if (rules.k < tree().size) find_reaches(rules, order, counts);
    count_matches(view(rules, 0), order, kAnyWeight, counts);
  }

  // The tree's nodes know their weights, so count() gives totals.
  bool find_totals(const Search& search, const ProbeRules& rules, uint64_t* totals) override {
    if (!rules.is_self || rules.grouping != Grouping::kNone) {
      ProbeRules unlimited = rules;
      unlimited.k = kAllMatches;
      count(search, unlimited, totals);
      return true;
    }
    const Neighborhood wanted{tree().space.limit_of(rules.max_distance), rules.exclude_coincident};
    with_axes(tree().space, [&](auto axes) {
      search_each(stream_, tree(), CountOthers<decltype(axes)::value>{tree(), wanted, totals}, nullptr,
                  tree().size);
    });
    return true;
  }

  Order write(const ProbeRules& rules, const Slots& slots) override {
    const DeviceArray<uint32_t> order(stream_, slots.end_probe - slots.first_probe);
    order_probes(rules, slots.first_probe, order);
    const PointProbes probes = view(rules, slots.first_probe);
    with_axes(tree().space, [&](auto axes) {
      constexpr int kAxes = decltype(axes)::value;
      if (rules.k <= kFewNearest) {
        run(RankMatches<kAxes, kFewNearest>{probes, slots}, order);
      } else if (rules.k <= kMostNearest) {
        run(RankMatches<kAxes, kMostNearest>{probes, slots}, order);
      } else {
        const DeviceArray<uint32_t> filled(stream_, order.size());
        run(ListMatches<kAxes>{probes, slots, filled.data()}, order);
      }
    });
    return rules.k <= kMostNearest ? Order::kByRank : Order::kAny;
  }

 private:
  [[nodiscard]] const PointTree& tree() const { return index_.tree(); }

  [[nodiscard]] PointProbes view(const ProbeRules& rules, uint32_t first) const {
    return {tree(),
            rules,
            coordinates_->data(),
            tree().space.limit_of(rules.max_distance),
            reaches_ ? reaches_->data() : rules.own_limits,
            first};
  }

  void order_probes(const ProbeRules& rules, uint32_t first, const DeviceArray<uint32_t>& order) const {
    const PointRows rows{.coordinates = coordinates_->data() + size_t{first} * tree().space.dimensions,
                         .size = static_cast<uint32_t>(order.size()),
                         .groups = rules.groups != nullptr ? rules.groups + first : nullptr,
                         .grouping = rules.grouping};
    order_points(stream_, tree().space, rows, order.data());
  }

  template <class Task>
  void run(const Task& task, const DeviceArray<uint32_t>& order) const {
    search_each(stream_, tree(), task, order.data(), static_cast<uint32_t>(order.size()));
  }

  void count_matches(const PointProbes& probes, const DeviceArray<uint32_t>& order, int64_t enough,
                     uint64_t* counts) const {
    with_axes(tree().space, [&](auto axes) {
      run(CountMatches<decltype(axes)::value>{probes, enough, counts}, order);
    });
  }

  void find_reaches(const ProbeRules& rules, const DeviceArray<uint32_t>& order, uint64_t* found) {
    const auto size = static_cast<uint32_t>(order.size());
    const DeviceArray<double> trials(stream_, size);
    const DeviceArray<long long> lows(stream_, size);
    const DeviceArray<uint32_t> goes_on(stream_, 1);
    const Bisection all{size,          rules.k,     found,
                        trials.data(), lows.data(), reaches_.emplace(stream_, size).data(),
                        goes_on.data()};
    stream_.launch(begin_bisection, warps_for(size), all, rules);
    PointProbes probes = view(rules, 0);
    probes.reaches = all.trials;
    for (uint32_t is_open = 1; is_open != 0; stream_.copy(&is_open, all.goes_on, sizeof is_open)) {
      count_matches(probes, order, static_cast<int64_t>(2 * rules.k), found);
      set_bytes(stream_, all.goes_on, 1, 0);
      stream_.launch(bisect, warps_for(size), all);
    }
  }

  const Stream& stream_;
  const Side& index_;
  std::optional<DeviceArray<double>> coordinates_;  // of the batch
  std::optional<DeviceArray<double>> reaches_;
};

}  // namespace

std::unique_ptr<DeviceIndex> make_index(const Points& /*b*/, const JoinJob& job, const Stream& stream) {
  return std::make_unique<IndexFor<PointSearcher>>(job, stream);
}

}  // namespace vs::gpu
