// The search for a curve join's candidates. A thread walks one subtree for one probe, nearer child first. It
// needs no stack, so it can stop after so many steps and go on in the next launch.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/curves/curve_tree.h"
#include "kernels/filter_and_refine.cuh"

namespace vs::gpu {

struct WalkState {
  uint32_t node;     // the next to look at, or 0 at the end
  uint32_t pending;  // bit i: the sibling of the node's ith ancestor is still to come

  VS_DEVICE void descend(uint32_t child) { *this = {child, pending << 1 | 1}; }

  VS_DEVICE void leave() {
    if (pending == 0) {
      node = 0;
      return;
    }
    const int up = __ffs(static_cast<int>(pending)) - 1;
    *this = {(node >> up) ^ 1, (pending >> up) ^ 1};
  }
};

template <SpaceKind kSpace>
struct Walks {
  CurveTree<kSpace> tree;
  const CurveProbe<kSpace>* probes;
  uint64_t count;
  int root_level;  // each probe has a walk from every node of this level
  int steps;
  WalkState* states;
};

template <SpaceKind kSpace, class Visitor>
__global__ void walk_tree(Walks<kSpace> walks, bool is_first, Visitor visitor, int* unfinished) {
  if (thread_index() >= walks.count) return;
  const uint32_t roots = uint32_t{1} << walks.root_level;
  WalkState state = is_first ? WalkState{roots + static_cast<uint32_t>(thread_index() % roots), 0}
                             : walks.states[thread_index()];
  if (state.node == 0) return;
  const CurveTree<kSpace>& tree = walks.tree;
  const CurveProbe<kSpace> probe = walks.probes[thread_index() >> walks.root_level];
  Match limit = visitor.limit(probe.index);
  const auto best_case = [&](const auto& entry) { return tree.best_case(probe, entry, limit.distance); };

  for (int step = 0; step < walks.steps && state.node != 0; ++step) {
    if (!comes_before(best_case(tree.nodes[state.node]), limit)) {
      state.leave();
    } else if (!tree.is_leaf(state.node)) {
      const uint32_t left = 2 * state.node;
      const bool right_first =
          Visitor::kTightens && comes_before(best_case(tree.nodes[left + 1]), best_case(tree.nodes[left]));
      state.descend(right_first ? left + 1 : left);
    } else {
      const Range leaf = tree.curves_of(state.node, tree.depth);
      for (uint64_t i = leaf.begin; i < leaf.end; ++i) {
        const Match candidate = best_case(tree.curves[i]);
        if (!comes_before(candidate, limit)) continue;
        visitor.take(candidate);
        if (Visitor::kTightens) limit = visitor.limit(probe.index);
      }
      state.leave();
    }
  }
  walks.states[thread_index()] = state;
  if (state.node != 0) *unfinished = 1;
}

// Walks the whole tree for each of the probes, which are on the card. Few probes are shared among many
// threads, unless the visitor tightens their limits.
template <SpaceKind kSpace, class Visitor>
void visit_candidates(const Stream& stream, const CurveTree<kSpace>& tree,
                      std::span<const CurveProbe<kSpace>> probes, Visitor visitor, double share_done) {
  constexpr uint64_t kCellsInStep = 64;
  constexpr uint64_t kFewestSteps = 32;
  constexpr uint64_t kMostSteps = 2048;
  const uint64_t steps_in_launch = stream.card().cells_in_launch / kCellsInStep;
  const uint64_t most_walks = 1 + steps_in_launch / kFewestSteps;
  const uint64_t wanted =
      std::min({kThreadsToFillACard, most_walks, stream.card().memory.available() / 4 / sizeof(WalkState)});
  int root_level = 0;
  while (!Visitor::kTightens && root_level < tree.depth && probes.size() << (root_level + 1) <= wanted) {
    ++root_level;
  }

  for (uint64_t first = 0; first < probes.size(); first += most_walks) {
    const uint64_t count = std::min(most_walks, probes.size() - first) << root_level;
    const DeviceArray<WalkState> states(stream, count);
    const auto steps = static_cast<int>(std::clamp(steps_in_launch / count, kFewestSteps, kMostSteps));
    const Walks<kSpace> walks{tree, probes.data() + first, count, root_level, steps, states.data()};
    launch_until_finished(stream, share_done, [&](bool is_first, int* unfinished) {
      stream.launch(walk_tree<kSpace, Visitor>, warps_for(count), walks, is_first, visitor, unfinished);
    });
  }
}

}  // namespace vs::gpu
