#include <algorithm>
#include <optional>

#include "kernels/curves/curve_run.cuh"
#include "kernels/curves/curve_search.cuh"
#include "kernels/curves/long_pairs.cuh"
#include "kernels/curves/tree_walk.cuh"
#include "kernels/filter_and_refine.cuh"

namespace vs::gpu {
namespace {

// In each of these a thread takes one element.
__global__ void list_pairs(const Match* candidates, uint64_t count, const uint32_t* rows, PairIndex* pairs) {
  if (thread_index() >= count) return;
  const Match candidate = candidates[thread_index()];
  pairs[thread_index()] = {candidate.a, rows[candidate.b]};
}

__global__ void store_distances(const double* distances, uint64_t count, Match* candidates) {
  if (thread_index() < count) candidates[thread_index()].distance = distances[thread_index()];
}

template <SpaceKind kSpace>
__global__ void set_filters(CurveProbe<kSpace>* probes, uint64_t count, ProbeRules rules) {
  if (thread_index() < count)
    probes[thread_index()].filter = rules.filter(static_cast<uint32_t>(thread_index()));
}

template <SpaceKind kSpace>
class CurveSearcher final : public FilterAndRefine {
 public:
  struct Side {
    Side(const JoinJob& job, const Stream& stream)
        : Side(job, CurveTree<kSpace>::build(tree_rows<kSpace>(job, stream.call()), job, stream.call()),
               stream) {}
    Side(const JoinJob& job, const Index& on_host, const Stream& stream)
        : rows(job, stream),
          tree(read_tree(on_host, job)),
          b(std::get<Geometries>(job.b)),
          uploaded(stream, b, tree.metric),
          copies(stream) {
      tree.nodes = copies(std::span(tree.nodes, size_t{2} << tree.depth));
      tree.curves = copies(std::span(tree.curves, tree.size));
    }
    static CurveTree<kSpace> read_tree(Index::Reader on_host, const JoinJob& job) {
      return CurveTree<kSpace>::read(on_host, job);
    }

    RowsByTieRank rows;
    CurveTree<kSpace> tree;
    Geometries b;
    UploadedCurves uploaded;
    DeviceCopies copies;
  };

  CurveSearcher(const Side& side, const Stream& stream)
      : FilterAndRefine(stream, side.rows),
        job_{{}, side.b, Pairing::kPairwise, side.tree.metric},
        b_(side.uploaded),
        tree_(side.tree) {}

 private:
  void set_probes(const Geometries& a, const ProbeRules& rules) override {
    job_.a = a;
    longest_a_ = a.longest();
    a_.emplace(stream_, a, job_.metric);
    Buffer<CurveProbe<kSpace>> probes(stream_.call().memory, a.size());
    SubMonitor preparing(stream_.call(), 0, 0);
    parallel_for(preparing.call, a.size(), 256, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
      for (auto i = static_cast<uint32_t>(range.begin); i < range.end; ++i) {
        probes[i] = {probe_bounds<kSpace>(a, i, tree_.metric, interrupts), {}, i};
      }
    });
    probes_.emplace(stream_, std::span<const CurveProbe<kSpace>>(probes));
    stream_.launch(set_filters<kSpace>, warps_for(a.size()), probes_->data(), a.size(), rules);
  }

  void visit(Range range, const CandidateVisitor& visitor, double share_done) const override {
    const std::span<const CurveProbe<kSpace>> probes(probes_->data() + range.begin, range.size());
    std::visit([&](auto own) { visit_candidates<kSpace>(stream_, tree_, probes, own, share_done); }, visitor);
  }

  void measure(std::span<Match> candidates, const Match* /*limits*/, double share_done) const override {
    const uint64_t most =
        std::min(candidates.size(), pairs_in_chunk(stream_.card(), longest_a_, longest_b_, job_.metric));
    const DeviceArray<PairIndex> pairs(stream_, most);
    const DeviceArray<double> distances(stream_, most);
    // The host plans the work of long pairs, and so must see the list where there may be some.
    Buffer<PairIndex> on_host(stream_.call().memory,
                              is_short(longest_a_, longest_b_, job_.metric) ? 0 : most);
    for (uint64_t done = 0; done < candidates.size(); done += most) {
      const auto count = static_cast<uint32_t>(std::min(most, candidates.size() - done));
      stream_.launch(list_pairs, warps_for(count), &candidates[done], count, rows_by_tie_rank(),
                     pairs.data());
      if (!on_host.empty()) stream_.copy(on_host.data(), pairs.data(), count * sizeof(PairIndex));
      const Chunk chunk{a_->view(), b_.view(), job_.metric, {}, 0, count, distances.data(), pairs.data()};
      measure_chunk({stream_, job_, longest_a_, longest_b_, chunk, share_done, 0, on_host.data()});
      stream_.launch(store_distances, warps_for(count), distances.data(), count, &candidates[done]);
    }
  }

  CurveJob job_;
  uint64_t longest_a_ = 0;
  const uint64_t longest_b_ = job_.b.longest();
  std::optional<UploadedCurves> a_;
  const UploadedCurves& b_;
  const CurveTree<kSpace>& tree_;
  std::optional<DeviceArray<CurveProbe<kSpace>>> probes_;
};

}  // namespace

std::unique_ptr<DeviceIndex> make_curve_index(const JoinJob& job, const Stream& stream) {
  return with_space(std::get<Metric>(job.measure).space.kind(),
                    [&](auto space) -> std::unique_ptr<DeviceIndex> {
                      return std::make_unique<IndexFor<CurveSearcher<space>>>(job, stream);
                    });
}

}  // namespace vs::gpu
