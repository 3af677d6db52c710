// The arguments that say how values are read and measured: `metric`, `dims`, `period` and `use_spheroid`.
#pragma once

#include <cstdint>
#include <optional>

#include "core/metric.h"
#include "pg/function.h"

namespace vs::pg {

enum class ValueType { kGeometry, kGeography, kArray };

struct SpaceOptions {
  ValueType type = ValueType::kGeometry;
  Metric metric{};
  std::optional<uint32_t> dimensions = 2;  // none where the first array decides
  bool use_spheroid = true;

  bool operator==(const SpaceOptions&) const = default;

  // Whether points are read as Points. On geography their metric is flat, and a Globe measures them.
  [[nodiscard]] bool is_for_points() const { return metric.is_between_nearest_points(); }

  // Whether that metric takes other shapes too.
  [[nodiscard]] bool takes_shapes() const {
    return type != ValueType::kArray && dimensions == 2 && metric == Metric{};
  }

  // For values of this SRID that are read as Geometries. Without one, any sphere will do.
  [[nodiscard]] Metric metric_of_geometries(std::optional<int32_t> srid = {}) const;
};

// Reads the arguments from `first` to the last, and refuses those that do not fit the type.
using ReadOptions = SpaceOptions (*)(const Arguments& args, int first, ValueType type);

// A join or a window has (metric, dims, period [, use_spheroid]), or else (use_spheroid [, metric]).
SpaceOptions read_space_options(const Arguments& args, int first, ValueType type);

// A scalar or a batch has (metric, dims, period) for geometry, where an empty period stands for none, and
// (metric, use_spheroid) for geography.
SpaceOptions read_distance_options(const Arguments& args, int first, ValueType type);

// A function that takes only curves has (metric, dims) for geometry, and (metric) for geography.
SpaceOptions read_curve_options(const Arguments& args, int first, ValueType type);

// The function's only option is `metric`, and a form that ends before `first` gets the default.
SpaceOptions read_metric_alone(const Arguments& args, int first, ValueType type);

}  // namespace vs::pg
