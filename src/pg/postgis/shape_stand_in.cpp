// Where both sides are points, the engine gives distances, or on geography chords, which the thresholds
// judge. Other shapes get a verdict from cpu/shapes/relation.h, in the form of a distance on the fitting side
// of those thresholds.
#include "pg/postgis/shape_stand_in.h"

#include <algorithm>

#include "cpu/shapes/shape_search.h"
#include "pg/postgis/distance_stand_in.h"

namespace vs::pg {
namespace {

class ShapeStandIn final : public DistanceStandIn {
 public:
  ShapeStandIn(const char* function, const SpaceOptions& options, Relation relation, bool is_strict)
      : DistanceStandIn(
            function, options,
            [this](const JoinJob& job, const Call& call) { return open_relation_run(job, test_, call); }),
        is_strict_(is_strict),
        test_{relation} {}

  [[nodiscard]] Thresholds thresholds(double distance) const override {
    const double margin = margin_of_points().at(distance);
    const double sure = is_strict_ && distance == 0 ? -kInfinity<double> : distance - margin;
    return {distance + margin,
            globe_ != nullptr && sure > 0 ? std::min(globe_->inner_chord(sure), sure) : sure};
  }

  void set_distances(double largest, std::span<const double> of_probes,
                     std::span<const double> of_indexed) override {
    test_.largest_distance = largest;
    test_.probe_distances = of_probes;
    test_.row_distances = of_indexed;
    test_.relative_margin = margin_of_shapes().relative;
    test_.margin = margin_of_shapes().fixed;
  }

 private:
  const bool is_strict_;
  RelationTest test_;
};

}  // namespace

std::unique_ptr<PredicateSearch> make_shape_stand_in(const char* function, const SpaceOptions& options,
                                                     Relation relation, bool is_strict) {
  return std::make_unique<ShapeStandIn>(function, options, relation, is_strict);
}

}  // namespace vs::pg
