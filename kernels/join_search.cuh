// What is particular to one kind of values in a join on the card. A search says how many matches each probe
// may have, and then writes them for as many probes as fit. Sorting, cutting off at k and fetching are
// shared.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/join.h"
#include "core/parallel.h"
#include "kernels/stream.cuh"

namespace vs::gpu {

// The distance of a slot that holds no match. It sorts last, and no real distance is infinite.
constexpr double kNoMatch = kInfinity<double>;

// A batch's rules, on the card.
struct ProbeRules {
  JoinRules join;
  uint64_t k;  // at most the rows of side b
  const uint32_t* groups;
  const uint32_t* excluded;

  [[nodiscard]] VS_DEVICE ProbeFilter filter(uint32_t probe) const {
    return ProbeFilter::of(join.grouping, groups, excluded, probe);
  }
};

// Where a range of probes puts its matches. All pointers are on the card.
struct Slots {
  const uint64_t* starts;  // for each probe of the batch, and one more
  Match* matches;
  uint32_t first_probe;
  uint32_t end_probe;
  uint64_t size;

  [[nodiscard]] VS_DEVICE Match* of(uint32_t probe) const {
    return matches + (starts[probe] - starts[first_probe]);
  }
  [[nodiscard]] VS_DEVICE uint64_t count(uint32_t probe) const { return starts[probe + 1] - starts[probe]; }
};

class JoinSearch {
 public:
  enum class Order { kAny, kByRank };

  virtual ~JoinSearch() = default;

  // Takes a new batch to the card, and sets the number of slots that each probe needs there.
  virtual void count(const Probes& probes, const ProbeRules& rules, uint64_t* counts) = 0;

  // Fills every slot, with its probe's number, and with kNoMatch where need be. The matches obey the filter
  // and include the best k; those beyond k or max_distance, or excluded as coincident, are dropped
  // afterwards.
  virtual Order write(const ProbeRules& rules, const Slots& slots) = 0;
};

using MakeSearch = std::function<std::unique_ptr<JoinSearch>(const Stream& stream)>;

std::unique_ptr<JoinRun> run_join_search(const Card& card, const JoinJob& job, const Call& call,
                                         const MakeSearch& make);

}  // namespace vs::gpu
