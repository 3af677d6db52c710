// The tree is the engines' own, over geocentric positions. Chords prune it where they can. Far from the probe
// they are up to 0.56% unsure of the distance, so the latest geodesic prunes too, as a Landmark.
#include "cpu/points/globe_tree.h"

#include <algorithm>
#include <optional>

#include "core/bits.h"

namespace vs {
namespace {

constexpr int kAxes = 3;
// The level of the points themselves, below that of the leaves.
constexpr int kPoints = -1;

}  // namespace

// One probe's traversal of the tree. A member is a node or a point, and has an index on its level.
class GlobeTree::Traversal {
 public:
  Traversal(const GlobeTree& owner, const Site& probe, const ResultSet& results, InterruptCheck& interrupts)
      : owner_(owner),
        globe_(owner.globe_),
        tree_(owner.tree_),
        probe_(probe),
        wanted_{results.reach(), results.excludes_coincident(), results.filter()},
        positions_(tree_.positions_for(wanted_)),
        interrupts_(interrupts) {}

  // Takes a block's members in the order of their lower bounds, which each new landmark may raise.
  void rank(int level, uint32_t block, double floor, ResultSet& results) {
    struct Member {
      Match best_case;
      GeocentricBox box;
    };
    std::array<Member, kLeafPoints> members;
    Member* end = members.data();
    const PositionRange all = members_of(level, block);
    for (uint32_t i = all.begin; i < all.end; ++i) {
      const NodeSummary summary = summary_of(level, i);
      if (summary.has_none_for(wanted_.filter)) continue;
      const GeocentricBox box = box_of(level, i);
      if (wanted_.exclude_coincident && box.low == probe_.position && box.high == box.low) continue;
      *end++ = {{i, summary.first_tie_rank, greater(floor, globe_.least_distance(probe_.position, box))},
                box};
    }
    const auto key = [](const Member& member) {
      return std::pair(member.best_case.distance, member.best_case.b);
    };
    const auto is_hopeless = [&](const Member& member) {
      return key(member) >= std::pair(results.reach(), results.last_tie_rank());
    };
    for (uint64_t landmarks_used = 0;;) {
      interrupts_.spend(Globe::kCostOfBounds * (1 + end - members.data()));
      end = std::remove_if(members.data(), end, is_hopeless);
      if (std::exchange(landmarks_used, landmarks_) != landmarks_) {
        for (Member& member : std::span(members.data(), end)) {
          member.best_case.distance =
              greater(member.best_case.distance, globe_.least_distance(landmark_, member.box));
        }
        continue;
      }
      if (end == members.data()) return;
      Member next = std::exchange(*std::ranges::min_element(members.data(), end, {}, key), end[-1]);
      --end;
      auto [index, tie_rank, least] = next.best_case;
      const Site site = first_site(level, index);
      if (!is_measured(site) && bounds_of(site, next.box).least > results.reach()) continue;
      if (next.box.low == next.box.high) least = next.best_case.distance = measure(site);
      if (level == kPoints) {
        results.offer(least, tie_rank);
      } else if (!is_hopeless(next)) {
        rank(level - 1, index, least, results);
      }
    }
  }

  // The limit is a distance here. Pairs with a chord up to `inner` are within it, and none beyond `outer`.
  int64_t weight(int level, uint32_t block, double inner, double outer) {
    int64_t sum = 0;
    const PositionRange all = members_of(level, block);
    interrupts_.spend(8 * all.size());
    if (level == kPoints) return weight_of_points(all, inner, outer);
    for (uint32_t i = all.begin; i < all.end; ++i) {
      const GeocentricBox box = box_of(level, i);
      const double nearest = box.nearest_chord(probe_.position);
      if (nearest > outer) continue;
      const double farthest = box.farthest_chord(probe_.position);
      std::optional<bool> counts;
      if (nearest == 0 && wanted_.exclude_coincident) {
        if (farthest == 0) continue;
      } else if (farthest <= inner) {
        counts = true;
      } else if (nearest > inner || farthest <= outer || globe_.is_opposite(probe_.position, box)) {
        counts = is_within(level, i, box);
      }
      const NodeSummary node = summary_of(level, i);
      if (counts == false || node.has_none_for(wanted_.filter)) continue;
      sum += counts == true && node.has_all_for(wanted_.filter) ? node.weight
                                                                : weight(level - 1, i, inner, outer);
    }
    return sum;
  }

 private:
  // They are of one leaf, and so mostly lie on both sides of the limit, where a branch for each would be
  // slow.
  int64_t weight_of_points(PositionRange points, double inner, double outer) {
    const double too_near = wanted_.exclude_coincident ? 0 : -1;
    unsigned sure = 0;
    unsigned possible = 0;
    for (uint32_t i = points.end; i-- > points.begin;) {
      const double chord = chord_between(probe_.position, box_of(kPoints, i).low);
      sure = 2 * sure + (chord <= inner ? 1 : 0);
      possible =
          2 * possible + (static_cast<unsigned>(chord <= outer) & static_cast<unsigned>(chord > too_near));
    }
    unsigned near = possible & sure;
    for (unsigned open = possible & ~sure; open != 0; open &= open - 1) {
      const uint32_t i = points.begin + lowest_bit(open);
      if (*is_within(kPoints, i, box_of(kPoints, i))) near |= 1U << lowest_bit(open);
    }
    int64_t sum = 0;
    for (; near != 0; near &= near - 1) {
      const NodeSummary point = summary_of(kPoints, points.begin + lowest_bit(near));
      sum += point.has_none_for(wanted_.filter) ? 0 : point.weight;
    }
    return sum;
  }

