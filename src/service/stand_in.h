#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "core/protocol/wire.h"
#include "cpu/cpu_engine.h"
#include "kernels/gpu_engine.h"

namespace vs {

// A run of the CPU engine. It also reserves the memory that a copy of its job would take on a card.
template <class Run>
class StandInRun : public Run {
 public:
  template <class Job>
  StandInRun(Engine& cpu, Budget& memory, const Job& job, const Call& call)
      : copy_(memory, encode<Request>(Open{job}).arena_end),
        call_{memory, call.monitor, call.report, call.threads},
        run_(cpu.open(job, call_)) {}

 protected:
  Run& run() { return *run_; }

 private:
  Reservation copy_;
  Call call_;
  std::unique_ptr<Run> run_;
};

template <class Result>
class StandInValueRun final : public StandInRun<ValueRun<Result>> {
 public:
  using StandInRun<ValueRun<Result>>::StandInRun;

  void measure(uint64_t first, std::span<Result> results) override { this->run().measure(first, results); }
};

class StandInJoinRun final : public StandInRun<JoinRun> {
 public:
  using StandInRun::StandInRun;

  void search(const Search& search) override { run().search(search); }
  std::span<const Match> next() override { return run().next(); }
};

class StandInIndex final : public JoinIndex {
 public:
  StandInIndex(Budget& memory, const JoinJob& job, const Call& call)
      : memory_(memory),
        copy_(memory, encode<Request>(Open{job}).arena_end),
        job_(job),
        index_(build_index(job, {memory, call.monitor, call.report, call.threads})) {}

  [[nodiscard]] std::unique_ptr<JoinRun> open(const Call& call) const override {
    return open_index(job_, index_, {memory_, call.monitor, call.report, call.threads});
  }

 private:
  Budget& memory_;
  Reservation copy_;
  const JoinJob job_;
  const Index index_;
};

// The CPU engine in the place of a card, so that a machine without one can run the service's whole path. As
// on a card, a run's input and its working memory count against vibespatial.gpu_memory.
class StandIn : public EngineFor<StandIn, GpuEngine> {
 public:
  // A limit of 0 means none.
  explicit StandIn(uint64_t memory_limit = 0)
      : memory_(memory_limit > 0 ? memory_limit : std::numeric_limits<int64_t>::max(),
                "vibespatial.gpu_memory") {}

  template <class Job>
  std::unique_ptr<ValueRun<typename Job::Result>> open_job(const Job& job, const Call& call) {
    return std::make_unique<StandInValueRun<typename Job::Result>>(cpu_, memory_, job, call);
  }
  std::unique_ptr<JoinRun> open_job(const JoinJob& job, const Call& call) {
    return std::make_unique<StandInJoinRun>(cpu_, memory_, job, call);
  }
  std::unique_ptr<JoinIndex> build_index(const JoinJob& job, const Call& call) override {
    return std::make_unique<StandInIndex>(memory_, job, call);
  }
  void pin(std::span<std::byte> /*memory*/) noexcept override {}
  void unpin(std::span<std::byte> /*memory*/) noexcept override {}
  bool is_healthy() noexcept override { return true; }

  static Greeting greeting(const ServiceSettings& settings) {
    Device card;
    card.index = settings.device;
    card.name = "CPU engine standing in for a card";
    // That of a data-centre card, so that `auto` sends it the jobs that it would send to one.
    card.binary64_rate = 16e12;
    return {settings, card, {card}};
  }

 private:
  CpuEngine cpu_;
  Budget memory_;
};

}  // namespace vs
