// The points of a cell are all within eps of each other. So those of a full cell are core points unmeasured,
// and one near pair unites two cells. See Gunawan, "A faster algorithm for DBSCAN" (2013).
#include "core/clusters/dbscan_grid.h"

#include <array>
#include <numbers>

#include "core/parallel.h"
#include "core/radix_sort.h"

namespace vs {
namespace {

class Grid {
 public:
  Grid(SelfJoin& join, double eps, uint32_t min_points, RowForest& forest)
      : join_(join), limit_(squared_limit(eps)), min_points_(min_points), forest_(forest) {}

  // False where rounding could put a point further from its cell than the margin of their side allows.
  bool fill(const Points& points, double eps) {
    constexpr double kMostCells = 0x1p26;
    const double side = eps / std::numbers::sqrt2 * (1 - 0x1p-20);
    const auto point = [&](size_t row) {
      return Point<double>{points.coordinates[2 * row], points.coordinates[2 * row + 1]};
    };
    Box<double> box = empty_box<double>();
    join_.each(join_.size(), [&](uint32_t row) { box = joint_box(box, {point(row), point(row)}); });
    const Point<double> cells = (1 / side) * (box.high - box.low);
    if (!(eps > 1e-100 && eps < 1e100 && cells.x < kMostCells && cells.y < kMostCells)) return false;

    width_ = static_cast<uint64_t>(cells.x) + 1 + 2 * kReach;
    Buffer<uint64_t> keys(join_.memory(), join_.size());
    join_.each(join_.size(), [&](uint32_t row) {
      const Point<double> cell = (1 / side) * (point(row) - box.low);
      keys[row] = static_cast<uint64_t>(cell.y) * width_ + static_cast<uint64_t>(cell.x);
    });
    const Buffer<uint32_t> rows = sort_keys(keys, join_.call());
    members_.resize(rows.size());
    join_.each(rows.size(), [&](uint32_t i) {
      members_[i] = {point(rows[i]), rows[i], false};
      if (i == 0 || keys[i] != keys[i - 1]) cells_.push_back({static_cast<int64_t>(keys[i]), i, kNoRow});
    });
    cells_.push_back({std::numeric_limits<int64_t>::max(), join_.size(), kNoRow});
    return true;
  }

  // Whether the points of the cells that are not full would use up the work even if all around were near.
  bool is_hopeless() {
    uint64_t least_work = 0;
    for_each_cell([&](uint64_t cell, const Around& around) {
      const uint64_t own = members_of({cell, cell + 1}).size();
      if (own >= min_points_) return;
      uint64_t others = 0;
      for (const Range& cells : around) others += others < min_points_ ? members_of(cells).size() : 0;
      least_work += own * others;
    });
    return least_work > static_cast<uint64_t>(work_left_);
  }

  void find_cores() {
    for_each_cell([&](uint64_t cell, const Around& around) {
      const std::span<Member> own = members_of({cell, cell + 1});
      uint32_t& first_core = cells_[cell].first_core;
      for (Member& member : own) {
        member.is_core = own.size() >= min_points_ || has_enough_neighbors(member, around);
        if (member.is_core && first_core == kNoRow) first_core = member.row;
        forest_.links[member.row] = member.is_core ? first_core : kNoRow;
        if (!spend(1)) return;
      }
    });
  }

  void link_cells() {
    for_each_cell([&](uint64_t cell, const Around& around) {
      for (const Range& others : around) {
        for (uint64_t other = others.begin; other < std::min(others.end, cell); ++other)
          unite_if_near(cell, other);
      }
      for (const Member& member : members_of({cell, cell + 1})) {
        if (!member.is_core) forest_.links[member.row] = nearest_core(member, around);
        if (!spend(1)) return;
      }
    });
  }

  [[nodiscard]] bool ran_out() const { return work_left_ < 0; }

 private:
  static constexpr int64_t kReach = 2;  // in cells
  static constexpr int64_t kWorkForEachPoint = 128;

  struct Member {
    Point<double> point;
    uint32_t row;
    bool is_core;
  };

