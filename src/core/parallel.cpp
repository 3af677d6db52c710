#include "core/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace vs {
namespace {

// A thread inherits its creator's signal mask.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

class StopSignal final : public ProgressMonitor {
 public:
  struct Stopped {};

  void poll(double /*share_done*/) override {
    if (stop) throw Stopped{};
  }
  // Looking costs one load, and the leader waits for the slowest to look.
  [[nodiscard]] uint64_t work_per_poll() const override { return ProgressMonitor::work_per_poll() / 16; }

  std::atomic<bool> stop = false;
};

class Team;
thread_local Team* current_team = nullptr;

class Team final : public ProgressMonitor {
 public:
  Team(const Call& call, uint64_t count, uint64_t grain, const RangeTask& task)
      : call_(call), count_(count), grain_(grain), task_(task), outer_(std::exchange(current_team, this)) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() override {
    dismiss();
    current_team = outer_;
  }

  void lead() {
    work(0, *this);
    if (threads_.empty()) return;
    std::unique_lock lock(mutex_);
    while (!idle_.wait_for(lock, kPollInterval, [&] { return ended_ == threads_.size(); })) {
      lock.unlock();
      poll(0);
      lock.lock();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  void dismiss() noexcept {
    followers_.stop = true;
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

 private:
  static constexpr std::chrono::milliseconds kPollInterval{2};

  void poll(double share_of_range) override {
    if (followers_.stop) {
      const std::lock_guard lock(mutex_);
      std::rethrow_exception(failure_);
    }
    if (!std::exchange(started_, true)) start_threads();
    const double done = static_cast<double>(done_) + share_of_range;
    call_.monitor.poll(std::min(done / static_cast<double>(count_), 1.0));
  }

  void start_threads() {
    const uint64_t ranges_left = (count_ - std::min(count_, next_.load()) + grain_ - 1) / grain_;
    const auto wanted = static_cast<int>(std::min<uint64_t>(call_.threads - 1, ranges_left));
    if (wanted == 0) return;
    threads_.reserve(wanted);
    const SignalsBlocked blocked;
    try {
      for (int worker = 1; worker <= wanted; ++worker) threads_.emplace_back(&Team::follow, this, worker);
    } catch (const std::system_error&) {
      // The threads that there are do all the work.
    }
  }

  void work(int worker, ProgressMonitor& monitor) {
    InterruptCheck interrupts(monitor);
    for (uint64_t begin = 0; (begin = next_.fetch_add(grain_)) < count_;) {
      const Range range{begin, std::min(begin + grain_, count_)};
      interrupts.set_share_done(0);
      task_(range, worker, interrupts);
      done_ += range.size();
    }
  }

  void follow(int worker) noexcept {
    std::exception_ptr failure;
    try {
      work(worker, followers_);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    if (failure && !followers_.stop.exchange(true)) failure_ = failure;
    ++ended_;
    idle_.notify_one();
  }

  const Call& call_;
  const uint64_t count_;
  const uint64_t grain_;
  const RangeTask& task_;
  Team* const outer_;
  bool started_ = false;
  std::vector<std::thread> threads_;
  StopSignal followers_;
  alignas(64) std::atomic<uint64_t> next_ = 0;
  std::atomic<uint64_t> done_ = 0;
  std::mutex mutex_;
  std::condition_variable idle_;
  size_t ended_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void parallel_for(const Call& call, uint64_t count, uint64_t grain, const RangeTask& task) {
  if (count > grain) return Team(call, count, grain, task).lead();
  if (count == 0) return;
  // One range needs no team, which would cost more than many small tasks do.
  SubMonitor first_item(call, 0, 1 / static_cast<double>(count));
  InterruptCheck interrupts(first_item);
  task({0, count}, 0, interrupts);
}

void parallel_copy(const Call& call, void* to, const void* from, size_t bytes) {
  constexpr size_t kGrain = size_t{1} << 20;
  constexpr int kThreadsToFillTheBus = 8;
  Call copying = call;
  copying.threads = std::min(call.threads, kThreadsToFillTheBus);
  parallel_for(copying, bytes, kGrain, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
    interrupts.spend(range.size() / 8);
    std::memcpy(static_cast<char*>(to) + range.begin, static_cast<const char*>(from) + range.begin,
                range.size());
  });
}

void run_detached(void (*work)(void*), void* argument) noexcept try {
  const SignalsBlocked blocked;
  std::thread(work, argument).detach();
} catch (const std::exception&) {
  work(argument);
}

void abandon_parallel_work() noexcept {
  if (current_team != nullptr) current_team->dismiss();
}

}  // namespace vs
