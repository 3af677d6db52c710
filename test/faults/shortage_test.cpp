// Every kind of job, with each of its requests for memory or a thread refused in turn.
#include "test/faults/shortage.h"

#include <gtest/gtest.h>

#include <iostream>
#include <numeric>

#include "core/clue/clue_by_joins.h"
#include "core/clusters/dbscan.h"
#include "core/clusters/medoid.h"
#include "core/error.h"
#include "core/hamming/ratio_test.h"
#include "core/hamming/reverse_match.h"
#include "core/metrics/metric_options.h"
#include "cpu/cpu_engine.h"
#include "cpu/curves/match_path.h"
#include "cpu/curves/witness.h"
#include "cpu/geometry_batch.h"
#include "cpu/points/globe_join.h"
#include "cpu/shapes/shape_search.h"
#include "cpu/tracks/encounters.h"
#include "test/faults/stored_tracks.h"
#include "test/support/clue_jobs.h"
#include "test/support/curve_joins.h"
#include "test/support/globe_shapes.h"
#include "test/support/gserialized_writer.h"
#include "test/support/hamming_joins.h"
#include "test/support/l2_cases.h"

namespace vs::test {
namespace {

// A hash of a job's results, which takes no memory of its own.
struct Answer {
  template <class T>
  void add(std::span<T> results) {
    // Element by element, because the pieces of a join may be cut differently.
    for (const T& result : results) {
      hash =
          31 * hash + std::hash<std::string_view>()({reinterpret_cast<const char*>(&result), sizeof result});
    }
    count += results.size();
  }

  bool operator==(const Answer&) const = default;

  size_t hash = 0;
  size_t count = 0;
};

class UnderShortage : public testing::Test {
 protected:
  using Work = std::function<Answer(const Call& call)>;

  // Threads are only brought in for work of some size.
  static constexpr int kThreads = 3;

  void expect_to_cope(const Work& work, int threads = kThreads) {
    const Answer expected = work(TestCall().call);
    ASSERT_GT(expected.count, 0U);
    const auto refuse_each = [&](Resource resource, Spell spell, int allowed) {
      int64_t granted = 0;
      while (strikes(work, expected, resource, spell, allowed, granted) && !HasFailure()) ++granted;
      refusals_[static_cast<size_t>(resource)] += granted;
      EXPECT_GE(granted, resource == Resource::kThreads ? 2 : 0) << "the job is too small for threads";
    };
    for (const Spell spell : {Spell::kOnce, Spell::kLasting}) {
      const int allowed = spell == Spell::kOnce ? threads : 1;
      refuse_each(Resource::kBudget, spell, allowed);
      refuse_each(Resource::kHeap, spell, allowed);
      if (threads > 1) refuse_each(Resource::kThreads, spell, threads);
    }
  }

  void TearDown() override {
    std::cout << "Refused in turn: " << refusals_[0] << " requests of the budget, " << refusals_[1]
              << " of the heap, " << refusals_[2] << " for threads" << std::endl;
    EXPECT_TRUE(refusals_[0] > 0 && refusals_[1] > 0);
  }

  template <class Job>
  void expect_values_to_cope(const Job& job, int threads = kThreads) {
    std::vector<typename Job::Result> results(job.result_count());
    expect_to_cope(
        [&](const Call& call) {
          std::fill(results.begin(), results.end(), typename Job::Result{});
          cpu_.open(job, call)->measure(0, results);
          return answer_of(std::span(results));
        },
        threads);
  }

  void expect_join_to_cope(const JoinJob& job, const Search& search, int threads = kThreads) {
    expect_to_cope([&](const Call& call) { return answer_of(*cpu_.open(job, call), search); }, threads);
  }

  // Its joins are those of the other tests, so one thread will do. `find` fills in a result for each row.
  template <class Result, class Find>
  void expect_self_join_to_cope(const JoinValues& values, const Metric& metric, Find find) {
    std::vector<Result> results(size_of(values));
    const auto open = [this](const JoinJob& job, const Call& call) { return cpu_.open(job, call); };
    const auto work = [&](const Call& call) {
      std::ranges::fill(results, Result{});
      SelfJoin join(values, metric, 1e-150, open, call);
      find(join, std::span(results));
      return answer_of(std::span(results));
    };
    expect_to_cope(work, 1);
  }

  template <class T>
  static Answer answer_of(std::span<T> results) {
    Answer answer;
    answer.add(results);
    return answer;
  }

  static Answer answer_of(JoinRun& run, const Search& search) {
    Answer answer;
    run.search(search);
    for (std::span<const Match> piece = run.next(); !piece.empty(); piece = run.next()) answer.add(piece);
    return answer;
  }

