// What Hausdorff measures to: a curve's segments in runs, under a tree of boxes.
#pragma once

#include <array>
#include <cstdint>

#include "core/buffer.h"
#include "core/call.h"
#include "core/curves.h"
#include "core/parallel.h"
#include "core/plane.h"

namespace vs {

// Segments in a run, and children of a node. A multiple of every vector width.
constexpr int kRunLength = 8;

using Run = std::array<double, kRunLength>;
using SegmentRun = Segment<Run>;  // a curve's last run is filled up with its last segment
using BoxRun = Box<Run>;          // unused boxes are empty, and so infinitely far from everything

constexpr int runs_for(int count) { return (count + kRunLength - 1) / kRunLength; }

struct Outline {
  SegmentRun* runs = nullptr;
  // Level by level. Node i of the lowest has the boxes of runs 8i to 8i + 7, and so on up to the one root.
  BoxRun* nodes = nullptr;
  int segment_count = 0;
  double magnitude = 0;

  [[nodiscard]] Segment<double> segment(int i) const {
    const SegmentRun& run = runs[static_cast<unsigned>(i) / kRunLength];
    const unsigned k = static_cast<unsigned>(i) % kRunLength;
    return {{run.from.x[k], run.from.y[k]}, {run.to.x[k], run.to.y[k]}};
  }
};

// The outlines of a range of curves, in memory that can be used again for another.
class Outlines {
 public:
  explicit Outlines(Budget& budget) : budget_(&budget), outlines_(budget), runs_(budget), nodes_(budget) {}

  // An upper bound of the memory for one curve.
  static size_t bytes_for(uint64_t samples);

  // With `vertices_only`, each sample is a segment of no length.
  void lay_out(const Curves& curves, Range range, bool vertices_only);

  // Threads may build different curves of the range at once.
  void build(uint64_t curve, Pulse& pulse);

  const Outline& operator[](uint64_t curve) const { return outlines_[curve - first_]; }

 private:
  void sort_in_space(uint64_t curve, Box<double> box, Pulse& pulse);

  Curves curves_;
  bool vertices_only_ = false;
  Budget* budget_;
  uint64_t first_ = 0;
  Buffer<Outline> outlines_;
  Buffer<SegmentRun> runs_;
  Buffer<BoxRun> nodes_;
};

}  // namespace vs
