#pragma once

#include <atomic>
#include <cstddef>

namespace vs {

// Counts memory against a setting. Threads may share one.
class Budget {
 public:
  explicit Budget(size_t limit, const char* setting = "vibespatial.work_mem")
      : limit_(limit), setting_(setting) {}

  // Throws Cause::kOutOfMemory, and takes nothing, if the bytes do not fit.
  void take(size_t bytes);
  void give_back(size_t bytes) noexcept { used_ -= bytes; }

  // Raises the limit. No other thread may use the budget meanwhile.
  void extend(size_t bytes) { limit_ += bytes; }

  [[nodiscard]] size_t limit() const { return limit_; }
  [[nodiscard]] size_t available() const { return limit_ - used_; }
  [[nodiscard]] size_t peak() const { return peak_; }

 private:
  size_t limit_;
  const char* setting_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> peak_ = 0;
};

// A share of a budget, held for memory that no Buffer owns.
class Reservation {
 public:
  Reservation(Budget& budget, size_t bytes) : budget_(budget), bytes_(bytes) { budget.take(bytes); }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { budget_.give_back(bytes_); }

 private:
  Budget& budget_;
  size_t bytes_;
};

}  // namespace vs
