#pragma once

#include "core/points/globe.h"
#include "pg/metric_functions.h"
#include "pg/postgis/postgis_stand_in.h"

namespace vs::pg {

// What the stand-ins for PostGIS's distance between shapes share. A shape that is not plain is replaced by
// its box.
class DistanceStandIn : public PostgisStandIn {
 public:
  DistanceStandIn(const char* function, const SpaceOptions& options, OpenShapes open_shapes = {});

  // PostGIS's search for the least distance starts from the largest float.
  [[nodiscard]] bool takes(double distance) const override { return distance >= 0 && distance <= 1e38; }

 protected:
  // How far PostGIS's distance can be from ours.
  struct Margin {
    double fixed;
    double relative;

    [[nodiscard]] double at(double distance) const { return fixed + relative * distance; }
  };

  // On geography PostGIS takes points for the same that are a few micrometres apart, and rounds ST_Distance.
  [[nodiscard]] Margin margin_of_points() const {
    return is_geography_ ? Margin{1e-4, 1e-9} : Margin{1e-150, kPlaneMargin};
  }
  // On geography its cached and uncached distances differ by 0.4%, and edges 1.9 m apart can measure 0.
  [[nodiscard]] Margin margin_of_shapes() const {
    return is_geography_ ? Margin{3, 0.006}
                         : Margin{kPlaneMargin * (1 + largest_coordinate()), 2 * kPlaneMargin};
  }

  // Of the values so far.
  const Globe* globe_ = nullptr;  // of geography
  bool has_shapes_ = false;       // other than lone points
  bool has_rings_ = false;
  bool has_holes_ = false;  // a placeholder has one

 private:
  bool add(const SerializedGeometry& geometry, Datum value, ValueBatch& batch,
           InterruptCheck& interrupts) override;
  bool add_shape(const SerializedGeometry& geometry, Datum value, ValueBatch& batch,
                 InterruptCheck& interrupts);

  const SpaceOptions options_;
  const bool is_geography_;
};

}  // namespace vs::pg
