#include "cpu/outline.h"

#include <algorithm>
#include <cmath>

#include "core/samples.h"
#include "core/segments.h"

namespace vs {
namespace {

int nodes_for(int segments) {
  int total = 0;
  for (int level = runs_for(segments); level > 1 || (total == 0 && level > 0);) {
    level = runs_for(level);
    total += level;
  }
  return total;
}

void put(Point<Run>& run, unsigned k, Point<double> p) {
  run.x[k] = p.x;
  run.y[k] = p.y;
}

void put_segment(Outline& outline, unsigned i, Segment<double> s) {
  put(outline.runs[i / kRunLength].from, i % kRunLength, s.from);
  put(outline.runs[i / kRunLength].to, i % kRunLength, s.to);
}

void put_box(BoxRun* level, unsigned i, Box<double> box) {
  put(level[i / kRunLength].low, i % kRunLength, box.low);
  put(level[i / kRunLength].high, i % kRunLength, box.high);
}

// Folds by halves, which the compiler turns into vector instructions.
template <double (*kPick)(double, double)>
double fold(const Run& a, const Run& b) {
  std::array<double, kRunLength / 2> half{};
  for (size_t k = 0; k < half.size(); ++k) half[k] = kPick(kPick(a[k], a[k + 4]), kPick(b[k], b[k + 4]));
  return kPick(kPick(half[0], half[2]), kPick(half[1], half[3]));
}

Box<double> box_of(const SegmentRun& s) {
  return {{fold<lesser>(s.from.x, s.to.x), fold<lesser>(s.from.y, s.to.y)},
          {fold<greater>(s.from.x, s.to.x), fold<greater>(s.from.y, s.to.y)}};
}

Box<double> box_of(const BoxRun& b) {
  return {{fold<lesser>(b.low.x, b.low.x), fold<lesser>(b.low.y, b.low.y)},
          {fold<greater>(b.high.x, b.high.x), fold<greater>(b.high.y, b.high.y)}};
}

double girth(Box<double> box) { return (box.high.x - box.low.x) + (box.high.y - box.low.y); }

// Returns the sum of the boxes' girths.
template <class Child>
double build_level(const Child* children, int count, BoxRun* level, Pulse& pulse) {
  double girths = 0;
  for (int i = 0; i < count; ++i) {
    const Box<double> box = box_of(children[i]);
    put_box(level, i, box);
    girths += girth(box);
    pulse.spend(kRunLength);
  }
  for (int i = count; i % kRunLength != 0; ++i) put_box(level, i, empty_box<double>());
  return girths;
}

struct TreeShape {
  Box<double> box;
  double run_girths;
};

TreeShape build_tree(Outline& outline, Pulse& pulse) {
  const int segments = outline.segment_count;
  for (int i = segments; i % kRunLength != 0; ++i) put_segment(outline, i, outline.segment(segments - 1));
  BoxRun* level = outline.nodes;
  const double run_girths = build_level(outline.runs, runs_for(segments), level, pulse);
  for (int count = runs_for(runs_for(segments)); count > 1; count = runs_for(count)) {
    build_level(level, count, level + count, pulse);
    level += count;
  }
  return {box_of(*level), run_girths};
}

// The 16 bits of a position between `low` and `high`, in every second place.
uint32_t spread_bits(double value, double low, double high) {
  auto bits = static_cast<uint32_t>(high > low ? (value - low) / (high - low) * 0xFFFF : 0);
  bits = (bits | bits << 8) & 0x00FF00FF;
  bits = (bits | bits << 4) & 0x0F0F0F0F;
  bits = (bits | bits << 2) & 0x33333333;
  return (bits | bits << 1) & 0x55555555;
}

struct KeyedSegment {
  uint32_t key;
  SegmentEnds ends;
};

}  // namespace

size_t Outlines::bytes_for(uint64_t samples) {
  const auto count = static_cast<int>(samples);
  return sizeof(Outline) + runs_for(count) * sizeof(SegmentRun) + nodes_for(count) * sizeof(BoxRun) +
         samples * sizeof(KeyedSegment);
}

void Outlines::lay_out(const Curves& curves, Range range, bool vertices_only) {
  curves_ = curves;
  vertices_only_ = vertices_only;
  first_ = range.begin;
  outlines_.resize(range.size());
  size_t runs = 0;
  size_t nodes = 0;
  for (uint64_t i = 0; i < range.size(); ++i) {
    const int segments = outlines_[i].segment_count = count_segments(curves_, first_ + i, vertices_only_);
    runs += runs_for(segments);
    nodes += nodes_for(segments);
  }
  runs_.resize(runs);
  nodes_.resize(nodes);
  Outline next{runs_.data(), nodes_.data()};
  for (Outline& outline : outlines_) {
    outline.runs = std::exchange(next.runs, next.runs + runs_for(outline.segment_count));
    outline.nodes = std::exchange(next.nodes, next.nodes + nodes_for(outline.segment_count));
  }
}

void Outlines::build(uint64_t curve, Pulse& pulse) {
  Outline& outline = outlines_[curve - first_];
  if (outline.segment_count == 0) return;
  const Samples<double> samples = samples_of(curves_, curve);
  unsigned i = 0;
  for_each_segment(curves_, curve, vertices_only_, pulse, [&](SegmentEnds ends) {
    put_segment(outline, i++, {samples[ends.from], samples[ends.to]});
  });
  const TreeShape shape = build_tree(outline, pulse);
  outline.magnitude = magnitude(shape.box);

  // Runs that tile the curve's box have about this much girth between them. With far more they overlap, as
  // those of unordered points do, and prune nothing. Sorting cannot help a line: its segments are as long.
  const double tiled = std::sqrt(runs_for(outline.segment_count)) * girth(shape.box);
  const bool is_one_line = !vertices_only_ && curves_.part_count(curve) == 1;
  if (!is_one_line && shape.run_girths > 4 * tiled) sort_in_space(curve, shape.box, pulse);
}

// Along the Z-order curve.
void Outlines::sort_in_space(uint64_t curve, Box<double> box, Pulse& pulse) {
  Outline& outline = outlines_[curve - first_];
  const Samples<double> samples = samples_of(curves_, curve);
  Buffer<KeyedSegment> order(*budget_, outline.segment_count);
  KeyedSegment* next = order.data();
  for_each_segment(curves_, curve, vertices_only_, pulse, [&](SegmentEnds ends) {
    const Point<double> p = samples[ends.from];
    *next++ = {spread_bits(p.x, box.low.x, box.high.x) | spread_bits(p.y, box.low.y, box.high.y) << 1, ends};
  });
  std::sort(order.begin(), order.end(), [&](const KeyedSegment& a, const KeyedSegment& b) {
    pulse.spend(4);
    return a.key < b.key;
  });
  for (unsigned i = 0; i < order.size(); ++i) {
    put_segment(outline, i, {samples[order[i].ends.from], samples[order[i].ends.to]});
    pulse.spend(16);
  }
  build_tree(outline, pulse);
}

}  // namespace vs
