// ST_CPAWithin counts Z where a track has it, and so never finds two nearer than `approach` does in the
// plane. So the engine only rules pairs out. A track whose M repeats or falls is left to PostGIS, which has
// rules of its own for those.
#include "pg/postgis/track_stand_in.h"

#include "core/gserialized_format.h"
#include "core/metrics/approach.h"
#include "pg/metric_functions.h"
#include "pg/postgis/postgis_stand_in.h"

namespace vs::pg {
namespace {

class TrackStandIn final : public PostgisStandIn {
 public:
  explicit TrackStandIn(const char* function)
      : PostgisStandIn(make_join_kind(function, {.metric = {Approach::kKind}})) {}

  // PostGIS squares a negative distance.
  [[nodiscard]] bool takes(double distance) const override { return distance >= 0; }
  [[nodiscard]] Thresholds thresholds(double distance) const override {
    return {distance + kPlaneMargin * (1 + largest_coordinate() + distance), -1};
  }

 private:
  bool add(const SerializedGeometry& geometry, Datum value, ValueBatch& batch,
           InterruptCheck& interrupts) override {
    const auto [type, fixes] = geometry.head();
    if (type != gserialized::kLine || fixes < 2) leave_to_postgis();
    const double largest = summarize(geometry, interrupts).largest_coordinate();
    batch.add(value, interrupts);
    const auto tracks = std::get<Geometries>(batch.view());
    if (tracks.sample_count(tracks.size() - 1) < fixes) leave_to_postgis();
    note_coordinate(largest);
    return true;
  }
};

}  // namespace

std::unique_ptr<PredicateSearch> make_track_stand_in(const char* function) {
  return std::make_unique<TrackStandIn>(function);
}

}  // namespace vs::pg
