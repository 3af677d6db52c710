// The smallest cap around up to three vertices takes in the farthest vertex outside of it, until it is around
// all or as large as a hemisphere (Elzinga and Hearn 1972, "Geometrical solutions for some minimax location
// problems").
#include "core/shapes/hemisphere.h"

#include <algorithm>
#include <vector>

#include "core/shapes/one_lane_searches.h"

namespace vs {
namespace {

constexpr double kLeastHeight = 1e-9;

struct Cap {
  Direction3 centre{};
  double height = -1;  // the cosine of its radius
  std::vector<Direction3> rim;
};

// The new vertex is on its rim, with none, one or two of the old ones.
Cap smallest_cap(const std::vector<Direction3>& old, Direction3 added) {
  Cap best;
  const auto consider = [&](Direction3 direction, std::initializer_list<Direction3> rim) {
    if (!(dot(direction, direction) > 0)) return;
    const Direction3 centre =
        std::copysign(1 / std::sqrt(dot(direction, direction)), dot(direction, added)) * direction;
    double height = dot(centre, added);
    for (const Direction3& vertex : old) height = lesser(height, dot(centre, vertex));
    if (height > best.height) best = {centre, height, rim};
  };
  for (size_t i = 0; i < old.size(); ++i) {
    consider(added + old[i], {added, old[i]});
    for (size_t j = 0; j < i; ++j)
      consider(one_lane::cross(old[i] - added, old[j] - added), {added, old[i], old[j]});
  }
  return best;
}

}  // namespace

bool fits_in_hemisphere(const Samples<double, kSphere>& vertices, InterruptCheck& interrupts) {
  Direction3 centre = vertices[0];
  Cap cap;
  while (true) {
    int farthest = 0;
    double height = 1;
    for (int i = 0; i < vertices.count; ++i) {
      interrupts.spend(2);
      if (dot(centre, vertices[i]) < height) height = dot(centre, vertices[farthest = i]);
    }
    if (height > kLeastHeight) return true;
    const double before = cap.rim.empty() ? 1 : cap.height;
    cap = smallest_cap(cap.rim.empty() ? std::vector{centre} : cap.rim, vertices[farthest]);
    if (cap.height <= kLeastHeight || cap.height >= before) return false;
    centre = cap.centre;
  }
}

}  // namespace vs
