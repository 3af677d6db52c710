#include "pg/sql_call.h"

#include <algorithm>
#include <ctime>

#include "client/auto_engine.h"
#include "core/parallel.h"
#include "cpu/cpu_engine.h"
#include "pg/guard.h"
#include "pg/service_worker.h"

extern "C" {
#include <storage/ipc.h>
}

namespace vs::pg {
namespace {

std::optional<CallSummary> latest;

Seconds thread_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

void stop_threads(int /*code*/, Datum /*argument*/) { abandon_parallel_work(); }

// FATAL exits without unwinding, and frees memory that the threads are using. ERROR needs nothing here.
template <class Function>
void call_server_beside_threads(Function function) {
  call_server([&] {
    before_shmem_exit(stop_threads, 0);
    PG_TRY();
    { function(); }
    PG_FINALLY();
    { cancel_before_shmem_exit(stop_threads, 0); }
    PG_END_TRY();
  });
}

}  // namespace

const std::optional<CallSummary>& last_call() { return latest; }

Engine& cpu_engine() {
  static CpuEngine engine;
  return engine;
}

Engine& chosen_engine() {
  const auto choice = static_cast<EngineChoice>(settings().engine);
  if (choice == EngineChoice::kCpu) return cpu_engine();
  static ServiceEngine gpu(service_connector());
  static AutoEngine automatic(cpu_engine(), service_connector());
  return choice == EngineChoice::kGpu ? static_cast<Engine&>(gpu) : automatic;
}

size_t piece_bytes() { return within_gpu_memory(std::min(allowance_among(1).bytes / 4, size_t{128} << 20)); }

size_t within_gpu_memory(size_t bytes) {
  if (settings().gpu_memory_kb == 0 || settings().engine_is(EngineChoice::kCpu)) return bytes;
  return std::min(bytes, static_cast<size_t>(settings().gpu_memory_kb) * 1024 / 4);
}

SqlCall::SqlCall(const char* function, Allowance allowance)
    : memory_(allowance.bytes), call_{memory_, *this, summary_.engine, allowance.threads} {
  summary_.function = function;
}

void SqlCall::begin_stage(double from, double to) {
  stage_from_ = from;
  stage_to_ = to;
}

void SqlCall::limit_time(std::optional<Seconds> allowed) {
  deadline_ = allowed ? std::optional(thread_time() + *allowed) : std::nullopt;
}

void SqlCall::publish() {
  summary_.peak_bytes = std::max(summary_.peak_bytes, memory_.peak());
  latest = summary_;
}

void SqlCall::poll(double share_done) {
  if (INTERRUPTS_PENDING_CONDITION()) call_server_beside_threads(ProcessInterrupts);
  if (deadline_ && thread_time() > *deadline_) throw DeadlinePassed{};
  share_done_ = std::max(share_done_, stage_from_ + share_done * (stage_to_ - stage_from_));
  if (settings().progress_interval_ms > 0) report_progress();
}

void SqlCall::report_progress() {
  const Clock::time_point now = Clock::now();
  if (!last_notice_) last_notice_ = now;
  if (now - *last_notice_ < std::chrono::milliseconds(settings().progress_interval_ms)) return;
  last_notice_ = now;
  // Sending a notice takes interrupts too.
  call_server_beside_threads([&] {
    ereport(NOTICE, errmsg("%s is %d%% done", summary_.function, static_cast<int>(100 * share_done_)));
  });
}

}  // namespace vs::pg
