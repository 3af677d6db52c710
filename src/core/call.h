// What an engine is given besides the job: a memory budget, threads and a progress monitor.
#pragma once

#include <chrono>
#include <cstdint>

#include "core/budget.h"

namespace vs {

// Hears from long work at least every few milliseconds, always on the thread that began it, and stops
// the work by throwing.
class ProgressMonitor {
 public:
  virtual ~ProgressMonitor() = default;

  // The share, from 0 to 1, is of the one engine method that is running.
  virtual void poll(double share_done) = 0;

  // How much an InterruptCheck spends between two polls.
  [[nodiscard]] virtual uint64_t work_per_poll() const { return 1 << 17; }
};

class NullMonitor final : public ProgressMonitor {
 public:
  void poll(double /*share_done*/) override {}
};

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Adds its lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(Seconds& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += Clock::now() - start_; }

 private:
  Seconds& total_;
  Clock::time_point start_ = Clock::now();
};

// What an engine tells of its work. The rest of the time spent in it counts as computing.
struct EngineReport {
  bool used_gpu = false;
  Seconds transferring{};
};

struct Call {
  Budget& memory;
  ProgressMonitor& monitor;
  EngineReport& report;
  int threads = 1;
};

// Maps the progress of a part of the work to the shares `from` to `to` of the whole call's.
class SubMonitor final : public ProgressMonitor {
 public:
  SubMonitor(const Call& whole, double from, double to)
      : call{whole.memory, *this, whole.report, whole.threads}, whole_(whole.monitor), from_(from), to_(to) {}
  SubMonitor(const SubMonitor&) = delete;
  SubMonitor& operator=(const SubMonitor&) = delete;

  void set_part(double from, double to) {
    from_ = from;
    to_ = to;
  }

  void poll(double share_done) override { whole_.poll(from_ + (to_ - from_) * share_done); }
  [[nodiscard]] uint64_t work_per_poll() const override { return whole_.work_per_poll(); }

  const Call call;

 private:
  ProgressMonitor& whole_;
  double from_;
  double to_;
};

// Turns work done in an inner loop into occasional polls. Each thread has its own.
class InterruptCheck {
 public:
  explicit InterruptCheck(ProgressMonitor& monitor)
      : monitor_(monitor), work_per_poll_(monitor.work_per_poll()) {}

  // One unit is about a nanosecond's work, such as one distance.
  void spend(uint64_t work) {
    spent_ += work;
    if (spent_ >= work_per_poll_) {
      spent_ = 0;
      monitor_.poll(share_done_);
    }
  }

  void set_share_done(double share) { share_done_ = share; }

 private:
  ProgressMonitor& monitor_;
  uint64_t work_per_poll_;
  uint64_t spent_ = 0;
  double share_done_ = 0;
};

// For code that takes a call, from a thread that has only an interrupt check.
class SingleThreadCall final : public ProgressMonitor {
 public:
  SingleThreadCall(Budget& memory, InterruptCheck& interrupts)
      : call{memory, *this, report_}, interrupts_(interrupts) {}
  void poll(double /*share_done*/) override { interrupts_.spend(work_per_poll()); }

  const Call call;

 private:
  EngineReport report_;
  InterruptCheck& interrupts_;
};

}  // namespace vs