  struct Cell {
    int64_t key;
    uint32_t first_member;  // they are in the order of their rows
    uint32_t first_core;    // as a row
  };

  // The cells within reach of one, for each line of the grid. The nearest lines come first.
  using Around = std::array<Range, 2 * kReach + 1>;

  bool spend(uint64_t distances) {
    join_.interrupts().spend(2 * distances);
    return (work_left_ -= static_cast<int64_t>(distances)) >= 0;
  }

  std::span<Member> members_of(Range cells) {
    return {members_.data() + cells_[cells.begin].first_member,
            members_.data() + cells_[cells.end].first_member};
  }

  template <class Visit>
  void for_each_cell(Visit visit) {
    constexpr std::array kLines{0, -1, 1, -2, 2};
    const double share_of_member = 1.0 / join_.size();
    Around around{};
    for (uint64_t cell = 0; cell + 1 < cells_.size() && !ran_out(); ++cell) {
      join_.interrupts().set_share_done(cells_[cell].first_member * share_of_member);
      join_.interrupts().spend(64);
      for (size_t i = 0; i < around.size(); ++i) {
        const int64_t middle = cells_[cell].key + kLines[i] * static_cast<int64_t>(width_);
        while (cells_[around[i].begin].key < middle - kReach) ++around[i].begin;
        while (cells_[around[i].end].key <= middle + kReach) ++around[i].end;
      }
      visit(cell, around);
    }
    join_.interrupts().set_share_done(0);
  }

  bool has_enough_neighbors(const Member& member, const Around& around) {
    uint32_t count = 0;
    for (const Range& cells : around) {
      const std::span<const Member> others = members_of(cells);
      if (!spend(others.size())) return false;
      for (const Member& other : others)
        count += squared_distance(member.point, other.point) <= limit_ ? 1 : 0;
      if (count >= min_points_) return true;
    }
    return false;
  }

  void unite_if_near(uint64_t first, uint64_t second) {
    const uint32_t a = cells_[first].first_core;
    const uint32_t b = cells_[second].first_core;
    if (a == kNoRow || b == kNoRow || forest_.root_of(a) == forest_.root_of(b)) return;
    for (const Member& p : members_of({first, first + 1})) {
      for (const Member& q : members_of({second, second + 1})) {
        if (!spend(1)) return;
        if (p.is_core && q.is_core && squared_distance(p.point, q.point) <= limit_)
          return forest_.unite(a, b);
      }
    }
  }

  uint32_t nearest_core(const Member& member, const Around& around) {
    Match best{0, kNoRow, kInfinity<double>};
    for (const Range& cells : around) {
      if (!spend(members_of(cells).size())) break;
      for (const Member& other : members_of(cells)) {
        const double squared = squared_distance(member.point, other.point);
        if (!other.is_core || squared > limit_) continue;
        if (const Match match{0, other.row, std::sqrt(squared)}; comes_before(match, best)) best = match;
      }
    }
    return best.b;
  }

  SelfJoin& join_;
  const double limit_;
  const uint32_t min_points_;
  RowForest& forest_;
  int64_t work_left_ = kWorkForEachPoint * join_.size();
  uint64_t width_ = 0;  // of the grid, with room between its lines
  Buffer<Member> members_{join_.memory()};
  Buffer<Cell> cells_{join_.memory()};  // those with members, in order, and one that is past them all
};

}  // namespace

bool link_on_grid(SelfJoin& join, double eps, uint32_t min_points, RowForest& forest) {
  const auto* const points = std::get_if<Points>(&join.values());
  if (points == nullptr || points->dimensions != 2 || join.metric() != Metric{}) return false;
  Grid grid(join, eps, min_points, forest);
  join.begin_stage(0, 0);
  if (!grid.fill(*points, eps) || grid.is_hopeless()) return false;
  // The second half is left for the searches, in case the grid runs out.
  join.begin_stage(0, 0.2);
  grid.find_cores();
  join.begin_stage(0.2, 0.5);
  grid.link_cells();
  join.begin_stage(0.5, 0.5);
  return !grid.ran_out();
}

}  // namespace vs
