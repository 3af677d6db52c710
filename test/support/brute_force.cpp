#include "test/support/brute_force.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace vs::test {
namespace {

constexpr double kUnreachable = std::numeric_limits<double>::infinity();

struct Edge {
  Vertex start;
  Vertex end;
};

Part all_samples(const Shape& shape, uint64_t steps) {
  Part all;
  for (const Part& part : shape) {
    const Part samples = samples_of(part, steps);
    all.insert(all.end(), samples.begin(), samples.end());
  }
  return all;
}

double squared(Vertex p, Vertex q) { return (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y); }

double squared(Vertex p, const Edge& edge) {
  const auto [a, b] = edge;
  if (const double length2 = squared(b, a); length2 > 0) {
    const double t = ((p.x - a.x) * (b.x - a.x) + (p.y - a.y) * (b.y - a.y)) / length2;
    if (0 < t && t < 1) return squared(p, Vertex{a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)});
  }
  return std::min(squared(p, a), squared(p, b));
}

// Every second edge of a part runs backwards, which puts the last bits where PostGIS has them.
std::vector<Edge> edges_of(const Shape& shape) {
  std::vector<Edge> edges;
  for (const Part& part : shape) {
    if (part.size() == 1) edges.push_back({part[0], part[0]});
    for (size_t i = 0; i + 1 < part.size(); ++i) {
      edges.push_back(i % 2 == 0 ? Edge{part[i], part[i + 1]} : Edge{part[i + 1], part[i]});
    }
  }
  return edges;
}

template <class Target>
double farthest_from(const Part& samples, const std::vector<Target>& targets) {
  double farthest = 0;
  for (const Vertex sample : samples) {
    double nearest = kUnreachable;
    for (const Target& target : targets) nearest = std::min(nearest, squared(sample, target));
    farthest = std::max(farthest, nearest);
  }
  return farthest;
}

double squared_hausdorff(const Shape& a, const Shape& b, const CurveOptions& options, uint64_t steps) {
  const auto one_way = [&](const Shape& from, const Shape& to) {
    const Part samples = all_samples(from, steps);
    return options.vertices_only ? farthest_from(samples, all_samples(to, steps))
                                 : farthest_from(samples, edges_of(to));
  };
  return std::max(one_way(a, b), options.directed ? 0 : one_way(b, a));
}

// Column 0 and the first `above` lie outside the table. A walk starts from those of them that are 0.
double cheapest_coupling(const Part& ps, const Part& qs, Partial partial) {
  std::vector<double> above(qs.size() + 1, partial == Partial::kAny ? 0 : kUnreachable);
  std::vector<double> row(above.size());
  above[0] = 0;
  for (const Vertex p : ps) {
    row[0] = kUnreachable;
    for (size_t j = 1; j < row.size(); ++j) {
      row[j] = std::max(squared(p, qs[j - 1]), std::min(std::min(above[j - 1], above[j]), row[j - 1]));
    }
    std::swap(above, row);
  }
  return partial == Partial::kNone ? above.back() : *std::min_element(above.begin(), above.end());
}

double squared_frechet(const Shape& a, const Shape& b, const CurveOptions& options, uint64_t steps) {
  const Part ps = all_samples(a, steps);
  const Part qs = all_samples(b, steps);
  const double forwards = cheapest_coupling(ps, qs, options.partial);
  if (!options.any_direction) return forwards;
  return std::min(forwards, cheapest_coupling(ps, Part(qs.rbegin(), qs.rend()), options.partial));
}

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
  if (a.empty() || b.empty()) return std::numeric_limits<double>::quiet_NaN();
  return std::sqrt(options.measure == Measure::kHausdorff ? squared_hausdorff(a, b, options, steps)
                                                          : squared_frechet(a, b, options, steps));
}

}  // namespace vs::test
