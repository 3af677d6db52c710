// The boxes that a row must overlap if it is within a distance of a probe.
#pragma once

#include <array>
#include <optional>

#include "pg/space_options.h"

namespace vs::pg {

class ProbeBoxes {
 public:
  using Boxes = std::array<Datum, 2>;

  // The probe is detoasted, and outlives this. The other values lie in the current memory context. Throws for
  // a probe that the metric would refuse.
  ProbeBoxes(Datum probe, const SpaceOptions& options, bool is_first_argument, int32_t rows_typmod);

  // Values for `&&`, in the current memory context. Nothing if the probe is EMPTY.
  [[nodiscard]] std::optional<Boxes> within(double distance) const;

 private:
  SpaceKind space_;
  Boxes anchors_{};  // a row comes near each of these
  double gaps_in_distance_ = 1;
  double margin_ = 0;
};

}  // namespace vs::pg
