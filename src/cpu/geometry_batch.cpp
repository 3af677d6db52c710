#include "cpu/geometry_batch.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/concatenate.h"
#include "core/coordinate.h"
#include "core/scatter.h"
#include "cpu/coordinate_loops.h"

namespace vs {

GeometryBatch::GeometryBatch(Budget& budget, uint64_t steps, SpaceKind space, WithM with_m)
    : x_(budget),
      y_(budget),
      z_(budget),
      m_(budget),
      part_starts_(budget),
      geometry_starts_(budget),
      roles_(budget),
      degrees_(budget),
      stored_starts_(budget),
      space_(space),
      keeps_m_(with_m == WithM::kYes) {
  reset(steps);
  clear_padding(0);
}

GeometryBatch::GeometryBatch(Budget& budget, uint64_t steps, const Metric& metric)
    : GeometryBatch(budget, steps, metric.space.kind(), metric.is_in_time() ? WithM::kYes : WithM::kNo) {
  has_areas_ = metric.is_between_nearest_points();
  has_segment_trees_ = !metric.is_coupling();
  wants_one_part_ = metric.wants_one_part();
  if (metric.is_in_time()) max_gap_ = metric.max_gap;
}

void GeometryBatch::reset(uint64_t steps) {
  steps_ = steps;
  resize_samples(Geometries::kPadding);
  clear_padding(Geometries::kPadding);
  part_starts_.clear();
  part_starts_.push_back(Geometries::kPadding);
  roles_.clear();
  degrees_.clear();
  geometry_starts_.clear();
  geometry_starts_.push_back(0);
}

void GeometryBatch::reserve(uint64_t samples) {
  resize_samples(part_starts_.back() + samples);
  resize_samples(part_starts_.back());
}

void GeometryBatch::grow_ahead(const Call& call) {
  constexpr uint64_t kManySamples = 1 << 21;
  const uint64_t samples = x_.size();
  const uint64_t more = samples / 2;
  const bool is_due = call.threads > 1 && samples > kManySamples && samples + more / 4 > mapped_samples_;
  if (!is_due || working_bytes(more) > call.memory.available()) return;
  const uint64_t first = std::max(samples, mapped_samples_);
  mapped_samples_ = samples + more;
  for_each_axis([&](Buffer<double>& axis) {
    axis.resize(mapped_samples_);
    touch_pages(call, std::as_writable_bytes(std::span(axis).subspan(first)));
    axis.resize(samples);
  });
}

void GeometryBatch::truncate(uint64_t count) {
  const uint64_t parts = geometry_starts_[count];
  const uint64_t end = part_starts_[parts];
  constexpr uint64_t kOutsize = 256;
  const bool was_outsize = count + 1 >= size() && x_.size() - end > kOutsize;
  geometry_starts_.resize(count + 1);
  part_starts_.resize(parts + 1);
  roles_.resize(parts);
  degrees_.resize(std::min(degrees_.size(), 2 * count));
  resize_samples(end);
  clear_padding(end);
  if (!was_outsize) return;
  for_each_axis([](Buffer<double>& axis) { axis.shrink(axis.size()); });
  if (parts > 0) roles_.shrink(parts);
  part_starts_.shrink(part_starts_.size());
}

void GeometryBatch::set_points(std::span<const double> coordinates, const Call& call) {
  constexpr uint64_t kGrain = 1 << 14;  // whole vectors, so that only the last range overshoots
  constexpr uint64_t kFirst = Geometries::kPadding;
  const uint64_t count = coordinates.size() / 2;
  resize_samples(kFirst + count);
  clear_padding(kFirst + count);
  part_starts_.resize(count + 1);
  geometry_starts_.resize(count + 1);
  roles_.resize(count);
  if (space_ == kSphere) degrees_.resize(coordinates.size());
  parallel_for(call, count, kGrain, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
    interrupts.spend(16 * range.size());
    const std::span<const double> own = coordinates.subspan(2 * range.begin, 2 * range.size());
    const uint64_t first = kFirst + range.begin;
    split_coordinates({std::as_bytes(own).data(), static_cast<uint32_t>(range.size())}, &x_[first],
                      &y_[first]);
    std::fill_n(&roles_[range.begin], range.size(), kOpen);
    std::iota(&part_starts_[range.begin + 1], &part_starts_[range.end] + 1, first + 1);
    std::iota(&geometry_starts_[range.begin + 1], &geometry_starts_[range.end] + 1, range.begin + 1);
    if (space_ != kSphere) return;
    std::for_each_n(&y_[first], range.size(), check_latitude);
    std::ranges::copy(own, &degrees_[2 * range.begin]);
    to_unit_vectors({&x_[first], &y_[first], &z_[first]}, range.size());
  });
  clear_padding(kFirst + count);
}

void GeometryBatch::add_all(std::span<const Geometries> pieces, const Call& call) {
  std::vector<uint64_t> samples_before{view().total_samples()};
  std::vector<uint64_t> parts_before{geometry_starts_.back()};
  for (const Geometries& piece : pieces) {
    samples_before.push_back(samples_before.back() + piece.total_samples());
    parts_before.push_back(parts_before.back() + piece.geometry_starts.back());
  }
  const auto add_axis = [&](Buffer<double>& axis, std::span<const double> Geometries::*stored) {
    if (axis.empty()) return;
    axis.resize(Geometries::kPadding + samples_before.front());
    concatenate(axis, pieces.size(), call, [&](size_t i) {
      return (pieces[i].*stored).subspan(Geometries::kPadding, pieces[i].total_samples());
    });
  };
  resize_samples(Geometries::kPadding + samples_before.back());
  add_axis(x_, &Geometries::x);
  add_axis(y_, &Geometries::y);
  add_axis(z_, &Geometries::z);
  add_axis(m_, &Geometries::m);
  concatenate(
      part_starts_, pieces.size(), call, [&](size_t i) { return pieces[i].part_starts.subspan(1); },
      [&](size_t i, uint64_t start) { return samples_before[i] + start; });
  concatenate(
      geometry_starts_, pieces.size(), call, [&](size_t i) { return pieces[i].geometry_starts.subspan(1); },
      [&](size_t i, uint64_t start) { return parts_before[i] + start; });
  concatenate(roles_, pieces.size(), call, [&](size_t i) { return pieces[i].roles; });
  concatenate(degrees_, pieces.size(), call, [&](size_t i) { return pieces[i].degrees; });
  resize_samples(part_starts_.back());
  clear_padding(part_starts_.back());
}

size_t GeometryBatch::working_bytes(uint64_t more_samples) const {
  const size_t per_sample_and_axis = has_segment_trees_ ? 44 : 24;
  constexpr size_t kPerCurveAndAxis = 416;
  constexpr size_t kPerVertexAndAxis = 24;
  constexpr size_t kPerPartAndAxis = 64;
  if (max_gap_) {
    constexpr size_t kPerFix = 64;
    constexpr size_t kPerPartOfTrack = 512;
    return kPerFix * (x_.size() + more_samples) + kPerPartOfTrack * roles_.size();
  }
  if (has_areas_) {
    return axes_in(space_) *
           (kPerVertexAndAxis * (x_.size() + more_samples) + kPerPartAndAxis * (roles_.size() + size()));
  }
  return (axes_in(space_) + (keeps_m_ ? 1 : 0)) *
         (per_sample_and_axis * (x_.size() + more_samples) + kPerCurveAndAxis * size());
}

}  // namespace vs
