#include "core/shapes/pieces.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/concatenate.h"
#include "core/parallel.h"
#include "core/scatter.h"
#include "core/shapes/box_tree_build.h"
#include "core/shapes/shape_trees.h"

namespace vs {
namespace {

// The box of most of the rows, which a far outlier does not change.
template <SpaceKind kSpace>
Box<double, kSpace> usual_extent(std::span<const Box<double, kSpace>> boxes) {
  constexpr size_t kSampled = 256;
  const size_t count = std::min(boxes.size(), kSampled);
  std::array<double, kSampled> values{};
  const auto value_at = [&](size_t rank, auto side) {
    for (size_t i = 0; i < count; ++i) values[i] = side(boxes[i * boxes.size() / count]);
    std::nth_element(values.begin(), values.begin() + rank, values.begin() + count);
    return values[rank];
  };
  Box<double, kSpace> extent{};
  for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) {
    extent.low[axis] = value_at(count / 32, [&](const auto& box) { return box.low[axis]; });
    extent.high[axis] = value_at(count - 1 - count / 32, [&](const auto& box) { return box.high[axis]; });
  }
  return extent;
}

template <SpaceKind kSpace>
class Cutter {
  using Bounds = Box<double, kSpace>;
  using Position = Point<double, kSpace>;

 public:
  Cutter(const ShapeSet<kSpace>& shapes, const JoinJob& job, const Call& call)
      : shapes_(shapes),
        job_(job),
        call_(call),
        pieces_{scatter_buffer<Bounds>(call, job.size()), scatter_buffer<uint32_t>(call, job.size()),
                Buffer<uint32_t>(call.memory), 0} {}

  // The first pieces are in the order of their rows' tie ranks, which the sort keeps among equals.
  Pieces<kSpace> cut() && {
    std::vector<Block> blocks;
    while (kRowsInBlock * blocks.size() < job_.size()) blocks.emplace_back(call_.memory);
    const auto for_each_block = [&](auto step) {
      parallel_for(call_, job_.size(), kRowsInBlock, [&](Range range, int, InterruptCheck& interrupts) {
        interrupts.spend(32 * range.size());
        step(range, blocks[range.begin / kRowsInBlock], interrupts);
      });
    };
    for_each_block([&](auto&&... arguments) { set_boxes(arguments...); });
    choose_lengths(blocks);
    for_each_block([&](auto&&... arguments) { cut_block(arguments...); });

    const auto gather = [&]<class T>(Buffer<T>& all, Buffer<T> Block::*list) {
      concatenate(all, blocks.size(), call_, [&](size_t i) { return std::span<const T>(blocks[i].*list); });
    };
    Buffer<uint32_t> others(call_.memory);
    Buffer<uint32_t> needles(call_.memory);
    gather(others, &Block::others);
    gather(needles, &Block::needles);
    gather(pieces_.boxes, &Block::further_boxes);
    gather(pieces_.rows, &Block::further_rows);
    blocks.clear();
    const size_t further = pieces_.rows.size() - job_.size();
    const size_t first = others.size();
    others.resize(first + further);
    parallel_each(call_, further, 1, [&](size_t i) { others[first + i] = job_.size() + i; });

    pieces_.first_needle = others.size();
    append_sorted(others, kAxesIn<kSpace>,
                  [&](uint32_t piece, InterruptCheck&) { return centre_key(piece); });
    append_sorted(needles, 3,
                  [&](uint32_t piece, InterruptCheck& interrupts) { return line_key(piece, interrupts); });
    return std::move(pieces_);
  }

 private:
  static constexpr uint64_t kRowsInBlock = 2048;

  // What one thread makes of some rows. Each row's first piece has its place already.
  struct Block {
    explicit Block(Budget& memory)
        : others(memory), needles(memory), further_boxes(memory), further_rows(memory) {}

