// The values of a join by any metric. A metric of curves gathers them as geometries, and one of points as
// coordinates. `l2` takes both, and points have a smaller and faster index of their own. So its side is
// gathered as points until another shape comes, and the join is one of points for as long as both sides are.
// Two points have the same distance either way.
#include <algorithm>
#include <vector>

#include "core/concatenate.h"
#include "core/metrics/metric_options.h"
#include "core/shared_side.h"
#include "cpu/geometry_batch.h"
#include "cpu/points/globe_join.h"
#include "pg/detoasted.h"
#include "pg/metric_functions.h"
#include "pg/points/point_reader.h"
#include "pg/sql_call.h"

namespace vs::pg {
namespace {

// The coordinate itself, a position on the globe, and an engine's copy with its sort keys.
constexpr size_t kWorkingBytesOfCoordinate = 5 * sizeof(double);

// Points are copied into `storage`.
Geometries as_shapes(const JoinValues& values, const Metric& of_shapes, std::optional<GeometryBatch>& storage,
                     const Call& call) {
  if (const auto* const shapes = std::get_if<Geometries>(&values)) return *shapes;
  if (!storage) storage.emplace(call.memory, 1, of_shapes);
  storage->reset(1);
  storage->set_points(std::get<Points>(values).coordinates, SubMonitor(call, 0, 0).call);
  return storage->view();
}

class MetricValues final : public ValueBatch {
 public:
  MetricValues(PointReader& reader, uint64_t steps, Budget& budget)
      : reader_(reader),
        takes_shapes_(reader.options().takes_shapes()),
        budget_(budget),
        coordinates_(budget) {
    const SpaceOptions& options = reader.options();
    if (!options.is_for_points()) geometries_.emplace(budget, steps, options.metric);
  }

  bool add(Datum value, InterruptCheck& interrupts) override {
    if (!geometries_ && !takes_shapes_) return reader_.read(value, coordinates_);
    const Detoasted stored(value);
    const SerializedGeometry geometry(stored.bytes());
    if (!geometries_ && geometry.is_point()) return reader_.read(geometry, coordinates_);
    if (geometry.is_empty()) return false;
    reader_.srids().check(geometry.srid());
    if (!geometries_) {
      GeometryBatch shapes(budget_, 1, reader_.options().metric_of_geometries());
      shapes.set_points(coordinates_, SingleThreadCall(budget_, interrupts).call);
      geometries_ = std::move(shapes);
      coordinates_ = Buffer<double>(budget_);
    }
    geometries_->add(geometry, interrupts);
    return true;
  }

  void add_all(std::span<const JoinValues> pieces, const Call& call) override {
    if (std::ranges::all_of(pieces,
                            [](const JoinValues& piece) { return std::holds_alternative<Points>(piece); })) {
      return concatenate(coordinates_, pieces.size(), call,
                         [&](size_t i) { return std::get<Points>(pieces[i]).coordinates; });
    }
    const Metric of_shapes = reader_.options().metric_of_geometries();
    if (!geometries_) geometries_.emplace(budget_, 1, of_shapes);
    std::vector<std::optional<GeometryBatch>> storage(pieces.size());
    std::vector<Geometries> shapes(pieces.size());
    for (size_t i = 0; i < pieces.size(); ++i) shapes[i] = as_shapes(pieces[i], of_shapes, storage[i], call);
    geometries_->add_all(shapes, call);
  }

  void expect_growth(double factor) override {
    if (geometries_) geometries_->expect_growth(factor);
  }

  void grow_ahead(const Call& call) override {
    if (geometries_) geometries_->grow_ahead(call);
  }

  void truncate(uint64_t count) override {
    geometries_ ? geometries_->truncate(count) : coordinates_.resize(count * reader_.points({}).dimensions);
  }

  [[nodiscard]] JoinValues view() const override {
    return geometries_ ? JoinValues(geometries_->view()) : reader_.points(coordinates_);
  }

  // Points are counted as a search among points takes them, which is about what they take as shapes too.
  [[nodiscard]] size_t working_bytes() const override {
    return geometries_ ? geometries_->working_bytes() : kWorkingBytesOfCoordinate * coordinates_.size();
  }

