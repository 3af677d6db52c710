#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/call.h"
#include "core/engine.h"
#include "pg/server.h"
#include "pg/settings.h"

extern "C" {
#include <access/parallel.h>
}

namespace vs::pg {

// A row of vs_last_call.
struct CallSummary {
  const char* function = nullptr;
  uint64_t a_rows = 0;
  uint64_t b_rows = 0;
  uint64_t result_rows = 0;
  Seconds gathering{};
  Seconds in_engine{};
  Seconds returning{};
  EngineReport engine;
  size_t peak_bytes = 0;
};

const std::optional<CallSummary>& last_call();

Engine& cpu_engine();

// The one that vibespatial.engine names.
Engine& chosen_engine();

// The wanted engine, unless only the CPU has the metric.
inline Engine& engine_for(const Metric& metric, Engine& wanted = chosen_engine()) {
  return metric.continuous ? cpu_engine() : wanted;
}

// How much one piece of an input may take, so that two of them and their results fit on the host and the
// card.
size_t piece_bytes();

// As many of these bytes as an input may take and still fit on the card.
size_t within_gpu_memory(size_t bytes);

struct Allowance {
  size_t bytes;
  int threads;
};

// What the settings give a call, if that many processes share the memory.
inline Allowance allowance_among(int processes) {
  constexpr size_t kLeastWorkable = size_t{256} << 10;
  return {std::max(static_cast<size_t>(settings().work_mem_kb) * 1024 / processes, kLeastWorkable),
          IsParallelWorker() ? 1 : settings().threads()};
}

// Stops an engine that has run past the deadline of its call.
struct DeadlinePassed {};

// One call of an SQL function as the engines see it: the settings' memory and threads, and a monitor that
// takes the server's interrupts and sends progress notices.
class SqlCall final : public ProgressMonitor {
 public:
  explicit SqlCall(const char* function, Allowance allowance = allowance_among(1));

  [[nodiscard]] const Call& call() const { return call_; }
  Budget& memory() { return memory_; }
  InterruptCheck& interrupts() { return interrupts_; }
  CallSummary& summary() { return summary_; }

  // The work that follows takes the call from share `from` of the way to share `to`.
  void begin_stage(double from, double to);

  // Sets a deadline in this thread's processor time, so that a busy machine does not make the work look slow.
  void limit_time(std::optional<Seconds> allowed);

  // Makes this the connection's latest batch call.
  void publish();

  void poll(double share_done) override;

 private:
  void report_progress();

  Budget memory_;
  CallSummary summary_;
  Call call_;
  InterruptCheck interrupts_{*this};
  double stage_from_ = 0;
  double stage_to_ = 1;
  double share_done_ = 0;
  std::optional<Clock::time_point> last_notice_;
  std::optional<Seconds> deadline_;
};

}  // namespace vs::pg
