// The first piece of an input is two bytes: one chooses the metric, and the other its space and steps.
#include <algorithm>
#include <cmath>

#include "core/coordinate.h"
#include "core/metrics/metric_options.h"
#include "core/points/globe.h"
#include "cpu/geometry_batch.h"
#include "test/faults/fuzz_targets.h"
#include "test/faults/pair_checks.h"
#include "test/faults/stored_tracks.h"
#include "test/support/globe_shapes.h"
#include "test/support/l2_cases.h"

namespace vs::test {
namespace {

constexpr uint64_t kMostCellsMeasured = 3000;

const std::vector<Metric>& all_metrics() {
  static const std::vector<Metric> all = [] {
    std::vector<Metric> metrics;
    for (const char* text : {"l2", "approach", "approach max_gap=3", "hausdorff continuous",
                             "frechet continuous", "frechet continuous partial any_direction"})
      metrics.push_back(parse_metric(text));
    std::ranges::copy(discrete_metrics(), std::back_inserter(metrics));
    return metrics;
  }();
  return all;
}

constexpr size_t kShapes = 0;  // among those

struct Choices {
  explicit Choices(const Bytes& chosen)
      : metric(all_metrics()[std::to_integer<size_t>(chosen[0]) % all_metrics().size()]) {
    const auto bits = std::to_integer<unsigned>(chosen[1]);
    if (bits % 4 == 1 && !metric.continuous) metric.space.radius = kEarthRadius;
    if (metric.is_between_nearest_points()) {
      if (metric.space.kind() == kSphere)
        metric.space.ellipsoid = bits / 4 % 2 == 0 ? Ellipsoid{kEarthRadius, kEarthRadius} : kWgs84Ellipsoid;
      return;
    }
    metric.space.uses_z = bits % 4 == 2;
    if (!metric.is_in_time() && !metric.continuous)
      steps = std::array<uint64_t, 4>{1, 2, 7, kMaxSamples}[bits / 4 % 4];
  }

