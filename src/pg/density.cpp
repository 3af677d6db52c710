#include "pg/density.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace vs::pg {
namespace {

// PostGIS's ND_STATS. The cells follow it, with x running fastest.
struct GridHeader {
  float dimensions;
  std::array<float, 4> cells;
  std::array<float, 4> low;
  std::array<float, 4> high;
  float table_rows;
  float sampled_rows;
  std::array<float, 4> other_counts;
};

// In cells from the grid's edge, and never outside it.
double on_grid(double value, double low, double high, int cells) {
  if (value <= low || value >= high) return value <= low ? 0 : cells;
  return (value - low) / (high - low) * cells;
}

}  // namespace

Density::Density(Box<double> extent, Point<int> cells, Budget& memory)
    : extent_(extent), cells_(cells), sums_(memory, static_cast<size_t>(cells.x + 1) * (cells.y + 1)) {
  std::fill(sums_.begin(), sums_.end(), 0.0);
}

std::optional<Density> Density::read(std::span<const float> numbers, Budget& memory) {
  GridHeader header{};
  if (numbers.size_bytes() <= sizeof header) return std::nullopt;
  std::memcpy(&header, numbers.data(), sizeof header);
  const std::span<const float> cells = numbers.subspan(sizeof header / sizeof(float));
  const Box<double> extent{{header.low[0], header.low[1]}, {header.high[0], header.high[1]}};
  const bool is_sound = header.dimensions == 2 && header.cells[0] >= 1 && header.cells[1] >= 1 &&
                        double{header.cells[0]} * header.cells[1] <= static_cast<double>(cells.size()) &&
                        header.sampled_rows > 0 &&
                        std::isfinite(extent.high.x - extent.low.x + extent.high.y - extent.low.y);
  if (!is_sound) return std::nullopt;

  Density density(extent, {static_cast<int>(header.cells[0]), static_cast<int>(header.cells[1])}, memory);
  const float* cell = cells.data();
  for (int y = 1; y <= density.cells_.y; ++y) {
    double in_row = 0;
    for (int x = 1; x <= density.cells_.x; ++x) {
      in_row += *cell++ / header.sampled_rows;
      density.sum(x, y) = density.sum(x, y - 1) + in_row;
    }
  }
  return density;
}

double Density::share_below(Point<double> corner) const {
  const double u = on_grid(corner.x, extent_.low.x, extent_.high.x, cells_.x);
  const double v = on_grid(corner.y, extent_.low.y, extent_.high.y, cells_.y);
  const int x = std::min(static_cast<int>(u), cells_.x - 1);
  const int y = std::min(static_cast<int>(v), cells_.y - 1);
  return std::lerp(std::lerp(sum(x, y), sum(x + 1, y), u - x),
                   std::lerp(sum(x, y + 1), sum(x + 1, y + 1), u - x), v - y);
}

double Density::share_in(Box<double> box) const {
  return share_below(box.high) - share_below({box.low.x, box.high.y}) - share_below({box.high.x, box.low.y}) +
         share_below(box.low);
}

double Density::share_near(const Density& other, double distance) const {
  double share = 0;
  for (int y = 0; y < cells_.y; ++y) {
    for (int x = 0; x < cells_.x; ++x) {
      const double own = sum(x + 1, y + 1) - sum(x, y + 1) - sum(x + 1, y) + sum(x, y);
      if (own <= 0) continue;
      const Point<double> centre{std::lerp(extent_.low.x, extent_.high.x, (x + 0.5) / cells_.x),
                                 std::lerp(extent_.low.y, extent_.high.y, (y + 0.5) / cells_.y)};
      share += own * other.share_in({{centre.x - distance, centre.y - distance},
                                     {centre.x + distance, centre.y + distance}});
    }
  }
  return share;
}

}  // namespace vs::pg
