// Times the steps of a join while it runs, at a cost of a few hundredths of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/call.h"

namespace vs::pg {

// Without the time that it takes to read the clock.
Seconds time_since(Clock::time_point start);

// The median of five means, so that neither one unusual row nor the process being put to sleep counts for
// much.
class TypicalTime {
 public:
  void add(Seconds time);
  [[nodiscard]] Seconds value() const { return value_; }

 private:
  static constexpr int kMeans = 5;

  std::array<Seconds, kMeans> sums_{};
  uint64_t count_ = 0;
  Seconds value_{};
};

// The mean of all times but the longest, if there are several. Where a few rows take most of the time it is
// far above the median, and still no single row counts for much.
class TrimmedTime {
 public:
  void add(Seconds time) {
    rest_ += std::min(time, longest_);
    longest_ = std::max(time, longest_);
    ++count_;
  }
  [[nodiscard]] Seconds value() const { return count_ > 1 ? rest_ / (count_ - 1) : longest_; }

 private:
  Seconds longest_{};
  Seconds rest_{};
  double count_ = 0;
};

// The time that the usual join spends on an outer row. It times fewer rows the cheaper they are.
class RowTimer {
 public:
  void begin_row() {
    ++rows_;
    if (rows_ < next_timed_row_) return;
    is_timing_ = true;
    spent_ = {};
    intervals_ = 0;
    resume();
  }
  // Counts the rows before the next timed one as begun, and returns their number.
  uint64_t skip_untimed_rows() {
    const uint64_t rows = is_timing_ || rows_ >= next_timed_row_ ? 0 : next_timed_row_ - rows_ - 1;
    rows_ += rows;
    return rows;
  }
  // True if the row was timed.
  bool end_row() {
    if (!is_timing_) return false;
    take_time();
    return true;
  }

  // Around the time in which the node's parent has a row of the result.
  void pause() {
    if (is_timing_) spent_ += Clock::now() - start_;
  }
  void resume() {
    if (!is_timing_) return;
    ++intervals_;
    start_ = Clock::now();
  }

  // Forgets the times so far, and times each of the next rows.
  void start_over(uint64_t rows);
  void drop_row() { is_timing_ = false; }

  [[nodiscard]] uint64_t rows() const { return rows_; }
  [[nodiscard]] bool is_starting_over() const { return rows_ < timing_all_until_; }
  [[nodiscard]] Seconds per_row() const { return typical_.value(); }
  [[nodiscard]] Seconds trimmed_row() const { return trimmed_.value(); }
  [[nodiscard]] Seconds latest_row() const { return latest_; }
  // Of the timed rows: their time for each row of the result, and one more for each of themselves.
  [[nodiscard]] Seconds per_result() const { return timed_ / static_cast<double>(all_intervals_ + 1); }
  [[nodiscard]] Seconds elapsed() const { return elapsed_; }

 private:
  void take_time();

  uint64_t rows_ = 0;
  uint64_t next_timed_row_ = 2;  // The first one pays for hashing, sorting or storing the inner side.
  uint64_t last_timed_row_ = 1;
  uint64_t timing_all_until_ = 0;
  bool is_timing_ = false;
  uint64_t intervals_ = 0;
  Clock::time_point start_;
  Seconds spent_{};
  Seconds latest_{};
  TypicalTime typical_;
  TrimmedTime trimmed_;  // which starting over does not forget
  Seconds elapsed_{};
  Seconds timed_{};
  uint64_t all_intervals_ = 0;
};

}  // namespace vs::pg
