#include "client/auto_engine.h"

#include "core/resumable_batch.h"
#include "core/shared_side.h"

namespace vs {
namespace {

class AutoJoinRun final : public JoinRun {
 public:
  AutoJoinRun(const JoinJob& job, const Call& call, Engine& cpu, Connector& service)
      : job_(job), cpu_(cpu), selector_(service, call) {}

  void search(const Search& search) override {
    batch_ = ResumableBatch(search);
    const auto estimator = [this, search] { return gpu_estimate(job_, search); };
    if (job_.shared != nullptr) selector_.share_card_among(job_.shared->processes());
    const bool has_index = run_ || (job_.shared != nullptr && job_.shared->has(index_product(job_)));
    const Seconds opening = has_index ? Seconds{} : cpu_opening_time(job_, selector_.cores());
    selector_.begin_batch(estimator, opening + least_cpu_time(job_, search, selector_.threads()),
                          opening_time_);
  }

  std::span<const Match> next() override {
    const auto step = [&](Engine& engine, const Call& call) {
      if (!run_) selector_.untimed([&] { run_ = engine.open(job_, call); });
      selector_.untimed([&] { batch_.attach(*run_); });
      return batch_.next();
    };
    return selector_.run(cpu_, step, [&] {
      run_.reset();
      batch_.detach();
    });
  }

 private:
  const JoinJob job_;
  const Seconds opening_time_ = gpu_opening_time(job_);
  Engine& cpu_;
  EngineSelector selector_;
  std::unique_ptr<JoinRun> run_;
  ResumableBatch batch_;
};

}  // namespace

std::unique_ptr<JoinRun> AutoEngine::open_job(const JoinJob& job, const Call& call) {
  return std::make_unique<AutoJoinRun>(job, call, cpu_, service_);
}

}  // namespace vs
