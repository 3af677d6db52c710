// A library that the tests load into a backend, to measure what cannot be seen from outside it.
#include <execinfo.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>

#include "pg/server.h"

extern "C" {
#include <lib/stringinfo.h>
#include <nodes/memnodes.h>
#include <utils/builtins.h>
#include <utils/memutils.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
}

namespace {

double milliseconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

// The longest time on one clock between two checks for interrupts. A check is seen at the next tick, so this
// errs on the long side by up to two ticks.
class Gap {
 public:
  explicit Gap(clockid_t clock) : clock_(clock) {}

  // True if this gap is the longest so far.
  bool tick(bool was_checked) {
    const double now = milliseconds(clock_);
    const bool is_longest = now - before_check_ > longest_;
    longest_ = std::max(longest_, now - before_check_);
    if (was_checked) before_check_ = last_tick_;
    last_tick_ = now;
    return is_longest;
  }

  [[nodiscard]] double longest() const { return longest_; }

 private:
  clockid_t clock_;
  double last_tick_ = milliseconds(clock_);
  double before_check_ = last_tick_;
  double longest_ = 0;
};

struct Moment {
  double cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
  double wall = milliseconds(CLOCK_MONOTONIC);
};

struct Measurement {
  timer_t timer{};
  Moment since;  // the start, or the cancel
  Gap cpu_gap{CLOCK_THREAD_CPUTIME_ID};
  Gap wall_gap{CLOCK_MONOTONIC};
  std::array<void*, 12> place{};
  int frames = 0;
} current;

// Raises the flag that a cancel would, with no cause behind it. The server lowers it at its next check.
void on_tick(int /*signal*/) {
  const bool was_checked = InterruptPending == 0;
  current.wall_gap.tick(was_checked);
  if (current.cpu_gap.tick(was_checked) && (!was_checked || current.frames == 0))
    current.frames = backtrace(current.place.data(), current.place.size());
  InterruptPending = 1;
}

void on_time_to_cancel(int /*signal*/) {
  current.since = {};
  raise(SIGINT);
}

void start_timer(void (*handler)(int), const itimerspec& times) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGRTMIN;
  current = {};
  if (sigaction(SIGRTMIN, &action, nullptr) != 0 ||
      timer_create(CLOCK_MONOTONIC, &event, &current.timer) != 0 ||
      timer_settime(current.timer, 0, &times, nullptr) != 0) {
    elog(ERROR, "could not start a timer: %m");
  }
}

timespec from_microseconds(int64 time) { return {time / 1000000, time % 1000000 * 1000}; }

void count_context(MemoryContext context, MemoryContextCounters& totals) {
  context->methods->stats(context, nullptr, nullptr, &totals, false);
  for (MemoryContext child = context->firstchild; child != nullptr; child = child->nextchild)
    count_context(child, totals);
}

}  // namespace

#define PROBE_FUNCTION(name) \
  PG_FUNCTION_INFO_V1(name); \
  VS_EXPORT Datum name([[maybe_unused]] PG_FUNCTION_ARGS)

extern "C" {

PG_MODULE_MAGIC;

PROBE_FUNCTION(watch_checks) {
  backtrace(current.place.data(), 1);  // Its first call loads a library, which a handler must not.
  const timespec tick = from_microseconds(1000);
  start_timer(on_tick, {tick, tick});
  PG_RETURN_VOID();
}

PROBE_FUNCTION(cancel_after) {
  start_timer(on_time_to_cancel, {{}, from_microseconds(PG_GETARG_INT64(0))});
  PG_RETURN_VOID();
}

// Ends either of the two. Times are in milliseconds, with | between them.
PROBE_FUNCTION(stop_watching) {
  timer_delete(current.timer);
  const Moment now;
  StringInfoData report;
  initStringInfo(&report);
  appendStringInfo(&report, "%f|%f|%f|%f|", now.cpu - current.since.cpu, now.wall - current.since.wall,
                   current.cpu_gap.longest(), current.wall_gap.longest());
  char** const names = backtrace_symbols(current.place.data(), current.frames);
  constexpr int kFramesOfHandler = 2;
  for (int i = kFramesOfHandler; i < current.frames; ++i)
    appendStringInfo(&report, " %s", basename(names[i]));
  free(names);
  PG_RETURN_TEXT_P(cstring_to_text(report.data));
}

// Of address space; -1 lifts the cap.
PROBE_FUNCTION(cap_memory) {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = std::min(static_cast<rlim_t>(PG_GETARG_INT64(0)), limit.rlim_max);
  if (setrlimit(RLIMIT_AS, &limit) != 0) elog(ERROR, "could not cap the memory: %m");
  PG_RETURN_VOID();
}

// All that malloc() has given out, less what lies free in memory contexts.
PROBE_FUNCTION(bytes_in_use) {
  MemoryContextCounters contexts{};
  count_context(TopMemoryContext, contexts);
  const struct mallinfo2 heap = mallinfo2();
  PG_RETURN_INT64(heap.uordblks + heap.hblkhd - contexts.freespace);
}

// Loses the least that each allocator gives.
PROBE_FUNCTION(leak) {
  static void* volatile lost = nullptr;
  lost = PG_GETARG_BOOL(0) ? MemoryContextAlloc(TopMemoryContext, 1) : malloc(1);
  PG_RETURN_INT32(lost != nullptr);
}

// Any bytes, marked as a compressed value.
PROBE_FUNCTION(as_compressed) {
  bytea* const value = PG_GETARG_BYTEA_P_COPY(0);
  SET_VARSIZE_COMPRESSED(value, VARSIZE(value));
  PG_RETURN_POINTER(value);
}
}