 private:
  PointReader& reader_;
  const bool takes_shapes_;
  Budget& budget_;
  Buffer<double> coordinates_;
  std::optional<GeometryBatch> geometries_;
};

// A join of points on a globe that gives their chords, and so needs no geodesic.
class ChordRun final : public JoinRun {
 public:
  ChordRun(Engine& engine, const Globe& globe, JoinJob job, const Call& call)
      : globe_(globe), aside_(call, 0, 0), b_(globe, std::get<Points>(job.b), aside_.call, job.shared) {
    job.b = b_.positions();
    run_ = engine.open(job, call);
  }

  void search(const Search& search) override {
    Search by_chords = search;
    by_chords.a = a_.emplace(globe_, std::get<Points>(search.a), aside_.call).positions();
    run_->search(by_chords);
  }

  std::span<const Match> next() override { return run_->next(); }

 private:
  const Globe& globe_;
  SubMonitor aside_;
  const Sites b_;
  std::optional<Sites> a_;
  std::unique_ptr<JoinRun> run_;
};

// A join by `l2`. It builds an index of points or one of shapes, once a batch of side a shows which is
// needed.
class PointsOrShapesRun final : public JoinRun {
 public:
  PointsOrShapesRun(Engine& engine, const OpenShapes& open_shapes, const JoinJob& job,
                    const Metric& of_shapes, const Globe* globe, const Call& call)
      : engine_(engine),
        open_shapes_(open_shapes),
        job_(job),
        of_shapes_(of_shapes),
        globe_(globe),
        call_(call) {}

  void search(const Search& search) override {
    if (std::holds_alternative<Points>(job_.b) && std::holds_alternative<Points>(search.a)) {
      if (!run_) run_ = open_points();
      return run_->search(search);
    }
    if (!run_ || std::holds_alternative<Points>(job_.b)) {
      run_.reset();
      job_.measure = of_shapes_;
      if (std::holds_alternative<Points>(job_.b)) turn_b_into_shapes();
      run_ = open_shapes_ ? open_shapes_(job_, call_) : engine_.open(job_, call_);
    }
    Search of_shapes = search;
    of_shapes.a = as_shapes(search.a, of_shapes_, a_, call_);
    run_->search(of_shapes);
  }

  std::span<const Match> next() override { return run_ ? run_->next() : std::span<const Match>(); }

 private:
  [[nodiscard]] std::unique_ptr<JoinRun> open_points() const {
    if (globe_ == nullptr) return engine_.open(job_, call_);
    if (open_shapes_) return std::make_unique<ChordRun>(engine_, *globe_, job_, call_);
    return open_on_globe(engine_, *globe_, job_, call_);
  }

  void turn_b_into_shapes() {
    b_ = built_once(job_.shared, SharedSide::kAsShapes, call_, [&](const Call& building) {
      Index shapes;
      add_values(shapes,
                 as_shapes(job_.b, of_shapes_, shapes.keep(std::optional<GeometryBatch>()), building));
      return shapes;
    });
    Index::Reader reader(b_);
    job_.b = read_values(reader);
  }

  Engine& engine_;
  const OpenShapes& open_shapes_;
  JoinJob job_;
  const Metric of_shapes_;
  const Globe* const globe_;
  const Call& call_;
  std::optional<GeometryBatch> a_;
  Index b_;
  std::unique_ptr<JoinRun> run_;
};

class MetricJoinKind final : public JoinKind {
 public:
  MetricJoinKind(const char* function, const SpaceOptions& options, OpenShapes open_shapes)
      : reader_(function, options), steps_(steps_for(options.metric)), open_shapes_(std::move(open_shapes)) {}

  std::unique_ptr<ValueBatch> make_batch(Budget& budget) override {
    return std::make_unique<MetricValues>(reader_, steps_, budget);
  }

  [[nodiscard]] JoinMeasure measure() const override {
    return reader_.options().is_for_points() ? reader_.metric() : reader_.metric_of_geometries();
  }

  std::unique_ptr<JoinRun> open(Engine& engine, const JoinJob& job, const Call& call) override {
    if (!reader_.options().takes_shapes())
      return engine_for(reader_.options().metric, engine).open(job, call);
    return std::make_unique<PointsOrShapesRun>(engine, open_shapes_, job, reader_.metric_of_geometries(),
                                               reader_.globe(), call);
  }

 private:
  PointReader reader_;
  const uint64_t steps_;
  const OpenShapes open_shapes_;
};

}  // namespace

std::unique_ptr<JoinKind> make_join_kind(const char* function, const SpaceOptions& options,
                                         OpenShapes open_shapes) {
  return std::make_unique<MetricJoinKind>(function, options, std::move(open_shapes));
}

}  // namespace vs::pg
