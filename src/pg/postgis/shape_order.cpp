// Our distance is PostGIS's up to a margin, except around polygons. PostGIS takes some places for the inside
// of an invalid one that we do not, so a second search finds the pairs that it may put at 0. And it may skip
// a hole, so where there are holes our distance bounds its own only from below.
#include "pg/postgis/shape_order.h"

#include <algorithm>
#include <list>
#include <utility>

#include "core/buffer.h"
#include "cpu/shapes/shape_search.h"
#include "pg/postgis/distance_stand_in.h"

namespace vs::pg {
namespace {

class ShapeOrder final : public DistanceStandIn {
 public:
  using DistanceStandIn::DistanceStandIn;

  [[nodiscard]] Thresholds thresholds(double distance) const override {
    const double margin = (has_shapes_ ? margin_of_shapes() : margin_of_points()).at(distance);
    return {distance + margin, distance - margin};
  }
  [[nodiscard]] bool bounds_from_above() const override { return !has_holes_; }

 private:
  // Each probe's matches begin with the pairs in doubt, beyond the k that were asked for.
  class RunWithDoubts final : public JoinRun {
   public:
    RunWithDoubts(const ShapeOrder& order, Engine& engine, const JoinJob& job, const Call& call)
        : order_(order), job_(job), call_(call), nearest_(engine.open(job, call)), matches_(call.memory) {}

    void search(const Search& search) override {
      matches_.clear();
      if (order_.has_rings_) find_doubts(search);
      nearest_->search(search);
      if (!matches_.empty()) add_nearest();
      unread_ = matches_;
    }

    std::span<const Match> next() override {
      return matches_.empty() ? nearest_->next() : std::exchange(unread_, {});
    }

   private:
    void find_doubts(const Search& search) {
      test_.margin = order_.margin_of_shapes().fixed;
      if (!doubts_) doubts_ = open_relation_run(job_, test_, call_);
      doubts_->search({.a = search.a, .max_distance = test_.margin, .groups = search.groups});
      for (std::span<const Match> found; !(found = doubts_->next()).empty();) {
        for (const Match& match : found) {
          if (match.distance >= 0) matches_.push_back({match.a, match.b, kUnknownDistance});
        }
      }
    }

    void add_nearest() {
      const auto in_order = [](const Match& a, const Match& b) { return comes_before(a, b); };
      const size_t doubts = matches_.size();
      for (std::span<const Match> found; !(found = nearest_->next()).empty();) {
        for (const Match& match : found) {
          const Match as_doubt{match.a, match.b, kUnknownDistance};
          if (!std::binary_search(matches_.begin(), matches_.begin() + doubts, as_doubt, in_order))
            matches_.push_back(match);
        }
      }
      std::inplace_merge(matches_.begin(), matches_.begin() + doubts, matches_.end(), in_order);
    }

    const ShapeOrder& order_;
    const JoinJob job_;
    const Call& call_;
    const std::unique_ptr<JoinRun> nearest_;
    RelationTest test_{Relation::kNear};
    std::unique_ptr<JoinRun> doubts_;
    Buffer<Match> matches_;  // none if no pair is in doubt
    std::span<const Match> unread_;
  };

  struct EngineWithDoubts final : EngineFor<EngineWithDoubts> {
    EngineWithDoubts(const ShapeOrder& of, Engine& wrapped) : order(of), engine(wrapped) {}

    auto open_job(const auto& job, const Call& call) { return engine.open(job, call); }
    std::unique_ptr<JoinRun> open_job(const JoinJob& job, const Call& call) {
      if (!std::holds_alternative<Geometries>(job.b)) return engine.open(job, call);
      return std::make_unique<RunWithDoubts>(order, engine, job, call);
    }

    const ShapeOrder& order;
    Engine& engine;
  };

  Engine& engine_for_searches(Engine& engine) override { return engines_.emplace_back(*this, engine); }

  std::list<EngineWithDoubts> engines_;
};

}  // namespace

std::unique_ptr<PredicateSearch> make_shape_order(const char* function, const SpaceOptions& options) {
  return std::make_unique<ShapeOrder>(function, options);
}

}  // namespace vs::pg