    double diagonals = 0;  // their sum
    Buffer<uint32_t> others;
    Buffer<uint32_t> needles;
    Buffer<Bounds> further_boxes;
    Buffer<uint32_t> further_rows;
  };

  void set_boxes(Range rows, Block& block, InterruptCheck& interrupts) {
    InterruptCounter counter{interrupts};
    double diagonals = 0;
    for (auto row = static_cast<uint32_t>(rows.begin); row < rows.end; ++row) {
      const Bounds box = one_lane::box_of(ShapeView<kSpace>(shapes_, row), counter);
      pieces_.boxes[job_.tie_rank(row)] = box;
      pieces_.rows[job_.tie_rank(row)] = row;
      diagonals += std::sqrt(squared_diagonal(box));
    }
    block.diagonals = diagonals;
  }

  // Pieces are so long that about one of their boxes covers a point. Among n needles a search opens about the
  // square root of n nodes, which pays where more of their boxes than that cover a point.
  void choose_lengths(std::span<const Block> blocks) {
    double total = 0;
    for (const Block& block : blocks) total += block.diagonals;
    extent_ = usual_extent<kSpace>(pieces_.boxes);
    const double length = total > 0 ? 2 * (face_area(extent_) / total) : 0;
    squared_length_ = length * length;
    squared_needle_ = 4 * face_area(extent_) / std::sqrt(static_cast<double>(pieces_.boxes.size()));
  }

  void cut_block(Range first_pieces, Block& block, InterruptCheck& interrupts) {
    Block own(call_.memory);  // its neighbours in the array are other threads'
    own.others.resize(first_pieces.size());
    own.others.clear();
    for (auto piece = static_cast<uint32_t>(first_pieces.begin); piece < first_pieces.end; ++piece) {
      const bool is_long = squared_diagonal(pieces_.boxes[piece]) > 4 * squared_length_;
      const bool is_thin = is_long && is_needle(piece, interrupts);
      if (is_long && !is_thin && may_cut_) cut_row(piece, own, interrupts);
      (is_thin ? own.needles : own.others).push_back(piece);
    }
    block = std::move(own);
  }

  [[nodiscard]] Strip<double, kSpace> strip_of(uint32_t piece, InterruptCheck& interrupts) const {
    const ShapeView<kSpace> shape(shapes_, pieces_.rows[piece]);
    return strip_around<kSpace>(
        {0, 1}, [&](uint64_t /*leaf*/) { return shape.vertices(); }, interrupts);
  }

  bool is_needle(uint32_t piece, InterruptCheck& interrupts) const {
    constexpr double kSlenderness = 16;
    const ShapeView<kSpace> shape(shapes_, pieces_.rows[piece]);
    const double squared = squared_diagonal(pieces_.boxes[piece]);
    const double most_pieces = shape.role(0) == kShell ? shape.part_count() : shape.vertices().count / 2;
    if (squared <= most_pieces * most_pieces * squared_needle_) return false;
    const Strip<double, kSpace> strip = strip_of(piece, interrupts);
    return kSlenderness * (strip.high - strip.low) < std::sqrt(squared);
  }

  // The segments of lines, and whole rings, join a piece until it is long enough.
  void cut_row(uint32_t first_piece, Block& block, InterruptCheck& interrupts) {
    const uint32_t row = pieces_.rows[first_piece];
    const ShapeView<kSpace> shape(shapes_, row);
    InterruptCounter counter{interrupts};
    Bounds* piece = &pieces_.boxes[first_piece];
    int vertices = 0;
    *piece = empty_box<double, kSpace>();
    const auto add = [&](Bounds box, int more_vertices) {
      interrupts.spend(8);
      const Bounds joint = joint_box(*piece, box);
      const double squared = squared_diagonal(joint);
      if (vertices < 2 || squared <= squared_length_ || squared == squared_diagonal(*piece)) {
        *piece = joint;
        vertices += more_vertices;
        return;
      }
      block.further_boxes.push_back(box);
      block.further_rows.push_back(row);
      piece = &block.further_boxes.back();
      vertices = more_vertices;
    };
    for (uint32_t i = 0; i < shape.part_count(); ++i) {
      const PartLeaf leaf = shape.leaf(i);
      const ShapePart<kSpace> part = shape.part(leaf.part);
      if (part.role == kOpen) {
        for (int k = 0; k < count_segments(part.vertices); ++k) {
          add(one_lane::box_of(part.vertices.slice(k, std::min(part.vertices.count, 2))), 1);
        }
        continue;
      }
      interrupts.spend(32);
      const Bounds box = one_lane::box_of(part, counter);
      if (leaf.shell == leaf.part || !holds(one_lane::box_of(shape.part(leaf.shell), counter), box)) {
        add(box, part.vertices.count);
      }
    }
  }

