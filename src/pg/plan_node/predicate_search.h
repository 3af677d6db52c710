// How an engine finds the pairs that a join's condition may accept.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "pg/join/join_kind.h"

namespace vs::pg {

struct Thresholds {
  double reach;  // no farther pair is accepted
  double sure;   // every pair this near is accepted; in between, only the condition itself can tell
};

// In a search for the nearest, the distance of a match that only the SQL function can place.
constexpr double kUnknownDistance = -1;

class PredicateSearch {
 public:
  virtual ~PredicateSearch() = default;

  virtual JoinKind& kind() = 0;

  // False if the condition would refuse the distance, or treats it in some way of its own.
  [[nodiscard]] virtual bool takes(double distance) const = 0;

  // They hold for the values that the kind has read so far.
  [[nodiscard]] virtual Thresholds thresholds(double distance) const = 0;

  // In a search for the nearest, the thresholds of a match's distance enclose the function's own. If this is
  // false, only the lower one holds.
  [[nodiscard]] virtual bool bounds_from_above() const { return true; }

  // False if two values that the kind has read may still have no distance.
  [[nodiscard]] virtual bool measures_every_pair() const { return true; }

  // Comes before each search. A side by whose rows the distance varies has one for each value.
  virtual void set_distances(double /*largest*/, std::span<const double> /*of_probes*/,
                             std::span<const double> /*of_indexed*/) {}

  // Of the values so far, where the thresholds depend on it.
  [[nodiscard]] double largest_coordinate() const { return largest_coordinate_; }
  void note_coordinate(double size) { largest_coordinate_ = std::max(largest_coordinate_, size); }

 private:
  double largest_coordinate_ = 0;
};

}  // namespace vs::pg
