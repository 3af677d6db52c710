// The reader, from stored bytes to offset buffers.
#include "core/gserialized.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/metrics/metric_options.h"
#include "core/metrics/registry.h"
#include "cpu/geometry_batch.h"
#include "test/faults/fuzz_targets.h"
#include "test/support/gserialized_writer.h"
#include "test/support/random_jobs.h"
#include "test/support/stopping_monitor.h"
#include "test/support/thrown_cause.h"

namespace vs::test {
namespace {

using testing::AnyOf;
using testing::ElementsAreArray;
using enum GeometryType;

void add_to(GeometryBatch& batch, std::span<const std::byte> bytes) {
  NullMonitor monitor;
  InterruptCheck interrupts(monitor);
  batch.add(SerializedGeometry(bytes), interrupts);
}

Shape gathered(std::span<const std::byte> bytes, uint64_t steps = 1) {
  Budget budget(size_t{16} << 20);
  GeometryBatch batch(budget, steps);
  add_to(batch, bytes);
  check_offsets(batch.view());
  return shape_of(batch.view(), 0);
}

std::optional<Cause> refusal_of(const Bytes& bytes, uint64_t steps = 1) {
  return thrown_cause([&] { gathered(bytes, steps); });
}

Geometry nested(int collections) {
  Geometry geometry{kPoint, {{{1, 2}}}};
  for (int depth = 0; depth < collections; ++depth) {
    Geometry outer{kCollection};
    outer.members.push_back(std::move(geometry));
    geometry = std::move(outer);
  }
  return geometry;
}

TEST(Reader, FindsThePartsInEveryLayout) {
  const auto [geometry, parts] = straight_types();
  for (const Layout& layout : all_layouts()) {
    const Bytes bytes = serialize(geometry, layout);
    EXPECT_EQ(gathered(bytes), parts) << "flags " << std::to_integer<int>(bytes[3]);
  }
}

TEST(Reader, ReadsAtAnyAlignment) {
  const auto [geometry, parts] = straight_types();
  Bytes bytes = serialize(geometry);
  for (size_t shift = 1; shift < 8; ++shift) {
    bytes.insert(bytes.begin(), std::byte{0});
    EXPECT_EQ(gathered(std::span(bytes).subspan(shift)), parts);
  }
}

TEST(Reader, ReadsTheSrid) {
  for (const int32_t srid : {0, 1, 4326, 65536, 999999}) {
    const Bytes bytes = serialize({kPoint}, {.srid = srid});
    EXPECT_EQ(SerializedGeometry(bytes).srid(), srid);
  }
}

TEST(Reader, CallsAGeometryEmptyOnlyIfAllItsMembersAre) {
  Geometry geometry{kCollection, {}, {{kPoint}, {kPolygon, {{}}}, {kMultiLine, {}, {{kLine}}}}};
  const Bytes empty = serialize(geometry);
  EXPECT_TRUE(SerializedGeometry(empty).is_empty());
  EXPECT_EQ(gathered(empty), Shape{});

  geometry.members.push_back(nested(2));
  const Bytes filled = serialize(geometry);
  EXPECT_FALSE(SerializedGeometry(filled).is_empty());
}

TEST(Reader, RefusesEveryTruncation) {
  for (const Layout& layout :
       {Layout{.version = 1}, Layout{.has_z = true, .has_box = true, .has_extended_flags = true}}) {
    const Bytes whole = serialize(every_type(), layout);
    for (size_t size = 0; size < whole.size(); ++size) {
      ASSERT_EQ(refusal_of(Bytes(whole.data(), whole.data() + size)), Cause::kCorruptData)
          << size << " bytes";
    }
  }
}

TEST(Reader, GivesTheRightAnswerOrAnErrorForMutatedBytes) {
  constexpr int kRounds = 20'000;
  EXPECT_THAT(accepted_mutants(kGeometryTarget, kRounds),
              testing::AllOf(testing::Gt(0), testing::Lt(kRounds)));
}

TEST(Reader, TakesCollections256DeepAndNoDeeper) {
  EXPECT_EQ(gathered(serialize(nested(256))), (Shape{{{1, 2}}}));
  EXPECT_EQ(refusal_of(serialize(nested(257))), Cause::kLimit);
}

TEST(Reader, RefusesNurbsAndPolyhedralSurfaces) {
  const Geometry nurbs{kNurbs, {ring(0)}};
  const Geometry surface{kPolyhedralSurface, {}, {{kPolygon, {ring(0)}}}};
  for (const Geometry& geometry : {nurbs, surface}) {
    EXPECT_EQ(refusal_of(serialize(geometry)), Cause::kUnsupported);
    EXPECT_EQ(refusal_of(serialize({kCollection, {}, {nested(0), geometry}})), Cause::kUnsupported);
  }
}

TEST(Reader, RefusesMalformedBodies) {
  const auto is_refusal = AnyOf(Cause::kCorruptData, Cause::kUnsupported);
  EXPECT_THAT(refusal_of(serialize({GeometryType{0}})), is_refusal);
  EXPECT_THAT(refusal_of(serialize({GeometryType{99}})), is_refusal);
  EXPECT_THAT(refusal_of(serialize({kCircularString, {ring(0)}})), is_refusal);
}

TEST(GeometryBatch, RefusesCoordinatesThatAreNotFiniteOrAbove1e150) {
  for (const double bad :
       {std::nan(""), kInfinity<double>, -kInfinity<double>, std::nextafter(1e150, 2e150), -2e150}) {
    for (size_t at = 0; at < 20; ++at) {
      Part line(20, {1e150, -1e150});
      ASSERT_EQ(refusal_of(serialize({kLine, {line}})), std::nullopt);
      (at % 2 == 0 ? line[at].x : line[at].y) = bad;
      EXPECT_EQ(refusal_of(serialize({kLine, {line}})), Cause::kOutOfRange) << bad << " at " << at;
    }
  }
}

TEST(GeometryBatch, RefusesTooManySamplesBeforeItTakesTheirMemory) {
  const Bytes line = serialize({kLine, {{{0, 0}, {1, 0}, {2, 0}}}});
  EXPECT_EQ(refusal_of(line, kMaxSamples / 2 - 1), Cause::kOutOfMemory);
  EXPECT_EQ(refusal_of(line, kMaxSamples / 2), Cause::kLimit);
  EXPECT_EQ(refusal_of(line, steps_for(0x1p-63, Hausdorff::kKind)), Cause::kLimit);
}

TEST(GeometryBatch, StrokesAHalfCircleInto64Chords) {
  const Shape shape = gathered(serialize({kCircularString, {{{1, 0}, {0, 1}, {-1, 0}}}}));
  ASSERT_EQ(shape.size(), 1U);
  ASSERT_EQ(shape[0].size(), 65U);
  for (int i = 0; i <= 64; ++i) {
    EXPECT_NEAR(shape[0][i].x, std::cos(i * std::numbers::pi / 64), 1e-12);
    EXPECT_NEAR(shape[0][i].y, std::sin(i * std::numbers::pi / 64), 1e-12);
  }
}

TEST(GeometryBatch, KeepsShellsAndHoles) {
  const Geometry line{kLine, {ring(0)}};
  const Geometry compound{
      kCompoundCurve, {}, {{kLine, {{{0, 0}, {4, 0}}}}, {kLine, {{{4, 0}, {0, 4}, {0, 0}}}}}};
  Budget budget(size_t{1} << 20);
  GeometryBatch batch(budget);
  add_to(batch, serialize({kCollection,
                           {},
                           {{kPolygon, {ring(0), ring(1), ring(2)}},
                            line,
                            {kCurvePolygon, {}, {compound, line}},
                            {kTriangle, {ring(3)}},
                            {kPoint, {{{1, 2}}}}}}));
  add_to(batch, serialize({kPolygon, {ring(0)}}));
  batch.truncate(1);
  EXPECT_THAT(batch.view().roles,
              ElementsAreArray({kShell, kHole, kHole, kOpen, kShell, kHole, kShell, kOpen}));
}

TEST(GeometryBatch, KeepsZAndMWhereAskedAndSpreadsThemOverArcs) {
  const std::array<double, 12> controls{1, 0, 0, 5, 0, 1, 32, 5, -1, 0, 96, 37};
  Bytes arc = serialize({kCircularString, {{{}, {}, {}}}}, {.has_z = true, .has_m = true});
  std::memcpy(&arc[arc.size() - sizeof controls], controls.data(), sizeof controls);
  Budget budget(size_t{1} << 20);
  GeometryBatch batch(budget, 1, k3D, GeometryBatch::WithM::kYes);
  add_to(batch, arc);
  check_offsets(batch.view());
  for (int i = 0; i <= 64; ++i) {
    EXPECT_NEAR(batch.view().z[Geometries::kPadding + i], i <= 32 ? i : 2 * i - 32, 1e-12);
    EXPECT_NEAR(batch.view().m[Geometries::kPadding + i], i <= 32 ? 5 : i - 27, 1e-12);
  }
  const Geometry point{kPoint, {{{1, 2}}}};
  EXPECT_EQ(thrown_cause([&] { add_to(batch, serialize(point, {.has_m = true})); }),
            Cause::kInvalidParameter);
  EXPECT_EQ(thrown_cause([&] { add_to(batch, serialize(point, {.has_z = true})); }), Cause::kOutOfRange);
}

TEST(GeometryBatch, DensifiesAsDefinedAfterEveryReset) {
  ShapeGenerator generator(1);
  Budget budget(size_t{16} << 20);
  GeometryBatch batch(budget);
  for (const uint64_t steps : {7, 1, 2, 100}) {
    const std::vector<Shape> shapes = mixed_pairs(generator, 60, 40).b;
    batch.reset(steps);
    for (const Shape& shape : shapes) add_to(batch, serialize(geometry_of(shape)));
    batch.add_null();

    const PackedShapes expected(shapes, steps);
    ASSERT_EQ(batch.size(), shapes.size() + 1);
    EXPECT_EQ(batch.view().steps, steps);
    EXPECT_THAT(batch.view().part_starts, ElementsAreArray(expected.view().part_starts));
    for (size_t i = 0; i < shapes.size(); ++i)
      EXPECT_EQ(shape_of(batch.view(), i), shape_of(expected.view(), i));
    EXPECT_EQ(batch.view().sample_count(shapes.size()), 0U);
  }
}

TEST(GeometryBatch, StopsInTheMiddleOfOneSegment) {
  Budget budget(size_t{1} << 30);
  GeometryBatch batch(budget, 10'000'000);
  const Bytes line = serialize({kLine, {{{0, 0}, {1, 0}}}});
  StoppingMonitor monitor(3);
  InterruptCheck interrupts(monitor);
  EXPECT_THROW(batch.add(SerializedGeometry(line), interrupts), StoppingMonitor::Stop);
}

TEST(GeometryBatch, ManyPointsAtOnceAreAsIfAddedOneByOne) {
  constexpr size_t kPoints = 40'003;
  Budget budget(size_t{64} << 20);
  NullMonitor monitor;
  EngineReport report;
  for (const Metric& metric : {Metric{}, Metric{.space = {.radius = 1}}}) {
    GeometryBatch one_by_one(budget, 1, metric);
    std::vector<double> coordinates;
    for (size_t i = 0; i < kPoints; ++i) {
      const Vertex point{static_cast<double>(i) / 250, static_cast<double>(i % 181) - 90};
      coordinates.insert(coordinates.end(), {point.x, point.y});
      add_to(one_by_one, serialize({kPoint, {{point}}}));
    }
    GeometryBatch at_once(budget, 1, metric);
    at_once.set_points(coordinates, {budget, monitor, report, 3});
    const Geometries got = at_once.view();
    const Geometries expected = one_by_one.view();
    for (const auto list : {&Geometries::x, &Geometries::y, &Geometries::z, &Geometries::degrees})
      EXPECT_TRUE(std::ranges::equal(got.*list, expected.*list));
    EXPECT_TRUE(std::ranges::equal(got.part_starts, expected.part_starts));
    EXPECT_TRUE(std::ranges::equal(got.geometry_starts, expected.geometry_starts));
    EXPECT_TRUE(std::ranges::equal(got.roles, expected.roles));
  }
}

TEST(Densify, RoundsHalfUp) {
  for (const MetricKind measure : {Hausdorff::kKind, Frechet::kKind}) {
    EXPECT_EQ(steps_for(1, measure), 1U);
    EXPECT_EQ(steps_for(0.7, measure), 1U);
    EXPECT_EQ(steps_for(0.4, measure), 3U);
    EXPECT_EQ(steps_for(0.3, measure), 3U);
    EXPECT_EQ(steps_for(0.001, measure), 1000U);
  }
}

TEST(Densify, TakesOnlyFractionsExceptThatFrechetReadsNonPositivesAsOne) {
  for (const double densify : {0.0, -3.0, -kInfinity<double>}) {
    EXPECT_EQ(steps_for(densify, Frechet::kKind), 1U);
    EXPECT_EQ(thrown_cause([&] { steps_for(densify, Hausdorff::kKind); }), Cause::kInvalidParameter);
  }
  for (const MetricKind measure : {Hausdorff::kKind, Frechet::kKind}) {
    for (const double densify : {std::nextafter(1.0, 2.0), std::nan(""), kInfinity<double>, 1e-30}) {
      EXPECT_EQ(thrown_cause([&] { steps_for(densify, measure); }), Cause::kInvalidParameter) << densify;
    }
  }
}

}  // namespace
}  // namespace vs::test
