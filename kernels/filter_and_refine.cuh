// A join whose index gives candidates, which are then measured. Each probe gets a limit, and every row whose
// best case comes before it is measured. For the k nearest the limit is the k-th best of the seeds: the few
// rows whose best cases come first.
#pragma once

#include <optional>
#include <variant>

#include "kernels/searcher.cuh"

namespace vs::gpu {

// Where there are fewer probes, several threads share the walk of each.
constexpr uint64_t kThreadsToFillACard = 1 << 17;

VS_DEVICE uint64_t take_number(uint64_t* counter) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), 1ULL);
}

// A visitor gives the limit() of a probe, and take()s the best case of each row that comes before it.
struct CountCandidates {
  static constexpr bool kTightens = false;
  const Match* limits;
  uint64_t* counts;

  [[nodiscard]] VS_DEVICE Match limit(uint32_t probe) const { return limits[probe]; }
  VS_DEVICE void take(const Match& candidate) const { take_number(counts + candidate.a); }
};

struct WriteCandidates {
  static constexpr bool kTightens = false;
  const Match* limits;
  uint64_t* written;  // from the slots' first probe on
  Slots slots;

  [[nodiscard]] VS_DEVICE Match limit(uint32_t probe) const { return limits[probe]; }
  VS_DEVICE void take(const Match& candidate) const {
    slots.of(candidate.a)[take_number(written + (candidate.a - slots.first_probe))] = candidate;
  }
};

// Each probe has a heap with the last seed on top, which begins full of non-matches.
struct KeepSeeds {
  static constexpr bool kTightens = true;
  const Match* limits;
  Match* heaps;
  uint64_t heap_size;
  uint32_t first_probe;

  [[nodiscard]] VS_DEVICE Match* heap_of(uint32_t probe) const {
    return heaps + (probe - first_probe) * heap_size;
  }
  [[nodiscard]] VS_DEVICE Match limit(uint32_t probe) const {
    const Match last = *heap_of(probe);
    return comes_before(last, limits[probe]) ? last : limits[probe];
  }
  [[nodiscard]] VS_DEVICE bool holds(const Match& candidate) const {
    for (uint64_t i = 0; i < heap_size; ++i) {
      if (heap_of(candidate.a)[i].b == candidate.b) return true;
    }
    return false;
  }
  VS_DEVICE void take(const Match& candidate) const {
    Match* const heap = heap_of(candidate.a);
    uint64_t hole = 0;
    for (uint64_t child = 1; child < heap_size; child = 2 * hole + 1) {
      if (child + 1 < heap_size && comes_before(heap[child], heap[child + 1])) ++child;
      if (!comes_before(candidate, heap[child])) break;
      heap[hole] = heap[child];
      hole = child;
    }
    heap[hole] = candidate;
  }
};

using CandidateVisitor = std::variant<CountCandidates, WriteCandidates, KeepSeeds>;

struct RowsByTieRank : DeviceArray<uint32_t> {
  RowsByTieRank(const JoinJob& job, const Stream& stream);
};

class FilterAndRefine : public Searcher {
 public:
  FilterAndRefine(const Stream& stream, const RowsByTieRank& rows) : stream_(stream), rows_(rows) {}

  void count(const Search& search, const ProbeRules& rules, uint64_t* counts) final;
  Order write(const ProbeRules& rules, const Slots& slots) final;

 protected:
  // The array is on the card.
  [[nodiscard]] const uint32_t* rows_by_tie_rank() const { return rows_.data(); }

  const Stream& stream_;

 private:
  virtual void set_probes(const Geometries& a, const ProbeRules& rules) = 0;

  // Walks the index for each of the probes. A visitor that does not tighten its limits sees the same
  // candidates each time.
  virtual void visit(Range probes, const CandidateVisitor& visitor, double share_done) const = 0;

  // Sets each candidate's distance, which need not be exact beyond its probe's limit. It may reorder the
  // candidates of a probe. All arrays are on the card.
  virtual void measure(std::span<Match> candidates, const Match* limits, double share_done) const = 0;

  void limit_by_seeds(const ProbeRules& rules);

  const RowsByTieRank& rows_;
  std::optional<DeviceArray<Match>> limits_;
};

}  // namespace vs::gpu
