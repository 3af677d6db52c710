// Each node splits its pieces at the median, in space and in time by turns. So no length is ever compared
// with a duration, and an outlier in either costs nothing.
#include "core/tracks/track_tree.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/error.h"

namespace vs {
namespace {

constexpr int kTime = 3;  // as an axis

double low_of(const Extent& extent, int axis) { return axis == kTime ? extent.start : extent.box.low[axis]; }
double high_of(const Extent& extent, int axis) { return axis == kTime ? extent.end : extent.box.high[axis]; }

Extent middle_of(const Extent& extent) {
  const Position place = 0.5 * (extent.box.low + extent.box.high);
  const double time = 0.5 * (extent.start + extent.end);
  return {{place, place}, time, time};
}

// An axis loses its turn where the pieces are so long on it that both halves would cover most of the node.
int axis_to_split(const Extent& node, const Extent& middles, int depth) {
  const auto side = [](const Extent& extent, int axis) {
    return high_of(extent, axis) - low_of(extent, axis);
  };
  const auto spread = [&](int axis) {
    return side(middles, axis) > 0 ? side(middles, axis) / side(node, axis) : 0;
  };
  int widest = 0;
  for (int axis = 1; axis < kTime; ++axis)
    widest = side(middles, axis) > side(middles, widest) ? axis : widest;
  const auto [due, other] = depth % 3 == 1 ? std::pair(kTime, widest) : std::pair(widest, kTime);
  return 2 * spread(due) >= spread(other) ? due : other;
}

class TreeBuilder {
 public:
  TreeBuilder(const JoinJob& job, std::span<const TrackPiece> pieces, std::span<TrackNode> nodes,
              Budget& memory)
      : job_(job), pieces_(pieces), nodes_(nodes), order_(memory, pieces.size()) {}

  void build(const Call& call) {
    constexpr int kSerialLevels = 6;
    InterruptCheck serial(call.monitor);
    for (uint32_t i = 0; i < order_.size(); ++i) {
      serial.spend(2);
      order_[i].piece = i;
    }
    std::vector<Subtree> below;
    fill({0, order_, 0}, serial, [&](const Subtree& subtree) {
      if (subtree.depth == kSerialLevels) below.push_back(subtree);
      return subtree.depth < kSerialLevels;
    });
    parallel_for(call, below.size(), 1, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
      fill(below[range.begin], interrupts, [](const Subtree& /*subtree*/) { return true; });
    });
  }

 private:
  struct Entry {
    double key;
    uint32_t piece;
  };

  struct Subtree {
    uint32_t root;
    std::span<Entry> entries;
    int depth;
  };

  [[nodiscard]] TrackNode leaf_of(const Entry& entry) const {
    const TrackPiece& piece = pieces_[entry.piece];
    return {piece.extent, RowsBelow::of(job_.tie_rank(piece.track), job_.group(piece.track)), 0, piece.track};
  }

  template <class IsDue>
  void fill(const Subtree& subtree, InterruptCheck& interrupts, const IsDue& is_due) {
    if (!is_due(subtree)) return;
    const auto& [root, entries, depth] = subtree;
    TrackNode node = leaf_of(entries.front());
    Extent middles = middle_of(node.extent);
    for (const Entry& entry : entries.subspan(1)) {
      interrupts.spend(16);
      const TrackNode leaf = leaf_of(entry);
      node.extent = joint_extent(node.extent, leaf.extent);
      node.rows.add(leaf.rows);
      middles = joint_extent(middles, middle_of(leaf.extent));
    }
    const auto half = static_cast<uint32_t>(entries.size() / 2);
    if (half > 0) node.second_child = root + 2 * half;
    nodes_[root] = node;
    if (half == 0) return;
    if (entries.size() > 2) split(entries, axis_to_split(node.extent, middles, depth), interrupts);
    fill({root + 1, entries.first(half), depth + 1}, interrupts, is_due);
    fill({node.second_child, entries.subspan(half), depth + 1}, interrupts, is_due);
  }

  void split(std::span<Entry> entries, int axis, InterruptCheck& interrupts) const {
    for (Entry& entry : entries) {
      interrupts.spend(8);
      const Extent& extent = pieces_[entry.piece].extent;
      const double key = low_of(extent, axis) + high_of(extent, axis);
      entry.key = std::isnan(key) ? 0 : key;  // a client of the service can write anything
    }
    std::nth_element(entries.begin(), entries.begin() + entries.size() / 2, entries.end(),
                     [&](const Entry& a, const Entry& b) {
                       interrupts.spend(4);
                       return a.key != b.key ? a.key < b.key : a.piece < b.piece;
                     });
  }

  const JoinJob& job_;
  const std::span<const TrackPiece> pieces_;
  const std::span<TrackNode> nodes_;
  Buffer<Entry> order_;
};

}  // namespace

Index build_track_index(const JoinJob& job, const Call& call) {
  const SubMonitor preparing(call, 0, 0);
  Index index;
  const CutTracks& tracks =
      index.keep(CutTracks(std::get<Geometries>(job.b), std::get<Metric>(job.measure).space, call));
  const std::span<const TrackPiece> pieces = tracks.pieces();
  if (pieces.size() > kMaxJoinRows) {
    throw Error(Cause::kLimit, "tracks have too many pieces for one join",
                concat("They have ", pieces.size(), ", and the limit is ", kMaxJoinRows, "."),
                "Split side b, and rank the matches of all parts again.");
  }
  auto& nodes = index.keep(Buffer<TrackNode>(call.memory, 2 * pieces.size() - 1));
  TreeBuilder(job, pieces, nodes, call.memory).build(preparing.call);
  index.add(tracks.chains(), tracks.chain_starts(), nodes);
  return index;
}

}  // namespace vs
