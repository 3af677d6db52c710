// The searches of a PointTree for one lane, and how they are launched. A thread takes one search, and a warp
// searches that are near each other, which go much the same way.
#pragma once

#include <algorithm>
#include <optional>

#include "core/one_lane.h"
#include "core/points/point_tree.h"
#include "kernels/stream.cuh"

namespace vs::gpu::one_lane {

using namespace vs::one_lane;
using vs::one_lane::least_lane;  // and not the one for a warp

VS_INLINE int64_t sum_of_lanes(const int64_t* value, unsigned lanes) { return lanes != 0 ? *value : 0; }

#include "core/points/point_search-inl.h"

// One thread's attempt at a search, which also counts its work. A launch cannot be cancelled, so a search
// that takes too many steps is given up. It is tried again with more steps and fewer others, and at last in
// slices of the tree.
struct Attempt {
  static constexpr uint32_t kSlice = 1 << 13;

  int32_t steps_left;
  PositionRange slice{0, kPastAllPositions};

  VS_INLINE bool spend(uint32_t /*work*/) { return --steps_left >= 0; }

  [[nodiscard]] VS_DEVICE bool is_given_up() const { return steps_left < 0; }
  [[nodiscard]] VS_DEVICE bool is_slice() const { return slice.size() == kSlice; }

  // Stores a result that adds up over slices. A search that was given up stores 0.
  VS_DEVICE void add(uint64_t* total, uint64_t part) const {
    if (!is_slice()) {
      *total = is_given_up() ? 0 : part;
    } else if (part != 0) {
      atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(part));
    }
  }

  // Raises a maximum of values that are not negative. A search that is given up cannot spoil it.
  static VS_DEVICE void raise(double* greatest, double value) { atomic_raise(greatest, value); }
};

// The searches of one launch.
struct Round {
  const uint32_t* items;  // null for 0, 1, 2, ...
  uint32_t count;
  int32_t steps;
  uint32_t slices;     // of each search; 0 if it is whole
  uint32_t* given_up;  // their number, and then the items
  uint64_t first_thread = 0;
  uint64_t end_thread = 0;
};

template <class Task>
__global__ void __launch_bounds__(kThreadsInBlock)
    attempt_searches(const __grid_constant__ Task task, Round round) {
  const uint64_t thread = round.first_thread + thread_index();
  if (thread >= round.end_thread) return;
  Attempt attempt{round.steps};
  auto item = static_cast<uint32_t>(thread);
  if (round.slices > 0) {
    const auto slice = static_cast<uint32_t>(thread / round.count);
    attempt.slice = {slice * Attempt::kSlice, (slice + 1) * Attempt::kSlice};
    item = static_cast<uint32_t>(thread % round.count);
  }
  if (round.items != nullptr) item = round.items[item];
  task(item, attempt);
  if (attempt.is_given_up()) round.given_up[1 + atomicAdd(round.given_up, 1U)] = item;
}

// Calls task(item, attempt) on the card until each item is done. Task::kTakesSlices says whether it can do
// its work slice by slice. `cells_for_neighbor` is what it spends on each, besides the distance.
template <class Task>
void search_each(const Stream& stream, const PointTree& tree, const Task& task, const uint32_t* items,
                 uint32_t count, int cells_for_neighbor = 0) {
  constexpr uint64_t kFewSteps = 1 << 10;
  constexpr uint64_t kGrowth = 4;
  constexpr uint64_t kMostSteps = std::numeric_limits<int32_t>::max();
  constexpr int kTriesBeforeSlicing = 2;
  const uint64_t cells_in_step = with_axes(tree.space, [&](auto axes) {
    return kLeafPoints * (tree.space.dimensions * (axes == kAnySpace ? 3 : 1) + cells_for_neighbor);
  });
  const uint64_t steps_in_launch = stream.card().cells_in_launch / cells_in_step;
  std::array<std::optional<DeviceArray<uint32_t>>, 2> given_up;
  const double total = count;
  // A slow card gives each search fewer steps at first.
  uint64_t steps = std::clamp<uint64_t>(steps_in_launch / kFewSteps / kGrowth, 1, kFewSteps);
  for (int tries = 0; count > 0; ++tries, steps = std::min(steps * kGrowth, kMostSteps)) {
    Round round{items, count, static_cast<int32_t>(steps), 0,
                given_up[tries % 2].emplace(stream, size_t{count} + 1).data()};
    set_bytes(stream, round.given_up, 1, 0);
    if (Task::kTakesSlices && tries == kTriesBeforeSlicing) {
      round.steps = kMostSteps;
      round.slices = (tree.size + Attempt::kSlice - 1) / Attempt::kSlice;
      steps = std::min(tree.size, uint32_t{Attempt::kSlice}) / kLeafPoints + 1;
    }
    const uint64_t threads = uint64_t{count} * std::max(round.slices, 1U);
    const uint64_t in_launch = std::max<uint64_t>(steps_in_launch / steps, kThreadsInBlock);
    for (; round.end_thread < threads; round.first_thread = round.end_thread) {
      round.end_thread = std::min(threads, round.first_thread + in_launch);
      stream.launch(attempt_searches<Task>, warps_for(round.end_thread - round.first_thread), task, round);
      stream.finish(1 - count / total * static_cast<double>(threads - round.first_thread) /
                            static_cast<double>(threads));
    }
    stream.copy(&count, round.given_up, sizeof count);
    items = round.given_up + 1;
  }
  stream.call().report.used_gpu = true;
}

}  // namespace vs::gpu::one_lane
