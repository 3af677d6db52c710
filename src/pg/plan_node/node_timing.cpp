#include "pg/plan_node/node_timing.h"

#include <algorithm>
#include <utility>

namespace vs::pg {
namespace {

// It is a hundred times as long on some virtual machines as on others.
Seconds measure_clock_reading() {
  Seconds least = Seconds::max();
  for (int i = 0; i < 4; ++i) {
    const Clock::time_point start = Clock::now();
    least = std::min<Seconds>(least, Clock::now() - start);
  }
  return least;
}

Seconds clock_reading() {
  static const Seconds measured = measure_clock_reading();
  return measured;
}

}  // namespace

Seconds time_since(Clock::time_point start) {
  const Seconds time = Clock::now() - start;
  return std::max(time - clock_reading(), Seconds{});
}

void TypicalTime::add(Seconds time) {
  sums_[count_++ % kMeans] += time;
  std::array<Seconds, kMeans> means{};
  means.fill(Seconds::max());
  const uint64_t filled = std::min<uint64_t>(count_, kMeans);
  for (uint64_t i = 0; i < filled; ++i) {
    const uint64_t terms = (count_ + kMeans - 1 - i) / kMeans;
    means[i] = sums_[i] / static_cast<double>(terms);
  }
  std::ranges::sort(means);
  value_ = means[(filled - 1) / 2];
}

void RowTimer::take_time() {
  pause();
  is_timing_ = false;
  const Seconds in_clock = clock_reading() * static_cast<double>(intervals_);
  const Seconds time = std::max(spent_ - in_clock, Seconds{});
  latest_ = time;
  typical_.add(time);
  trimmed_.add(time);
  timed_ += time;
  all_intervals_ += intervals_;
  elapsed_ += time + per_row() * static_cast<double>(rows_ - 1 - std::exchange(last_timed_row_, rows_));

  constexpr double kShareOfTiming = 0.02;
  constexpr Seconds kReview{100e-9};
  constexpr double kLongestStride = 256;
  const double stride = (2 * in_clock + kReview) / (kShareOfTiming * spent_);
  next_timed_row_ =
      rows_ + 1 + (is_starting_over() ? 0 : static_cast<uint64_t>(std::min(kLongestStride, stride)));
}

void RowTimer::start_over(uint64_t rows) {
  typical_ = {};
  last_timed_row_ = std::min(last_timed_row_, rows_);
  next_timed_row_ = rows_ + 1;
  timing_all_until_ = rows_ + rows;
}

}  // namespace vs::pg
