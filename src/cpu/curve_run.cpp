#include "cpu/curve_run.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/parallel.h"
#include "cpu/frechet.h"
#include "cpu/hausdorff.h"

namespace vs {
namespace {

class FrechetMeasure {
 public:
  using Scratch = Buffer<double>;

  FrechetMeasure(const CurveJob& job, const Call& call) : job_(job), memory_(call.memory) {}

  [[nodiscard]] Scratch make_scratch() const { return Scratch(memory_); }
  [[nodiscard]] size_t scratch_bytes() const {
    return (job_.b.longest() + Curves::kPadding) * sizeof(double);
  }

  double squared_distance(uint64_t a, uint64_t b, Scratch& row, Pulse& pulse) const {
    return squared_frechet(samples_of(job_.a, a), samples_of(job_.b, b), job_.options, row, pulse);
  }

 private:
  const CurveJob& job_;
  Budget& memory_;
};

// A matrix builds each outline once, for all threads. Pairs build theirs as they go, while they are in the
// cache.
class HausdorffMeasure {
 public:
  struct Scratch {
    Outlines a;
    Outlines b;
  };

  HausdorffMeasure(const CurveJob& job, const Call& call) : job_(job), memory_(call.memory) {
    if (!job.is_matrix()) return;
    build_all(shared_.b, job.b, call);
    if (!job.options.directed) build_all(shared_.a, job.a, call);
  }

  [[nodiscard]] Scratch make_scratch() const {
    const bool vertices_only = job_.options.vertices_only;
    return {{job_.a, vertices_only, memory_}, {job_.b, vertices_only, memory_}};
  }

  [[nodiscard]] size_t scratch_bytes() const {
    return job_.is_matrix() ? 1
                            : Outlines::bytes_for(job_.a.longest()) + Outlines::bytes_for(job_.b.longest());
  }

  double squared_distance(uint64_t a, uint64_t b, Scratch& own, Pulse& pulse) const {
    const double one_way =
        squared_directed_hausdorff(samples_of(job_.a, a), outline(shared_.b, own.b, b, pulse), 0, pulse);
    if (job_.options.directed) return one_way;
    return squared_directed_hausdorff(samples_of(job_.b, b), outline(shared_.a, own.a, a, pulse), one_way,
                                      pulse);
  }

 private:
  static void build_all(Outlines& outlines, const Curves& curves, const Call& call) {
    outlines.lay_out({0, curves.size()});
    parallel_for(call, curves.size(), 16, [&](Range range, int /*worker*/, Pulse& pulse) {
      for (uint64_t curve = range.begin; curve < range.end; ++curve) outlines.build(curve, pulse);
    });
  }

  const Outline& outline(const Outlines& shared, Outlines& own, uint64_t curve, Pulse& pulse) const {
    if (job_.is_matrix()) return shared[curve];
    own.lay_out({curve, curve + 1});
    own.build(curve, pulse);
    return own[curve];
  }

  const CurveJob& job_;
  Budget& memory_;
  Scratch shared_ = make_scratch();
};

template <class CurveMeasure>
class CpuCurveRun final : public CurveRun {
 public:
  CpuCurveRun(const CurveJob& job, const Call& call) : job_(job), call_(call), measure_(job_, call) {
    // Fewer threads, where their scratch space would not fit. Buffers grow by half, so allow for twice.
    const uint64_t affordable = call.memory.available() / (2 * measure_.scratch_bytes());
    const uint64_t useful = std::min({static_cast<uint64_t>(call.threads), job.pair_count(), affordable});
    call_.threads = std::max(1, static_cast<int>(useful));
    workers_.reserve(call_.threads);
    for (int i = 0; i < call_.threads; ++i) workers_.push_back({measure_.make_scratch()});

    constexpr double kCellsInRange = 1 << 22;
    const double cells_in_pair = (job.cell_count() + 1) / static_cast<double>(job.pair_count() + 1);
    grain_ = static_cast<uint64_t>(std::clamp(kCellsInRange / cells_in_pair, 1.0, 1024.0));
  }

  void measure(uint64_t first_pair, std::span<double> distances) override {
    const uint64_t grain = std::min(grain_, 1 + distances.size() / (8 * workers_.size()));
    parallel_for(call_, distances.size(), grain, [&](Range range, int worker, Pulse& pulse) {
      for (uint64_t i = range.begin; i < range.end; ++i) {
        distances[i] = distance(first_pair + i, workers_[worker], pulse);
      }
    });
  }

 private:
  struct alignas(64) Worker {
    typename CurveMeasure::Scratch scratch;
  };

  double distance(uint64_t pair, Worker& worker, Pulse& pulse) const {
    const uint64_t a = job_.a_of(pair);
    const uint64_t b = job_.b_of(pair);
    pulse.spend(32);
    if (job_.a.sample_count(a) == 0 || job_.b.sample_count(b) == 0) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    return std::sqrt(measure_.squared_distance(a, b, worker.scratch, pulse));
  }

  const CurveJob job_;
  Call call_;
  CurveMeasure measure_;
  std::vector<Worker> workers_;
  uint64_t grain_ = 1;
};

}  // namespace

std::unique_ptr<CurveRun> open_curve_run(const CurveJob& job, const Call& call) {
  if (job.options.measure == Measure::kFrechet)
    return std::make_unique<CpuCurveRun<FrechetMeasure>>(job, call);
  return std::make_unique<CpuCurveRun<HausdorffMeasure>>(job, call);
}

}  // namespace vs
