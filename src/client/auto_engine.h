#pragma once

#include "client/race.h"
#include "client/service_engine.h"
#include "core/engine.h"

namespace vs {

template <class Job>
class AutoValueRun final : public ValueRun<typename Job::Result> {
 public:
  using Result = typename Job::Result;

  AutoValueRun(const Job& job, const Call& call, Engine& cpu, ServiceEngine& gpu)
      : job_(job), cpu_(cpu), race_(gpu, call) {}

  void measure(uint64_t first, std::span<Result> results) override {
    const auto rival = [this, count = results.size()] { return gpu_estimate(job_, count); };
    race_.begin_lap(rival, least_cpu_time(job_, results.size(), race_.threads()));
    const auto step = [&](Engine& engine, const Call& call) {
      if (!run_) race_.untimed([&] { run_ = engine.open(job_, call); });
      run_->measure(first, results);
    };
    race_.run(cpu_, step, [&] { run_.reset(); });
  }

 private:
  const Job job_;
  Engine& cpu_;
  Race race_;
  std::unique_ptr<ValueRun<Result>> run_;
};

// How well a job prunes cannot be told from its size, so each run holds a Race.
class AutoEngine final : public EngineFor<AutoEngine> {
 public:
  AutoEngine(Engine& cpu, ServiceEngine& gpu) : cpu_(cpu), gpu_(gpu) {}

  template <class Job>
  std::unique_ptr<ValueRun<typename Job::Result>> open_job(const Job& job, const Call& call) {
    return std::make_unique<AutoValueRun<Job>>(job, call, cpu_, gpu_);
  }
  std::unique_ptr<JoinRun> open_job(const JoinJob& job, const Call& call);

 private:
  Engine& cpu_;
  ServiceEngine& gpu_;
};

}  // namespace vs