  // Whether all of a member is within the limit or none of it. It is always known for a single position.
  std::optional<bool> is_within(int level, uint32_t index, const GeocentricBox& box) {
    interrupts_.spend(Globe::kCostOfBounds);
    if (landmarks_ > 0 && globe_.least_distance(landmark_, box) > wanted_.limit) return false;
    if (landmarks_ > 0 && globe_.greatest_distance(landmark_, box) <= wanted_.limit) return true;
    const Site site = first_site(level, index);
    const Globe::Bounds bounds = bounds_of(site, box);
    if (bounds.greatest <= wanted_.limit || bounds.least > wanted_.limit)
      return bounds.least <= wanted_.limit;
    return box.low == box.high ? std::optional(measure(site) <= wanted_.limit) : std::nullopt;
  }

  [[nodiscard]] Globe::Bounds bounds_of(const Site& member, const GeocentricBox& box) const {
    return box.low == box.high ? globe_.bounds(probe_, member) : globe_.bounds(probe_, member, box);
  }

  [[nodiscard]] bool is_measured(const Site& site) const {
    return landmarks_ > 0 && landmark_.position == site.position;
  }

  double measure(const Site& site) {
    if (!globe_.needs_geodesic(chord_between(probe_.position, site.position)))
      return globe_.distance(probe_, site);
    if (!is_measured(site)) {
      interrupts_.spend(Globe::kCostOfDistance);
      landmark_ = globe_.landmark(probe_, site);
      ++landmarks_;
    }
    return landmark_.distance;
  }

  static int shift_of(int level) { return level == kPoints ? 0 : kLeafBits + kSiblingBits * level; }

  // Gives only the members that hold a position which the probe can match.
  [[nodiscard]] PositionRange members_of(int level, uint32_t block) const {
    if (positions_.size() == 0) return {};
    const uint32_t width = level == kPoints ? kLeafPoints : kSiblings;
    return {std::max(block * width, positions_.begin >> shift_of(level)),
            std::min((block + 1) * width, ((positions_.end - 1) >> shift_of(level)) + 1)};
  }

  [[nodiscard]] NodeSummary summary_of(int level, uint32_t index) const {
    return tree_.member_summary(level + 1, index);
  }

  [[nodiscard]] VS_INLINE GeocentricBox box_of(int level, uint32_t index) const {
    if (level == kPoints) {
      const double* const x = tree_.leaf_axis(index / kLeafPoints, 0, kAxes) + index % kLeafPoints;
      const Geocentric position{x[0], x[kLeafPoints], x[size_t{2} * kLeafPoints]};
      return {position, position};
    }
    const uint32_t node = tree_.node(level, index);
    const auto side = [&](int axis, int offset) {
      return tree_.low_sides(node / kSiblings, axis, kAxes)[node % kSiblings + offset];
    };
    return {{side(0, 0), side(1, 0), side(2, 0)},
            {side(0, kSiblings), side(1, kSiblings), side(2, kSiblings)}};
  }

  [[nodiscard]] Site first_site(int level, uint32_t index) const {
    const uint32_t tie_rank = tree_.tie_ranks[index << shift_of(level)];
    return owner_.sites_[owner_.rows_by_tie_rank_.empty() ? tie_rank : owner_.rows_by_tie_rank_[tie_rank]];
  }

  const GlobeTree& owner_;
  const Globe& globe_;
  const PointTree& tree_;
  const Site probe_;
  const Neighborhood wanted_;
  const PositionRange positions_;
  InterruptCheck& interrupts_;
  Landmark landmark_{};
  uint64_t landmarks_ = 0;  // so far
};

GlobeTree::GlobeTree(const Globe& globe, const Sites& sites, std::span<const uint32_t> rows_by_tie_rank,
                     const JoinJob& job, const Call& call)
    : globe_(globe),
      sites_(sites),
      rows_by_tie_rank_(rows_by_tie_rank),
      index_(build_point_index({{}, sites.positions(), call}, rows_of(job), call)) {}

void GlobeTree::find(const Site& probe, ResultSet& results, InterruptCheck& interrupts) const {
  Traversal traversal(*this, probe, results, interrupts);
  if (!results.wants_total()) return traversal.rank(tree_.top, 0, 0, results);
  const double distance = results.reach();
  results.add_weight(
      traversal.weight(tree_.top, 0, globe_.inner_chord(distance), globe_.outer_chord(distance)));
}

}  // namespace vs
