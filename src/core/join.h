// The join of any kind of values. An engine builds an index from a JoinJob once, and then answers any number
// of Searches with it. Engines see no ids, text or NULLs: those are turned into the numbers here first.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <variant>

#include "core/curves/curve_job.h"
#include "core/hamming/descriptors.h"
#include "core/plane.h"
#include "core/points/points.h"

namespace vs {

// Descriptors go with Hamming, and the others with a Metric.
using JoinValues = std::variant<Points, Geometries, Descriptors>;
using JoinMeasure = std::variant<Metric, Hamming>;

inline uint64_t size_of(const JoinValues& values) {
  return std::visit([](const auto& kind) { return kind.size(); }, values);
}

// The most rows of side b, or of one batch.
constexpr uint64_t kMaxJoinRows = std::numeric_limits<int32_t>::max();

// The `k` of a search that wants every match.
constexpr uint64_t kAllMatches = std::numeric_limits<uint64_t>::max();

// The group of a probe that shares it with no row of side b.
constexpr uint32_t kForeignGroup = std::numeric_limits<uint32_t>::max();

enum class Grouping : uint8_t { kNone, kWithin, kAcross };

// As a limit's tie rank, it admits every match at the limit's distance.
constexpr uint32_t kAnyTieRank = std::numeric_limits<uint32_t>::max();

class SharedSide;

// Side b: all that an index depends on.
struct JoinJob {
  JoinMeasure measure;
  JoinValues b;  // at least one, and no geometry without parts
  // Of equally near rows, the one with the lower tie rank comes first. Matches name rows by it. This is a
  // permutation, or empty if each row's tie rank is its number.
  std::span<const uint32_t> tie_ranks{};
  Grouping grouping = Grouping::kNone;
  std::span<const uint32_t> groups{};  // below the number of rows; none without a grouping
  // By tie rank, and only for a job that is searched for totals. They are not negative, and their sum fits.
  std::span<const int64_t> weights{};
  SharedSide* shared = nullptr;  // if other processes have the same job

  [[nodiscard]] uint64_t size() const { return size_of(b); }
  [[nodiscard]] uint32_t tie_rank(uint64_t row) const { return tie_ranks.empty() ? row : tie_ranks[row]; }
  [[nodiscard]] uint32_t group(uint64_t row) const { return groups.empty() ? 0 : groups[row]; }
};

// What a search makes of each probe's matches.
enum class SearchReduction : uint8_t {
  kPairs,  // it lists the best k
  kTotal,  // it gives one Match with the sum of their weights, or their count if the job has no weights
};

// What is asked of an index for one batch of side a, whose values are the probes.
struct Search {
  JoinValues a;                             // of the same kind and width as side b
  double max_distance = kInfinity<double>;  // inclusive
  uint64_t k = kAllMatches;                 // only for pairs
  std::span<const uint32_t> groups{};       // none without a grouping
  // For each probe, the begin and the end of the tie ranks that it must not match. It may be empty.
  std::span<const uint32_t> excluded{};
  bool exclude_coincident = false;
  SearchReduction reduction = SearchReduction::kPairs;
  // The probes are side b itself, and each excludes its own row alone. The job then has no tie ranks.
  bool is_self = false;
  // For each probe a limit of its own, up to max_distance. It may be empty; for totals it must be.
  std::span<const double> own_limits{};
  // Any k matches will do, so a searcher whose bounds cannot tell the nearest may stop at its first k.
  bool any_will_do = false;
  // A searcher may mark a total as sure if none of its matches is farther than this. Negative for none.
  double sure_distance = -1;

  [[nodiscard]] double limit(uint32_t probe) const {
    return own_limits.empty() ? max_distance : own_limits[probe];
  }
  [[nodiscard]] bool wants_totals() const { return reduction == SearchReduction::kTotal; }
};

struct Match {
  uint32_t a;  // the probe's number in its batch
  uint32_t b;  // the row's tie rank
  double distance;

  // A total travels in the bits of the distance, so that all reductions share one stream of results.
  static Match of_total(uint32_t probe, int64_t total, bool is_sure = false) {
    return {probe, is_sure ? 1U : 0U, std::bit_cast<double>(total)};
  }
  [[nodiscard]] bool is_sure_total() const { return b != 0; }
  [[nodiscard]] int64_t total() const { return std::bit_cast<int64_t>(distance); }
};

// The order of a search's matches.
VS_INLINE bool comes_before(const Match& first, const Match& second) {
  if (first.a != second.a) return first.a < second.a;
  return first.distance != second.distance ? first.distance < second.distance : first.b < second.b;
}

template <class T>
const T* data_or_null(std::span<const T> values) {
  return values.empty() ? nullptr : values.data();
}

// The rows that one probe may match, whatever their distance.
struct ProbeFilter {
  Grouping grouping = Grouping::kNone;
  uint32_t group = 0;
  uint32_t excluded_begin = 0;
  uint32_t excluded_end = 0;

  [[nodiscard]] VS_INLINE bool admits_tie_rank(uint32_t tie_rank) const {
    return tie_rank < excluded_begin || tie_rank >= excluded_end;
  }
  [[nodiscard]] VS_INLINE bool admits_group(uint32_t other) const {
    return grouping == Grouping::kNone || (other == group) == (grouping == Grouping::kWithin);
  }
};

// A Search without its values. Its arrays are on the host or on a card, and null stands for none.
struct ProbeRules {
  double max_distance;
  uint64_t k;
  const uint32_t* groups;
  const uint32_t* excluded;
  Grouping grouping;
  bool exclude_coincident;
  bool is_self;
  const double* own_limits;

  static ProbeRules of(const JoinJob& job, const Search& search) {
    return {search.max_distance,
            search.k,
            data_or_null(search.groups),
            data_or_null(search.excluded),
            job.grouping,
            search.exclude_coincident,
            search.is_self,
            data_or_null(search.own_limits)};
  }

  [[nodiscard]] VS_INLINE double limit(uint32_t probe) const {
    return own_limits != nullptr ? own_limits[probe] : max_distance;
  }

  [[nodiscard]] VS_INLINE ProbeFilter filter(uint32_t probe) const {
    const uint32_t group = groups != nullptr ? groups[probe] : 0;
    if (excluded == nullptr) return {grouping, group, is_self ? probe : 0, is_self ? probe + 1 : 0};
    return {grouping, group, excluded[size_t{2} * probe], excluded[size_t{2} * probe + 1]};
  }
};

// An engine's index of side b, with its latest search. After an exception it may only be destroyed.
class JoinRun {
 public:
  virtual ~JoinRun() = default;

  // Begins a search, and drops what is left of the last. Its arrays must last until the next one.
  virtual void search(const Search& search) = 0;

  // Gives the search's next matches, in the order of comes_before(), and none at its end. They are valid
  // until the next call. The monitor hears the share of the search that is done.
  virtual std::span<const Match> next() = 0;
};

}  // namespace vs
