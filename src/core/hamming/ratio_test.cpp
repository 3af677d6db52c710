#include "core/hamming/ratio_test.h"

#include <optional>
#include <utility>

#include "core/buffer.h"

namespace vs {
namespace {

class RatioTest final : public JoinRun {
 public:
  RatioTest(std::unique_ptr<JoinRun> unlimited, double ratio, double max_distance, Budget& budget)
      : unlimited_(std::move(unlimited)), ratio_(ratio), max_distance_(max_distance), passed_(budget) {}

  void probe(const Probes& probes) override {
    Probes for_two = probes;
    for_two.k = 2;
    best_.reset();
    unlimited_->probe(for_two);
  }

  std::span<const Match> next() override {
    passed_.clear();
    while (passed_.empty()) {
      const std::span<const Match> piece = unlimited_->next();
      if (piece.empty()) {
        judge_best(kInfinity<double>);
        break;
      }
      for (const Match& match : piece) {
        const bool is_second = best_ && best_->a == match.a;
        judge_best(is_second ? match.distance : kInfinity<double>);
        if (!is_second) best_ = match;
      }
    }
    return passed_;
  }

 private:
  void judge_best(double second) {
    if (best_ && best_->distance <= max_distance_ && best_->distance < ratio_ * second)
      passed_.push_back(*best_);
    best_.reset();
  }

  const std::unique_ptr<JoinRun> unlimited_;
  const double ratio_;
  const double max_distance_;
  std::optional<Match> best_;  // its second may be in the next piece
  Buffer<Match> passed_;
};

}  // namespace

std::unique_ptr<JoinRun> open_with_ratio_test(Engine& engine, const JoinJob& job, double ratio,
                                              const Call& call) {
  JoinJob unlimited = job;
  unlimited.rules.max_distance = kInfinity<double>;
  return std::make_unique<RatioTest>(engine.open(unlimited, call), ratio, job.rules.max_distance,
                                     call.memory);
}

}  // namespace vs
