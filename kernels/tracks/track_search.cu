// The candidates of a join of tracks. A thread walks the tree for one piece of a probe. Two long tracks meet
// in many pieces, so a bit for each probe and row lets only the first of them through.
#include <optional>

#include "core/tracks/track_tree.h"
#include "core/work_counter.h"
#include "kernels/filter_and_refine.cuh"
#include "kernels/tracks/track_pairs.cuh"
#include "kernels/tracks/track_search.cuh"

namespace vs::gpu {
namespace {

struct Probes {
  TrackIndex index;
  const TrackPiece* pieces;
  const uint64_t* piece_starts;
  ProbeRules rules;
};

struct VisitedRows {
  uint32_t* bits;
  uint64_t first_probe;
  uint64_t words;  // for each probe

  [[nodiscard]] VS_DEVICE bool is_new(uint32_t probe, uint32_t row) const {
    const uint32_t bit = 1U << row % 32;
    return (atomicOr(bits + (probe - first_probe) * words + row / 32, bit) & bit) == 0;
  }
};

struct Walks {
  Range pieces;
  VisitedRows visited;
  int work;
  TrackWalk* states;
};

template <class Visitor>
__global__ void walk_from_pieces(const __grid_constant__ Probes probes, Walks walks, bool is_first,
                                 Visitor visitor, int* unfinished) {
  if (thread_index() >= walks.pieces.size()) return;
  TrackWalk& walk = walks.states[thread_index()];
  if (is_first) walk.begin();
  if (walk.is_done()) return;
  const TrackPiece piece = probes.pieces[walks.pieces.begin + thread_index()];
  const TrackGoal goal(probes.index.space, probes.rules.filter(piece.track), visitor.limit(piece.track));
  LimitedCounter counter{walks.work};
  while (const TrackNode* const leaf = walk.next(probes.index.nodes, piece.extent, goal, false, counter)) {
    if (walks.visited.is_new(piece.track, leaf->row)) visitor.take(goal.best_case(piece.extent, *leaf));
  }
  if (!walk.is_done()) *unfinished = 1;
}

// A thread takes all pieces of one probe, since it owns the heap. Any seeds will do, so it need not finish.
__global__ void find_seeds(const __grid_constant__ Probes probes, Range range, int work, KeepSeeds seeds) {
  if (thread_index() >= range.size()) return;
  const auto probe = static_cast<uint32_t>(range.begin + thread_index());
  TrackGoal goal(probes.index.space, probes.rules.filter(probe), seeds.limit(probe));
  LimitedCounter counter{work};
  TrackWalk walk;
  const Range pieces{probes.piece_starts[probe], probes.piece_starts[probe + 1]};
  for (uint64_t i = pieces.begin; i < pieces.end && !counter.ran_out(); ++i) {
    const Extent extent = probes.pieces[i].extent;
    walk.begin();
    while (const TrackNode* const leaf = walk.next(probes.index.nodes, extent, goal, true, counter)) {
      const Match seed = goal.best_case(extent, *leaf);
      if (!counter.spend(static_cast<int>(seeds.heap_size)) || seeds.holds(seed)) continue;
      seeds.take(seed);
      goal.tighten(seeds.limit(probe));
    }
  }
}

class TrackSearcher final : public FilterAndRefine {
 public:
  struct Side {
    Side(const JoinJob& job, const Stream& stream)
        : rows(job, stream),
          copies(stream),
          index(TrackIndex::read(build_track_index(job, stream.call()), job, copies)) {}

    RowsByTieRank rows;
    DeviceCopies copies;
    TrackIndex index;
  };

  TrackSearcher(const Side& side, const Stream& stream)
      : FilterAndRefine(stream, side.rows), rows_(side.rows.size()), index_(side.index) {}

 private:
  void set_probes(const Geometries& a, const ProbeRules& rules) override {
    DeviceTracks& tracks = a_.emplace(stream_, a, index_.space);
    probes_ = {index_, tracks.copies(tracks.on_host.pieces()), tracks.copies(tracks.on_host.piece_starts()),
               rules};
  }

  void visit(Range probes, const CandidateVisitor& visitor, double share_done) const override {
    std::visit([&](auto own) { walk(probes, own, share_done); }, visitor);
  }

  void walk(Range probes, KeepSeeds seeds, double share_done) const {
    const uint64_t work = std::min(16384 + 1024 * probes_.rules.k, 16 * PausingThreads::kMostWork);
    const uint64_t most = 1 + work_in_launch(stream_.card()) / work;
    for (uint64_t first = probes.begin; first < probes.end; first += most) {
      const Range range{first, std::min(first + most, probes.end)};
      stream_.launch(find_seeds, warps_for(range.size()), probes_, range, static_cast<int>(work), seeds);
      stream_.finish(share_done);
    }
  }

  template <class Visitor>
  void walk(Range probes, Visitor visitor, double share_done) const {
    constexpr uint64_t kMostBytes = 1 << 29;
    const uint64_t words = (rows_ + 31) / 32;
    const uint64_t room = std::min(stream_.card().memory.available() / 4, kMostBytes);
    const uint64_t at_once = 1 + room / sizeof(uint32_t) / words;
    const std::span<const uint64_t> starts = a_->on_host.piece_starts();
    for (uint64_t first = probes.begin; first < probes.end; first += at_once) {
      const uint64_t end = std::min(first + at_once, probes.end);
      const DeviceArray<uint32_t> bits(stream_, (end - first) * words);
      set_bytes(stream_, bits.data(), bits.size(), 0);
      walk_pieces({starts[first], starts[end]}, {bits.data(), first, words}, visitor, share_done);
    }
  }

  template <class Visitor>
  void walk_pieces(Range pieces, VisitedRows visited, Visitor visitor, double share_done) const {
    const uint64_t most = PausingThreads::most_at_once(stream_.card(), sizeof(TrackWalk));
    for (uint64_t first = pieces.begin; first < pieces.end; first += most) {
      const Range range{first, std::min(first + most, pieces.end)};
      const DeviceArray<TrackWalk> states(stream_, range.size());
      const Walks walks{range, visited, PausingThreads::work_for_each(stream_.card(), range.size()),
                        states.data()};
      launch_until_finished(stream_, share_done, [&](bool is_first, int* unfinished) {
        stream_.launch(walk_from_pieces<Visitor>, warps_for(range.size()), probes_, walks, is_first, visitor,
                       unfinished);
      });
    }
  }

  void measure(std::span<Match> candidates, const Match* limits, double share_done) const override {
    const TrackPairs task{a_->on_card, index_.tracks, index_.space, rows_by_tie_rank(), limits, kNoMatch};
    measure_track_pairs(stream_, task, candidates, share_done);
  }

  const uint64_t rows_;
  const TrackIndex& index_;
  Probes probes_{};
  std::optional<DeviceTracks> a_;
};

}  // namespace

std::unique_ptr<DeviceIndex> make_track_index(const JoinJob& job, const Stream& stream) {
  return std::make_unique<IndexFor<TrackSearcher>>(job, stream);
}

}  // namespace vs::gpu