  static std::vector<uint32_t> first_numbers(size_t count) {
    std::vector<uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  CpuEngine cpu_;
  ShapeGenerator shapes_{1};
  PointGenerator points_{1};

 private:
  // False if the work made fewer requests than were granted, which is how each series ends: with the right
  // answer, after all the failures.
  static bool strikes(const Work& work, const Answer& expected, Resource resource, Spell spell, int threads,
                      int64_t granted) {
    SCOPED_TRACE(concat("resource ", static_cast<int>(resource), ", spell ", static_cast<int>(spell), ", ",
                        threads, " threads, after ", granted));
    OthersFirst monitor;
    const TestCall context({.threads = threads, .monitor = &monitor});
    const int64_t blocks = live_blocks();
    std::optional<Answer> answer;
    bool is_for_memory = false;
    bool has_struck = false;
    {
      const Shortage shortage(resource, spell, granted);
      try {
        answer = work(context.call);
      } catch (const Error& error) {
        is_for_memory = resource == Resource::kBudget && error.cause == Cause::kOutOfMemory;
      } catch (const std::bad_alloc&) {
        is_for_memory = resource == Resource::kHeap;
      }
      has_struck = shortage.has_struck();
    }
    EXPECT_EQ(live_blocks(), blocks);
    EXPECT_EQ(context.memory.available(), context.memory.limit());
    EXPECT_TRUE(answer ? answer == expected : has_struck && is_for_memory);
    return has_struck;
  }

  std::array<int64_t, 3> refusals_{};
};

const std::vector<Metric> kMeasures{
    {Hausdorff::kKind},
    {.kind = Hausdorff::kKind, .directed = true},
    {.kind = Frechet::kKind, .any_direction = true, .partial = Partial::kAny}};

TEST_F(UnderShortage, GatheringAndScalars) {
  const std::array geometries{serialize(every_type()), serialize(geometry_of({shapes_.track(200)}))};
  for (Metric metric : all_options()) {
    const SpaceKind space = metric.directed || metric.any_direction ? kSphere : kPlane;
    metric.space.radius = space == kSphere ? kEarthRadius : 0;
    const auto work = [&](const Call& call) {
      InterruptCheck interrupts(call.monitor);
      GeometryBatch batch(call.memory, 2, space);
      for (const auto& bytes : geometries) batch.add(SerializedGeometry(bytes), interrupts);
      batch.add(SerializedGeometry(geometries[1]), interrupts);
      batch.truncate(2);
      const CurveSide side(batch.view(), call.memory);
      const Segment<double> line = find_witness({side, 0}, {side, 1}, metric, call.memory, interrupts);
      return answer_of(std::span(&line, 1));
    };
    expect_to_cope(work, 1);
  }
}

TEST_F(UnderShortage, CurveBatches) {
  for (const Metric& metric : kMeasures) {
    const ShapeJob shapes = related_shapes(shapes_, {{Family::kScribble}}, 12, 12, 500);
    const PackedShapes a(shapes.a);
    const PackedShapes b(shapes.b);
    expect_values_to_cope(CurveJob{a.view(), b.view(), Pairing::kMatrix, metric});
    expect_values_to_cope(CurveJob{a.view(), a.view(), Pairing::kMatrix, metric});
  }
}

TEST_F(UnderShortage, CurveJoins) {
  for (const Metric& metric : kMeasures) {
    ShapeJob shapes = related_shapes(shapes_, {{Family::kScribble}}, 12, 30, 120);
    shapes.add(shapes_.pair(Family::kSimilar, 1, 1100));
    const PackedShapes a(shapes.a);
    const PackedShapes b(shapes.b);
    const std::vector<uint32_t> order = first_numbers(shapes.b.size());
    expect_join_to_cope({metric, b.view(), order}, {a.view(), kInfinity<double>, 9});
    expect_join_to_cope({metric, b.view(), order}, {a.view(), 1e9});
  }
}

TEST_F(UnderShortage, SumsQuantilesAndContinuousMetrics) {
  const ShapeJob shapes = related_shapes(shapes_, {{Family::kScribble}}, 2, 4, 60);
  const PackedShapes a(shapes.a);
  const PackedShapes b(shapes.b);
  for (const char* text :
       {"dtw any_direction", "dtw squared band=9", "mean_hausdorff", "hausdorff quantile=0.9",
        "hausdorff continuous", "frechet continuous partial any_direction"}) {
    SCOPED_TRACE(text);
    const Metric metric = parse_metric(text);
    expect_values_to_cope(CurveJob{a.view(), b.view(), Pairing::kMatrix, metric}, 1);
    expect_join_to_cope({metric, b.view()}, {.a = a.view(), .k = 2}, 1);
  }
}

TEST_F(UnderShortage, MatchPaths) {
  const PackedShapes pair({{shapes_.track(150)}, {shapes_.track(200)}});
  for (const char* text : {"frechet", "frechet partial any_direction", "dtw band=9"}) {
    const Metric metric = parse_metric(text);
    const auto work = [&](const Call& call) {
      InterruptCheck interrupts(call.monitor);
      const CurveSide side(pair.view(), call.memory);
      const Buffer<Cell> path = find_match_path({side, 0}, {side, 1}, metric, call.memory, interrupts);
      return answer_of(std::span(path));
    };
    expect_to_cope(work, 1);
  }
}

// As the plan node gathers: a value that fails is dropped, and the batch goes on.
TEST_F(UnderShortage, GatheringShapesAndTracks) {
  const Geometry lines = geometry_of(shapes_.pair(Family::kManyParts, 300, 1).first);
  for (const auto& [text, bytes] :
       {std::pair{"l2", serialize(every_type())}, {"approach max_gap=9", serialize_in_time(lines, 0)}}) {
    for (const SpaceKind space : {kPlane, kSphere}) {
      Metric metric = parse_metric(text);
      metric.space = Space::of(space);
      const auto work = [&, &stored = bytes](const Call& call) {
        InterruptCheck interrupts(call.monitor);
        GeometryBatch batch(call.memory, 1, metric);
        batch.add_null();
        try {
          batch.add(SerializedGeometry(stored), interrupts);
        } catch (const Error&) {
          batch.truncate(1);
          batch.add(SerializedGeometry(stored), interrupts);
        }
        check_offsets(batch.view());
        Answer answer = answer_of(batch.view().part_starts);
        for (const auto values : {batch.view().x, batch.view().m, batch.view().degrees}) answer.add(values);
        return answer;
      };
      expect_to_cope(work, 1);
    }
  }
}

TEST_F(UnderShortage, ShapeBatchesAndJoins) {
  for (const Frame& frame : {planar_frames().front(), geographic_frames().front()}) {
    SCOPED_TRACE(frame.name);
    TouchingShapes generator(frame, 1);
    const L2Case shapes(frame, generator.mixed(frame.is_geography ? 30 : 300), generator.mixed(60));
    const Geometries a = shapes.gathered_a();
    const Geometries b = shapes.gathered_b();
    expect_values_to_cope(CurveJob{b, b, Pairing::kPairwise, shapes.metric()}, 1);
    expect_join_to_cope({shapes.metric(), b}, {.a = a, .k = 9}, frame.is_geography ? 1 : kThreads);
    expect_join_to_cope({shapes.metric(), b}, for_totals({b, 0}), 1);
  }
}

TEST_F(UnderShortage, Relations) {
  const Frame frame = planar_frames().front();
  TouchingShapes generator(frame, 1);
  const L2Case both(frame, many(200, [&] { return generator.point(); }), generator.mixed(40));
  const Geometries points = both.gathered_a();
  const Geometries shapes = both.gathered_b();
  for (const auto& [relation, a, b] : {std::tuple{Relation::kNear, points, shapes},
                                       {Relation::kIntersects, shapes, shapes},
                                       {Relation::kContains, shapes, points},
                                       {Relation::kWithin, points, shapes}}) {
    const RelationTest test{relation, 1e-9, 0, relation == Relation::kNear ? 2.0 : 0.0};
    const JoinJob job{both.metric(), b};
    const Search search{a, test.largest_distance};
    expect_to_cope([&](const Call& call) { return answer_of(*open_relation_run(job, test, call), search); },
                   1);
  }
}

TEST_F(UnderShortage, TracksAndEncounters) {
  const TestCall context;
  InterruptCheck gathering(context.call.monitor);
  for (const SpaceKind space : {kPlane, kSphere}) {
    const Metric metric{.kind = Approach::kKind, .space = Space::of(space)};
    GeometryBatch batch(context.call.memory, 1, metric);
    for (int i = 0; i < (space == kPlane ? 60 : 4); ++i) {
      const Geometry track = geometry_of({shapes_.track(space == kPlane ? 200 : 20)});
      batch.add(SerializedGeometry(serialize_in_time(track, i)), gathering);
    }
    const Geometries tracks = batch.view();
    const int threads = space == kPlane ? kThreads : 1;
    expect_values_to_cope(CurveJob{tracks, tracks, Pairing::kMatrix, metric}, threads);
    expect_join_to_cope({metric, tracks}, {.a = tracks, .k = 30}, threads);
    const auto encounters = [&](const Call& call) {
      InterruptCheck interrupts(call.monitor);
      const CutTracks cut(tracks, metric.space, call);
      Answer answer;
      for_each_encounter(cut.set(), cut.set(), metric.space, 1, interrupts,
                         [&](const Encounter& encounter) { answer.add(std::span(&encounter, 1)); });
      return answer;
    };
    expect_to_cope(encounters, 1);
  }
}

TEST_F(UnderShortage, PointJoinsAndCounts) {
  PointJob job = points_.plain(Cloud::kUniform, 40, 4000, 3);
  job.rules.max_distance = 1.2;
  expect_join_to_cope(job.join(), job.search());
  expect_join_to_cope(job.count_job(), job.count_search());

  job.k = 300;
  job.metric = {.kind = L1::kKind, .space = {.period = {4}}};
  job.rules.grouping = Grouping::kWithin;
  for (const uint32_t tie_rank : job.tie_ranks) job.b_groups.push_back(tie_rank % 2);
  job.a_groups.resize(job.a_size());
  expect_join_to_cope(job.join(), job.search());
}

TEST_F(UnderShortage, GeographyJoinsAndCounts) {
  const Globe globe({6378137, 6356752.314245179});
  PointJob job = points_.plain(Cloud::kLattice, 3, 600);
  job.k = 500;
  expect_to_cope([&](const Call& call) {
    return answer_of(*open_on_globe(cpu_, globe, job.join(), call), job.search());
  });

  for (const double distance : {11131.949079, 1e6}) {
    job.rules.max_distance = distance;
    const auto work = [&](const Call& call) {
      return answer_of(*open_on_globe(cpu_, globe, job.count_job(), call), job.count_search());
    };
    expect_to_cope(work, 1);
  }
}

TEST_F(UnderShortage, HammingJoins) {
  const HammingCase descriptors({.probes = 40, .rows = 24000, .originals = 0});
  const HammingCase::Request grouped{{.grouping = Grouping::kAcross}, 3, true};
  expect_join_to_cope(descriptors.job(grouped), descriptors.search(grouped));
  const JoinJob job = descriptors.job({});
  const Search search = descriptors.search({{}, 1});
  expect_to_cope(
      [&](const Call& call) { return answer_of(*open_with_ratio_test(cpu_, job, 1, call), search); });

  const HammingCase few({.probes = 10, .rows = 20});
  const std::vector<uint32_t> by_rank = first_numbers(10);
  const auto in_reverse = [&](const Call& call) {
    Answer answer;
    match_in_reverse(cpu_, few.job({}), few.search({{}, 1}), by_rank, call,
                     [&](const Match& match) { answer.add(std::span(&match, 1)); });
    return answer;
  };
  expect_to_cope(in_reverse, 1);
}

TEST_F(UnderShortage, Clusterings) {
  const PointJob points = points_.plain(Cloud::kUniform, 0, 5000);
  ClueCase given{2, points.b, {0.2, 3, 0.2, 0.2}};
  expect_values_to_cope(given.job());
  given.rules.kernel = {KernelShape::kGaussian, 1, 0.1};
  given.weights.assign(given.size(), 0.3);
  given.weights[0] = 1e200;
  expect_values_to_cope(given.job());
}

// On a grid, by searches, from a list of all pairs, and where those are too many for the list.
TEST_F(UnderShortage, Dbscan) {
  const auto clusters = [](double eps, UseGrid use_grid) {
    return [=](SelfJoin& join, std::span<int32_t> numbers) {
      find_dbscan_clusters(join, eps, 4, use_grid, numbers);
    };
  };
  const PointJob points = points_.plain(Cloud::kUniform, 0, 400);
  for (const UseGrid use_grid : {UseGrid::kWhereItPays, UseGrid::kNever})
    expect_self_join_to_cope<int32_t>(Points{points.b, 2}, {}, clusters(0.3, use_grid));
  const PackedShapes curves(related_shapes(shapes_, {{Family::kParked}}, 1, 70, 3).b);
  for (const double eps : {1.0, 1e9})
    expect_self_join_to_cope<int32_t>(curves.view(), {Frechet::kKind}, clusters(eps, UseGrid::kNever));
}

TEST_F(UnderShortage, MedoidsAndClueAmongCurves) {
  const auto medoid = [](SelfJoin& join, std::span<int32_t> marks) { marks[find_medoid(join)] = 1; };
  const PointJob points = points_.plain(Cloud::kUniform, 0, 100);
  expect_self_join_to_cope<int32_t>(Points{points.b, 2}, {}, medoid);
  const PackedShapes packed(related_shapes(shapes_, {{Family::kParked}}, 1, 20, 9).b);
  const Geometries curves = packed.view();
  expect_self_join_to_cope<int32_t>(curves, parse_metric("dtw"), medoid);
  expect_self_join_to_cope<ClueResult>(
      curves, {Hausdorff::kKind}, [&](SelfJoin& join, std::span<ClueResult> results) {
        find_clue_clusters(join, {2, 2, 3, 3}, {}, {curves.x, curves.part_starts}, results);
      });
}

}  // namespace
}  // namespace vs::test