  Metric metric;
  uint64_t steps = 1;
};

template <class Work>
bool is_accepted(Work work) {
  try {
    work();
  } catch (const Error&) {
    return false;
  }
  return true;
}

// As the point functions read a value.
void measure_points(const Bytes& a, const Bytes& b) {
  static const Globe globe(kWgs84Ellipsoid);
  std::vector<Site> sites;
  for (const Bytes* bytes : {&a, &b}) {
    const SerializedGeometry geometry(*bytes);
    const std::optional<StoredPoints> point = geometry.only_point();
    require(point.has_value() != geometry.is_empty(), "a point and its emptiness disagree");
    if (!point) return;
    if (geometry.has_z()) checked_coordinate(point->coordinate(0, 2));
    const double longitude = checked_coordinate((*point)[0].x);
    const double latitude = checked_coordinate((*point)[0].y);
    if (std::abs(latitude) > 90) return;
    sites.push_back({longitude, latitude, globe.position_of(longitude, latitude)});
  }
  const double distance = globe.distance(sites[0], sites[1]);
  const Globe::Bounds bounds = globe.bounds(sites[0], sites[1]);
  require(bounds.least <= distance && distance <= bounds.greatest, "a geodesic is outside its bounds");
}

// A value that is refused stays in the batch as NULL.
bool add_or_mend(GeometryBatch& batch, const Bytes& bytes, InterruptCheck& interrupts) {
  const uint64_t size = batch.size();
  if (is_accepted([&] { batch.add(SerializedGeometry(bytes), interrupts); })) {
    require(SerializedGeometry(bytes).is_empty() == (batch.view().part_count(size) == 0),
            "a curve's parts and its emptiness disagree");
    return true;
  }
  batch.truncate(size);
  batch.add_null();
  return false;
}

void check_gathered(const Geometries& curves) {
  check_offsets(curves);
  // Densifying may round a last bit upwards.
  const auto is_in_range = [](double value) { return is_coordinate(value * (1 - 1e-15)); };
  for (int axis = 0; axis < curves.axes(); ++axis) {
    const auto values = curves.coordinates(axis);
    require(std::all_of(values.begin(), values.end(), is_in_range), "a sample is out of range");
  }
}

bool take(std::span<const std::byte> input) {
  const std::vector<Bytes> pieces = pieces_of(input);
  if (pieces.size() != 3 || pieces[0].size() != 2) return false;
  const Choices choices(pieces[0]);
  is_accepted([&] { measure_points(pieces[1], pieces[2]); });

  TestCall context({.work_mem = size_t{1} << 20});
  InterruptCheck interrupts(context.call.monitor);
  GeometryBatch batch(context.memory, choices.steps, choices.metric);
  const bool has_first = add_or_mend(batch, pieces[1], interrupts);
  const bool has_both = add_or_mend(batch, pieces[2], interrupts) && has_first;
  check_gathered(batch.view());
  if (!has_both) return false;

  const uint64_t cells = batch.view().sample_count(0) * batch.view().sample_count(1);
  if (cells == 0 || cells > kMostCellsMeasured) return true;
  Budget ample(size_t{1} << 30);
  Metric flat = choices.metric;
  flat.space = {};
  GeometryBatch vertices(ample, 1, flat);
  for (const int piece : {1, 2}) vertices.add(SerializedGeometry(pieces[piece]), interrupts);
  PairChecks(batch.view(), vertices.view(), choices.metric).run();
  return true;
}

Bytes input_of(size_t metric, size_t space_and_steps, const Bytes& a, const Bytes& b) {
  Bytes input;
  add_piece(input, Bytes{static_cast<std::byte>(metric), static_cast<std::byte>(space_and_steps)});
  add_piece(input, a);
  add_piece(input, b);
  return input;
}

void add_shapes(std::vector<Bytes>& inputs) {
  for (const Frame& frame : all_frames()) {
    const std::vector<Geometry> shapes = TouchingShapes(frame, inputs.size()).mixed(8);
    for (size_t i = 0; i < shapes.size(); i += 2) {
      inputs.push_back(input_of(kShapes, frame.is_geography ? 1 + 2 * i : 0, serialize(shapes[i]),
                                serialize(shapes[i + 1])));
    }
  }
}

// Each metric in each space, on values that have Z and M.
void add_tracks(std::vector<Bytes>& inputs) {
  ShapeGenerator generator(2);
  for (size_t i = 0; i < 3 * all_metrics().size(); ++i) {
    const Family family =
        all_metrics()[i / 3].wants_one_part() || i % 2 == 0 ? Family::kSimilar : Family::kManyParts;
    const auto [a, b] = generator.pair(family, generator.between(2, 20), generator.between(2, 5));
    inputs.push_back(
        input_of(i / 3, i % 3, serialize_in_time(geometry_of(a), 0), serialize_in_time(geometry_of(b), 1)));
  }
}

std::vector<Bytes> seeds() {
  ShapeGenerator generator(1);
  std::vector<Geometry> geometries = every_type().members;
  geometries.push_back(every_type());
  geometries.push_back(geometry_of({{{1, 2}}}));
  geometries.push_back(geometry_of({{{-179, -2}}}));
  geometries.push_back({GeometryType::kCompoundCurve,
                        {},
                        {{GeometryType::kCircularString, {{{0, 0}, {1, 0.1}, {2, 0}}}},
                         {GeometryType::kLine, {{{2, 0}, {3, 3}}}}}});
  for (const Family family : all_families()) {
    const auto [a, b] = generator.pair(family, generator.between(1, 40), generator.between(1, 20));
    geometries.insert(geometries.end(), {geometry_of(a), geometry_of(b)});
  }
  const std::vector<Layout> layouts = all_layouts();
  std::vector<Bytes> inputs;
  const auto stored = [&](size_t i) {
    return serialize(geometries[i % geometries.size()], layouts[5 * i % layouts.size()]);
  };
  for (size_t i = 0; i < 2 * geometries.size(); ++i) {
    const size_t metric = i % 3 == 0 ? kShapes : generator.between(3, all_metrics().size() - 1);
    inputs.push_back(
        input_of(metric, i / geometries.size() + 4 * generator.between(0, 2), stored(i), stored(i + 1)));
  }
  add_shapes(inputs);
  add_tracks(inputs);
  return inputs;
}

}  // namespace

const FuzzTarget kGeometryTarget{seeds, take};

}  // namespace vs::test
