// The time that the node may still lose against the usual plan. It begins with a little slack, and earns half
// of what the usual plan would have taken for each probe that it answers. Once it has overdrawn, the usual
// plan has the probes until that loss is a small share of its time.
//
// A condition can make the usual plan far quicker on later probes than on the first. Then earnings count as
// sure only once the usual plan has been timed again.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/call.h"

namespace vs::pg {

// Timing each probe that the usual plan answers sooner, or reading its row ahead, would slow it down.
constexpr Seconds kQuickProbe{4e-6};

class Credit {
 public:
  Credit(Seconds slack, bool needs_samples) : slack_(slack), needs_samples_(needs_samples), left_(slack) {}

  // The time stands for so many probes. One that the node has failed on is no measure of the others.
  void usual_took(Seconds time, uint32_t probes, bool is_typical);
  [[nodiscard]] Seconds usual_probe() const { return usual_probe_; }
  [[nodiscard]] Seconds usual_elapsed() const { return elapsed_; }

  [[nodiscard]] bool is_open() const { return elapsed_ >= not_before_; }
  [[nodiscard]] bool is_sample_due() const {
    return needs_samples_ && since_sample_ > kSpentForEachSample * usual_probe_;
  }
  [[nodiscard]] Seconds left() const { return left_; }
  // What is sure, or else a part of what single probes could spend until the next sample.
  [[nodiscard]] Seconds left_for_batch() const {
    const Seconds sure = left_ - static_cast<double>(unsure_answers_) * usual_probe_ / 2;
    return std::max(sure, std::min(left_, kSpentForEachSample / 4 * usual_probe_));
  }

  void grant(Seconds time) { left_ += time; }
  void earn() {
    left_ += usual_probe_ / 2;
    unsure_answers_ += needs_samples_ ? 1 : 0;
  }

  // False if it is overdrawn, and so closed for a while.
  bool spend(Seconds time);

 private:
  static constexpr double kSpentForEachSample = 32;  // times a probe of the usual plan

  const Seconds slack_;
  const bool needs_samples_;
  Seconds left_;
  Seconds elapsed_{};
  Seconds not_before_{};
  std::array<Seconds, 7> latest_{};
  uint64_t samples_ = 0;
  Seconds usual_probe_{};  // the median of the latest
  Seconds since_sample_{};
  uint64_t unsure_answers_ = 0;
};

}  // namespace vs::pg
