// What is particular to one kind of values in a join on the card. A search says how many matches each probe
// may have, and then writes them for as many probes as fit. Sorting, cutting off at k and fetching are
// shared.
#pragma once

#include <cstdint>
#include <memory>

#include "core/join.h"
#include "core/parallel.h"
#include "kernels/stream.cuh"

namespace vs::gpu {

// The distance of a slot that holds no match. It sorts last, and no real distance is infinite.
constexpr double kNoMatch = kInfinity<double>;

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

class Searcher {
 public:
  enum class Order { kAny, kByRank };

  virtual ~Searcher() = default;

  // The rules' arrays are on the card, and their k is at most the rows of side b.

  // Takes a new search to the card, and sets the number of slots that each probe needs there.
  virtual void count(const Search& search, const ProbeRules& rules, uint64_t* counts) = 0;

  // A searcher may have a quicker way to totals than listing the matches. If so, it sets them and returns
  // true.
  virtual bool find_totals(const Search& /*search*/, const ProbeRules& /*rules*/, uint64_t* /*totals*/) {
    return false;
  }

  // Fills every slot, with its probe's number, and with kNoMatch where need be. The matches obey the filter
  // and include the best k; those beyond k or max_distance, or excluded as coincident, are dropped
  // afterwards.
  virtual Order write(const ProbeRules& rules, const Slots& slots) = 0;
};

// Side b on the card. No search writes to it.
class DeviceIndex {
 public:
  virtual ~DeviceIndex() = default;

  [[nodiscard]] virtual std::unique_ptr<Searcher> make_searcher(const Stream& stream) const = 0;
};

// Holds the `Side` that a kind of searcher reads.
template <class ItsSearcher>
class IndexFor final : public DeviceIndex {
 public:
  IndexFor(const JoinJob& job, const Stream& stream) : side_(job, stream) {}

  [[nodiscard]] std::unique_ptr<Searcher> make_searcher(const Stream& stream) const override {
    return std::make_unique<ItsSearcher>(side_, stream);
  }

 private:
  const typename ItsSearcher::Side side_;
};

// Each kind of values has one, beside its search.
std::unique_ptr<DeviceIndex> make_index(const Points& b, const JoinJob& job, const Stream& stream);
std::unique_ptr<DeviceIndex> make_index(const Geometries& b, const JoinJob& job, const Stream& stream);
std::unique_ptr<DeviceIndex> make_index(const Descriptors& b, const JoinJob& job, const Stream& stream);

std::unique_ptr<JoinRun> open_join_run(const Card& card, const JoinJob& job, const Call& call);
std::unique_ptr<JoinIndex> build_join_index(const Card& card, const JoinJob& job, const Call& call);

}  // namespace vs::gpu