  static bool holds(Bounds outer, Bounds inner) {
    const Bounds joint = joint_box(outer, inner);
    return is_same(joint.low, outer.low) && is_same(joint.high, outer.high);
  }

  [[nodiscard]] Position centre_key(uint32_t piece) const {
    return pieces_.boxes[piece].low + pieces_.boxes[piece].high;
  }

  // The line's normal, and how far it passes from the middle of the rows, both about as far as they move it
  // there.
  [[nodiscard]] Direction3 line_key(uint32_t piece, InterruptCheck& interrupts) const {
    Position normal = strip_of(piece, interrupts).normal;
    if (normal.y < 0) normal = -1.0 * normal;
    const Position middle = 0.5 * (extent_.low + extent_.high);
    const double radius = std::sqrt(squared_diagonal(extent_)) / 4;
    if constexpr (kSpace == kSphere) {
      return radius * normal + dot(normal, middle) * middle;
    } else {
      return {radius * normal.x, radius * normal.y, dot(normal, 0.5 * centre_key(piece) - middle)};
    }
  }

  template <class KeyOfPiece>
  void append_sorted(const Buffer<uint32_t>& some, uint32_t axes, KeyOfPiece key_of) {
    if (some.empty()) return;
    const bool by_group = job_.grouping == Grouping::kWithin;
    Buffer<double> keys(call_.memory, axes * some.size());
    Buffer<uint32_t> groups(call_.memory, by_group ? some.size() : 0);
    parallel_for(call_, some.size(), 1024, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
      interrupts.spend(8 * range.size());
      for (uint64_t i = range.begin; i < range.end; ++i) {
        const auto key = key_of(some[i], interrupts);
        for (uint32_t axis = 0; axis < axes; ++axis) keys[axes * i + axis] = key[axis];
        if (by_group) groups[i] = job_.groups[pieces_.rows[some[i]]];
      }
    });
    const Buffer<uint32_t> sorted = hilbert_order({keys, axes}, groups, call_);
    const size_t before = pieces_.order.size();
    pieces_.order.resize(before + some.size());
    parallel_each(call_, some.size(), 8, [&](size_t i) { pieces_.order[before + i] = some[sorted[i]]; });
  }

  const ShapeSet<kSpace>& shapes_;
  const JoinJob& job_;
  const Call& call_;
  // The numbers of all pieces must fit.
  const bool may_cut_ = job_.size() + std::get<Geometries>(job_.b).total_samples() / 2 <= kMaxJoinRows;
  Pieces<kSpace> pieces_;
  Bounds extent_{};
  double squared_length_ = 0;
  double squared_needle_ = 0;
};

}  // namespace

template <SpaceKind kSpace>
Pieces<kSpace> cut_into_pieces(const ShapeSet<kSpace>& shapes, const JoinJob& job, const Call& call) {
  return Cutter<kSpace>(shapes, job, call).cut();
}

template Pieces<kPlane> cut_into_pieces(const ShapeSet<kPlane>&, const JoinJob&, const Call&);
template Pieces<kSphere> cut_into_pieces(const ShapeSet<kSphere>&, const JoinJob&, const Call&);

}  // namespace vs
