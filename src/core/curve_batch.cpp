#include "core/curve_batch.h"

#include <algorithm>
#include <cmath>

#include "core/arc.h"
#include "core/coordinate.h"
#include "core/error.h"

namespace vs {
namespace {

void check_sample_count(uint64_t samples) {
  if (samples > kMaxSamples) {
    throw BadValue(Cause::kLimit, "geometry has too many samples",
                   concat("has more than ", kMaxSamples, " samples after densifying."),
                   "Use a larger densify fraction, or simplify the geometry.");
  }
}

template <class Points>
Point<double> checked_point(const Points& points, size_t i) {
  return {checked_coordinate(points[i].x), checked_coordinate(points[i].y)};
}

}  // namespace

uint64_t steps_for(double densify, Measure measure) {
  if (measure == Measure::kFrechet && densify <= 0) return 1;
  const double exact = 1 / densify;
  if (!(densify > 0 && densify <= 1) || exact > 0x1p64) {
    throw Error(Cause::kInvalidParameter, "densify is out of range", concat("It is ", densify, "."),
                "Give the fraction of a segment between samples: above 0 and at most 1.");
  }
  // More steps than this make no difference: any segment is refused.
  return static_cast<uint64_t>(std::round(std::min<double>(exact, kMaxSamples)));
}

// Appends vertices. The last entry of part_starts_ is always the end of the samples so far.
class CurveBatch::Appender final : public SectionSink {
 public:
  Appender(CurveBatch& batch, Pulse& pulse) : batch_(batch), pulse_(pulse) {}

  void take(const Section& section) override {
    const StoredPoints& points = section.points;
    if (!section.continues) batch_.part_starts_.push_back(batch_.part_starts_.back());
    append(points, section.continues ? 1 : 0, section.is_arcs ? 1 : points.count);
    if (!section.is_arcs) return;
    for (size_t i = 0; i + 2 < points.count; i += 2) {
      const StrokedArc arc =
          stroke_arc(checked_point(points, i), checked_point(points, i + 1), checked_point(points, i + 2));
      pulse_.spend(32 * arc.count);
      append(arc.vertices, 0, arc.count);
    }
  }

 private:
  template <class Points>
  void append(const Points& points, size_t begin, size_t end) {
    constexpr size_t kBetweenPolls = 1 << 16;
    const uint64_t first = batch_.part_starts_.back();
    check_sample_count(first + (end - begin) - first_sample_);
    batch_.resize_samples(first + (end - begin));
    batch_.part_starts_.back() += end - begin;
    double* x = batch_.x_.data() + first;
    double* y = batch_.y_.data() + first;
    for (size_t i = begin; i < end;) {
      const size_t stop = std::min(end, i + kBetweenPolls);
      pulse_.spend(8 + 2 * (stop - i));
      for (; i < stop; ++i) {
        const Point<double> point = checked_point(points, i);
        *x++ = point.x;
        *y++ = point.y;
      }
    }
  }

  CurveBatch& batch_;
  Pulse& pulse_;
  const uint64_t first_sample_ = batch_.part_starts_.back();
};

CurveBatch::CurveBatch(Budget& budget, uint64_t steps)
    : x_(budget), y_(budget), part_starts_(budget), curve_starts_(budget) {
  reset(steps);
}

void CurveBatch::reset(uint64_t steps) {
  steps_ = steps;
  resize_samples(Curves::kPadding);
  std::fill(x_.begin(), x_.end(), 0.0);
  std::fill(y_.begin(), y_.end(), 0.0);
  part_starts_.clear();
  part_starts_.push_back(Curves::kPadding);
  curve_starts_.clear();
  curve_starts_.push_back(0);
}

void CurveBatch::truncate(uint64_t count) {
  const uint64_t parts = curve_starts_[count];
  const uint64_t end = part_starts_[parts];
  constexpr uint64_t kOutsize = 256;
  const bool was_outsize = count + 1 >= size() && x_.size() - end > kOutsize;
  curve_starts_.resize(count + 1);
  part_starts_.resize(parts + 1);
  resize_samples(end);
  pad_end();
  if (!was_outsize) return;
  x_.shrink(x_.size());
  y_.shrink(y_.size());
  part_starts_.shrink(part_starts_.size());
}

void CurveBatch::pad_end() {
  std::fill_n(x_.end() - Curves::kPadding, Curves::kPadding, 0.0);
  std::fill_n(y_.end() - Curves::kPadding, Curves::kPadding, 0.0);
}

void CurveBatch::add(const SerializedGeometry& geometry, Pulse& pulse) {
  Appender appender(*this, pulse);
  geometry.read(appender);
  if (steps_ > 1) densify_last(curve_starts_.back(), pulse);
  pad_end();
  curve_starts_.push_back(part_starts_.size() - 1);
}

void CurveBatch::add_null() { curve_starts_.push_back(curve_starts_.back()); }

size_t CurveBatch::working_bytes() const {
  constexpr size_t kPerSample = 80;
  constexpr size_t kPerCurve = 768;
  return kPerSample * x_.size() + kPerCurve * size();
}

// Spreads the vertices out in place, from the back, so that none is overwritten before it is read.
void CurveBatch::densify_last(uint64_t first_part, Pulse& pulse) {
  const uint64_t parts = part_starts_.size() - 1 - first_part;
  const uint64_t segments = part_starts_.back() - part_starts_[first_part] - parts;
  const uint64_t samples = segments * steps_ + parts;
  check_sample_count(samples);
  uint64_t out = part_starts_[first_part] + samples;
  resize_samples(out);

  const auto steps = static_cast<double>(steps_);
  for (uint64_t part = first_part + parts; part-- > first_part;) {
    uint64_t vertex = std::exchange(part_starts_[part + 1], out) - 1;
    Point<double> to{x_[vertex], y_[vertex]};
    --out;
    x_[out] = to.x;
    y_[out] = to.y;
    while (vertex-- > part_starts_[part]) {
      const Point<double> from{x_[vertex], y_[vertex]};
      const Point<double> step{(to.x - from.x) / steps, (to.y - from.y) / steps};
      for (uint64_t k = steps_; k-- > 0;) {
        --out;
        x_[out] = from.x + static_cast<double>(k) * step.x;
        y_[out] = from.y + static_cast<double>(k) * step.y;
        pulse.spend(2);
      }
      to = from;
    }
  }
}

void CurveBatch::resize_samples(uint64_t end) {
  x_.resize(end + Curves::kPadding);
  y_.resize(end + Curves::kPadding);
}

}  // namespace vs
