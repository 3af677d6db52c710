#include "test/support/brute_force.h"

#include <algorithm>
#include <cmath>

#include "test/support/brute_force_rules.h"
#include "test/support/globe_shapes.h"

namespace vs::test {
namespace {

struct Plane {
  using Sample = Vertex;
  using Gap = double;

  static Gap between(Vertex p, Vertex q) { return (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y); }

  static Gap to_edge(Vertex p, Vertex a, Vertex b) {
    if (const double length2 = between(b, a); length2 > 0) {
      const double t = ((p.x - a.x) * (b.x - a.x) + (p.y - a.y) * (b.y - a.y)) / length2;
      if (0 < t && t < 1) return between(p, {a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)});
    }
    return std::min(between(p, a), between(p, b));
  }

  static Part samples(const Part& part, uint64_t steps) { return samples_of(part, steps); }
  static double distance(Gap gap) { return std::sqrt(gap); }
};

}  // namespace

Part samples_of(const Part& part, uint64_t steps) {
  Part samples;
  for (size_t i = 0; i + 1 < part.size(); ++i) {
    const double dx = (part[i + 1].x - part[i].x) / static_cast<double>(steps);
    const double dy = (part[i + 1].y - part[i].y) / static_cast<double>(steps);
    samples.push_back(part[i]);
    for (uint64_t step = 1; step < steps; ++step) {
      const auto k = static_cast<double>(step);
      samples.push_back({part[i].x + k * dx, part[i].y + k * dy});
    }
  }
  samples.push_back(part.back());
  return samples;
}

double brute_force(const Shape& a, const Shape& b, const CurveOptions& options, uint64_t steps) {
  return options.radius > 0 ? unpruned_on_sphere(a, b, options, steps)
                            : BruteForce(Plane{}, options, steps)(a, b);
}

}  // namespace vs::test
