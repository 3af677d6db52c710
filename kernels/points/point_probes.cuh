// What a thread does for one probe of a point join.
#pragma once

#include "kernels/points/point_lanes.cuh"
#include "kernels/searcher.cuh"

namespace vs::gpu::one_lane {

// An item is a probe, counted from `first`.
struct PointProbes {
  PointTree tree;
  ProbeRules rules;
  const double* coordinates;
  double limit;           // of max_distance
  const double* reaches;  // if not null, each probe's own max_distance
  uint32_t first;

  template <int kAxes>
  [[nodiscard]] VS_DEVICE QueryPoint<kAxes> query(uint32_t probe) const {
    return {tree, coordinates + size_t{probe} * tree.space.dimensions};
  }

  [[nodiscard]] VS_DEVICE Neighborhood neighborhood(uint32_t probe, const Attempt& attempt) const {
    return {reaches != nullptr ? tree.space.limit_of(reaches[probe]) : limit, rules.exclude_coincident,
            rules.filter(probe), attempt.slice};
  }
};

// As a reach, it marks a probe whose bisection has ended, and which is not counted again.
constexpr double kBisectionDone = -1;

template <int kAxes>
struct CountMatches {
  static constexpr bool kTakesSlices = true;

  PointProbes probes;
  int64_t enough;  // it may stop above this
  uint64_t* counts;

  VS_DEVICE void operator()(uint32_t probe, Attempt& attempt) const {
    if (probes.reaches != nullptr && probes.reaches[probe] == kBisectionDone) return;
    const QueryPoint<kAxes> query = probes.query<kAxes>(probe);
    attempt.add(counts + probe,
                NeighborSearch(query, probes.neighborhood(probe, attempt), attempt).weight(enough));
  }
};

// Adds up the weights of the other points around each point of the tree. An item is a position.
template <int kAxes>
struct CountOthers {
  static constexpr bool kTakesSlices = true;

  PointTree tree;
  Neighborhood wanted;
  uint64_t* totals;  // by row

  VS_DEVICE void operator()(uint32_t position, Attempt& attempt) const {
    const bool meets_itself =
        position >= attempt.slice.begin && position < attempt.slice.end && !wanted.exclude_coincident;
    const int64_t own = tree.weights != nullptr ? tree.weights[position] : 1;
    const auto query = QueryPoint<kAxes>::at(tree, position);
    const int64_t all = NeighborSearch(query, wanted.in(attempt.slice), attempt).weight();
    attempt.add(totals + tree.tie_ranks[position], meets_itself ? all - own : all);
  }
};

// A NaN is counted with its node and then not found, so the slots need not come out even.
template <int kAxes>
struct ListMatches {
  static constexpr bool kTakesSlices = true;

  PointProbes probes;
  Slots slots;
  uint32_t* filled;  // for each item, where slices share its slots

  VS_DEVICE void operator()(uint32_t item, Attempt& attempt) const {
    const uint32_t probe = probes.first + item;
    Match* const matches = slots.of(probe);
    const auto room = static_cast<uint32_t>(slots.count(probe));
    if (room == 0) return;
    uint32_t found = 0;
    const QueryPoint<kAxes> query = probes.query<kAxes>(probe);
    NeighborSearch(query, probes.neighborhood(probe, attempt), attempt)
        .for_each([&](uint32_t position, double distance) {
          const uint32_t slot = attempt.is_slice() ? atomicAdd(filled + item, 1U) : found++;
          if (slot < room) matches[slot] = {probe, probes.tree.tie_ranks[position], distance};
        });
    if (attempt.is_slice()) return;
    filled[item] = 0;
    for (uint32_t slot = attempt.is_given_up() ? 0 : found; slot < room; ++slot)
      matches[slot] = {probe, 0, kNoMatch};
  }
};

constexpr int kFewNearest = 8;
constexpr int kMostNearest = 64;

// The best k matches, from the last to the first. An insertion among kFewNearest stays in registers.
template <int kRoom>
class NearestList {
 public:
  VS_INLINE NearestList(int k, double max_distance) : k_(k) {
    for (int i = 0; i < length(); ++i) {
      distances_[i] = i < k ? max_distance : -1;
      tie_ranks_[i] = kAnyTieRank;
    }
  }

  [[nodiscard]] VS_INLINE double reach() const { return distances_[0]; }
  [[nodiscard]] VS_INLINE uint32_t last_tie_rank() const { return tie_ranks_[0]; }

  VS_INLINE void offer(double distance, uint32_t tie_rank) {
    if (!beats(distance, tie_rank, 0)) return;
    if constexpr (kRoom == kFewNearest) {
      bool is_moving = true;
      VS_UNROLL
      for (int i = 0; i < kRoom; ++i) {
        const int next = i + 1 < kRoom ? i + 1 : i;
        const bool moves_on = next != i && beats(distance, tie_rank, next);
        if (is_moving) set(i, moves_on ? distances_[next] : distance, moves_on ? tie_ranks_[next] : tie_rank);
        is_moving = moves_on;
      }
    } else {
      int i = 0;
      for (; i + 1 < k_ && beats(distance, tie_rank, i + 1); ++i)
        set(i, distances_[i + 1], tie_ranks_[i + 1]);
      set(i, distance, tie_rank);
    }
  }

  VS_INLINE void write(uint32_t probe, Match* matches) const {
    for (int i = 0; i < length(); ++i) {
      if (i < k_)
        matches[k_ - 1 - i] = {probe, tie_ranks_[i],
                               tie_ranks_[i] != kAnyTieRank ? distances_[i] : kInfinity<double>};
    }
  }

 private:
  [[nodiscard]] VS_INLINE int length() const { return kRoom == kFewNearest ? kRoom : k_; }

  [[nodiscard]] VS_INLINE bool beats(double distance, uint32_t tie_rank, int i) const {
    return comes_before({0, tie_rank, distance}, {0, tie_ranks_[i], distances_[i]});
  }

  VS_INLINE void set(int i, double distance, uint32_t tie_rank) {
    distances_[i] = distance;
    tie_ranks_[i] = tie_rank;
  }

  int k_;
  std::array<double, kRoom> distances_;
  std::array<uint32_t, kRoom> tie_ranks_;
};

template <int kAxes, int kRoom>
struct RankMatches {
  static constexpr bool kTakesSlices = false;

  PointProbes probes;
  Slots slots;

  VS_DEVICE void operator()(uint32_t item, Attempt& attempt) const {
    const uint32_t probe = probes.first + item;
    NearestList<kRoom> nearest(static_cast<int>(probes.rules.k), probes.rules.limit(probe));
    const QueryPoint<kAxes> query = probes.query<kAxes>(probe);
    NeighborSearch(query, probes.neighborhood(probe, attempt), attempt).rank(nearest);
    nearest.write(probe, slots.of(probe));
  }
};

}  // namespace vs::gpu::one_lane
