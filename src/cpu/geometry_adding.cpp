// The methods of GeometryBatch that add one geometry.
#include <algorithm>
#include <array>

#include "core/coordinate.h"
#include "core/curves/arc.h"
#include "core/curves/segment_steps.h"
#include "core/error.h"
#include "core/shapes/hemisphere.h"
#include "cpu/coordinate_loops.h"
#include "cpu/geometry_batch.h"

namespace vs {
namespace {

constexpr uint64_t kBetweenPolls = 1 << 16;

void check_sample_count(uint64_t samples) {
  if (samples > kMaxSamples) {
    throw BadValue(Cause::kLimit, "geometry has too many samples",
                   concat("has more than ", kMaxSamples, " samples after densifying."),
                   "Use a larger densify fraction, or simplify the geometry.");
  }
}

void check_part_count(uint64_t parts) {
  if (parts > 1) {
    throw BadValue(Cause::kUnsupported, "a continuous walk needs a geometry of one part",
                   concat("has ", parts, " points, lines or rings."),
                   "Join its lines with ST_LineMerge, or use 'hausdorff continuous', which takes any parts.");
  }
}

Point<double> checked_point(const StoredPoints& points, size_t i) {
  return {checked_coordinate(points[i].x), checked_coordinate(points[i].y)};
}

// Refuses a geometry with too many samples, and makes none of them.
class SampleCounter final : public SectionSink {
 public:
  SampleCounter(uint64_t steps, InterruptCheck& interrupts) : steps_(steps), interrupts_(interrupts) {}

  void take(const Section& section) override {
    const StoredPoints& points = section.points;
    add((section.continues ? 0 : 1) + (section.is_arcs ? 0 : (points.count - 1) * steps_));
    for (size_t i = 0; section.is_arcs && i + 2 < points.count; i += 2)
      add(count_chords(checked_point(points, i), checked_point(points, i + 1), checked_point(points, i + 2)) *
          steps_);
  }

 private:
  void add(uint64_t samples) {
    interrupts_.spend(64);
    check_sample_count(samples_ += samples);
  }

  const uint64_t steps_;
  InterruptCheck& interrupts_;
  uint64_t samples_ = 0;
};

[[noreturn]] void refuse_without(const char* axis, const char* hint) {
  throw BadValue(Cause::kInvalidParameter, concat("geometry without ", axis), concat("has no ", axis, "."),
                 hint);
}

[[noreturn]] void refuse_area_as_track() {
  throw BadValue(Cause::kUnsupported, "a track must be points or lines", "is a polygon, or has one.",
                 "Filter it out, or use the metric 'l2', which takes areas and ignores time.");
}

// One line through the fixes of several parts would bridge the times at which the track is absent.
std::string how_to_order_fixes(bool has_parts, bool is_geography) {
  if (has_parts) {
    return "Build each part with ST_MakeLine(fix ORDER BY time), and the track with "
           "ST_Collect(part ORDER BY start_time). Parts that overlap in time are separate tracks.";
  }
  return concat(
      "Build tracks with ST_MakeLine(fix ORDER BY time), or mend one with "
      "(SELECT ST_MakeLine(p.geom ORDER BY ST_M(p.geom)) FROM ST_DumpPoints(",
      is_geography ? "geog::geometry) p)::geography." : "geom) p).");
}

}  // namespace

// Appends vertices. The last entry of part_starts_ is always the end of the samples so far.
class GeometryBatch::Appender final : public SectionSink {
 public:
  Appender(GeometryBatch& batch, const SerializedGeometry& geometry, InterruptCheck& interrupts)
      : batch_(batch), geometry_(geometry), interrupts_(interrupts) {}

  void take(const Section& section) override {
    const StoredPoints& points = section.points;
    if (batch_.max_gap_ && section.role != kOpen) refuse_area_as_track();
    if (!section.continues) {
      close_ring();
      batch_.part_starts_.push_back(batch_.part_starts_.back());
      batch_.roles_.push_back(section.role);
    }
    const size_t begin = section.continues ? 1 : 0;
    const size_t end = section.is_arcs ? 1 : points.count;
    append(points, begin, end);
    append_z_and_m(points, end - begin, [&](size_t axis) {
      return [&, axis](size_t i) { return points.coordinate(begin + i, axis); };
    });
    if (!section.is_arcs) return;
    for (size_t i = 0; i + 2 < points.count; i += 2) {
      append_arc(points.slice(i, 3));
      if (++arcs_ == kManyArcs) {
        SampleCounter counter(batch_.steps_, interrupts_);
        geometry_.read(counter);
      }
    }
  }

  // Some of PostGIS's readers let a ring end elsewhere than it began.
  void close_ring() {
    const uint64_t end = batch_.part_starts_.back();
    if (!batch_.has_areas_ || end == first_sample_ || batch_.roles_.back() == kOpen) return;
    const uint64_t first = batch_.part_starts_[batch_.part_starts_.size() - 2];
    const Point<double> start{batch_.x_[first], batch_.y_[first]};
    if (start.x == batch_.x_[end - 1] && start.y == batch_.y_[end - 1]) return;
    append({reinterpret_cast<const std::byte*>(&start), 1}, 0, 1);
  }

 private:
  // Arcs can grow 64 times larger, so where there are many their samples are counted first.
  static constexpr uint64_t kManyArcs = 1 << 12;
  static constexpr size_t kWorthVectors = 4;

  void append_arc(const StoredPoints& controls) {
    const StrokedArc arc =
        stroke_arc(checked_point(controls, 0), checked_point(controls, 1), checked_point(controls, 2));
    interrupts_.spend(32 * arc.count);
    append({reinterpret_cast<const std::byte*>(arc.vertices.data()), static_cast<uint32_t>(arc.count)}, 0,
           arc.count);
    append_z_and_m(controls, arc.count, [&](size_t axis) {
      const auto at = [&](size_t i) { return checked_coordinate(controls.coordinate(i, axis)); };
      return [along = values_along_arc(controls[0], controls[1], controls[2], {at(0), at(1), at(2)})](
                 size_t i) { return along[i]; };
    });
  }

  // Completes the last `count` vertices. `values_on(axis)(i)` is a stored axis's value at the i-th of them.
  template <class ValuesOn>
  void append_z_and_m(const StoredPoints& points, size_t count, ValuesOn values_on) {
    const auto fill = [&](Buffer<double>& axis, const auto& value) {
      for (size_t i = 0; i < count; ++i) {
        axis[batch_.part_starts_.back() - count + i] = checked_coordinate(value(i));
        interrupts_.spend(2);
      }
    };
    if (batch_.space_ == k3D) {
      if (!geometry_.has_z()) refuse_without("Z", "Use ST_Force3D to give it one, or leave dims out.");
      fill(batch_.z_, values_on(2));
    }
    if (batch_.keeps_m_) {
      if (!geometry_.has_m()) refuse_without("M", "Use ST_AddMeasure or ST_MakePointM to give it one.");
      fill(batch_.m_, values_on(points.dimensions - 1));
    }
  }

  void append(const StoredPoints& points, size_t begin, size_t end) {
    const uint64_t first = batch_.part_starts_.back();
    check_sample_count(first + (end - begin) - first_sample_);
    batch_.resize_samples(first + (end - begin));
    batch_.part_starts_.back() += end - begin;
    if (end - begin < kWorthVectors) {
      interrupts_.spend(16);
      for (size_t i = 0; i < end - begin; ++i) {
        const Point<double> point = checked_point(points, begin + i);
        batch_.x_[first + i] = point.x;
        batch_.y_[first + i] = point.y;
      }
      return;
    }
    for (size_t done = 0; done < end - begin; done += kBetweenPolls) {
      const StoredPoints run = points.slice(begin + done, std::min(end - begin - done, kBetweenPolls));
      interrupts_.spend(8 + run.count);
      if (split_coordinates(run, &batch_.x_[first + done], &batch_.y_[first + done])) continue;
      for (size_t i = 0; i < run.count; ++i) checked_point(run, i);
    }
  }

  GeometryBatch& batch_;
  const SerializedGeometry& geometry_;
  InterruptCheck& interrupts_;
  uint64_t arcs_ = 0;
  const uint64_t first_sample_ = batch_.part_starts_.back();
};

void GeometryBatch::add(const SerializedGeometry& geometry, InterruptCheck& interrupts) {
  Appender appender(*this, geometry, interrupts);
  geometry.read(appender);
  appender.close_ring();
  if (max_gap_) settle_fixes(interrupts);
  if (wants_one_part_) check_part_count(part_starts_.size() - 1 - geometry_starts_.back());
  finish_geometry(interrupts);
}

void GeometryBatch::finish_geometry(InterruptCheck& interrupts) {
  if (space_ == SpaceKind::kSphere) put_on_sphere(geometry_starts_.back(), interrupts);
  if (steps_ > 1)
    with_space(space_, [&](auto space) { densify_last<space>(geometry_starts_.back(), interrupts); });
  clear_padding(part_starts_.back());
  geometry_starts_.push_back(part_starts_.size() - 1);
}

void GeometryBatch::add_null() {
  while (has_areas_ && space_ == kSphere && degrees_.size() < 2 * (size() + 1)) degrees_.push_back(0);
  geometry_starts_.push_back(geometry_starts_.back());
}

// Of the last geometry. A fix with an earlier one's M is dropped, which joins two parts that touch in time. A
// part ends where the gap to the next fix is too long.
void GeometryBatch::settle_fixes(InterruptCheck& interrupts) {
  const uint64_t first_part = geometry_starts_.back();
  stored_starts_.clear();
  for (uint64_t part = first_part; part < part_starts_.size(); ++part) {
    interrupts.spend(2);
    stored_starts_.push_back(part_starts_[part]);
  }
  part_starts_.resize(first_part + 1);
  roles_.resize(first_part);
  const auto end_part = [&](uint64_t end) {
    part_starts_.push_back(end);
    roles_.push_back(kOpen);
  };

  const uint64_t first = stored_starts_[0];
  uint64_t end = first;
  for (uint64_t part = 0; part + 1 < stored_starts_.size(); ++part) {
    for (uint64_t i = stored_starts_[part]; i < stored_starts_[part + 1]; ++i) {
      interrupts.spend(2);
      if (i > first) {
        const double gap = m_[i] - m_[end - 1];
        if (gap < 0) {
          throw BadValue(Cause::kInvalidParameter, "track goes back in time",
                         concat("has M ", m_[i], " at vertex ", i - first + 1, ", after ", m_[end - 1], "."),
                         how_to_order_fixes(stored_starts_.size() > 2, space_ == SpaceKind::kSphere));
        }
        if (gap == 0) continue;
        if (i == stored_starts_[part] || gap > max_gap_) end_part(end);
      }
      if (end != i) for_each_axis([&](Buffer<double>& axis) { axis[end] = axis[i]; });
      ++end;
    }
  }
  if (end > first) end_part(end);
  resize_samples(end);
}

void GeometryBatch::put_on_sphere(uint64_t first_part, InterruptCheck& interrupts) {
  if (has_areas_) {
    const uint64_t first = part_starts_[first_part];  // in the padding, if there are no parts
    if (part_starts_.back() == first + 1) check_latitude(y_[first]);
    degrees_.push_back(x_[first]);
    degrees_.push_back(y_[first]);
  }
  for (uint64_t i = part_starts_[first_part]; i < part_starts_.back(); i += kBetweenPolls) {
    const uint64_t count = std::min(part_starts_.back() - i, kBetweenPolls);
    interrupts.spend(4 * count);
    to_unit_vectors({&x_[i], &y_[i], &z_[i]}, count);
  }
  const Samples<double, kSphere> all{{x_.data(), y_.data(), z_.data()}};
  for (uint64_t part = first_part; part + 1 < part_starts_.size(); ++part) {
    for (uint64_t i = part_starts_[part]; i < part_starts_[part + 1]; i += kBetweenPolls) {
      const auto count = static_cast<int>(std::min(part_starts_[part + 1] - i, kBetweenPolls + 1));
      interrupts.spend(count);
      if (!has_antipodal_segment(all.slice(i, count))) continue;
      throw BadValue(Cause::kOutOfRange, "segment joins antipodal points",
                     "has a segment of 180 degrees, which could go any way around the globe.",
                     "Add a vertex between its ends.");
    }
    const auto count = static_cast<int>(part_starts_[part + 1] - part_starts_[part]);
    if (has_areas_ && roles_[part] != kOpen &&
        !fits_in_hemisphere(all.slice(part_starts_[part], count), interrupts)) {
      throw BadValue(Cause::kOutOfRange, "polygon does not fit in a hemisphere",
                     "has a ring that lies in no hemisphere, so that either side of it could be the inside.",
                     "Cut the polygon into smaller ones, as with ST_Subdivide on geometry.");
    }
  }
}

// Spreads the vertices out in place, from the back, so that none is overwritten before it is read.
template <SpaceKind kSpace>
void GeometryBatch::densify_last(uint64_t first_part, InterruptCheck& interrupts) {
  const uint64_t parts = part_starts_.size() - 1 - first_part;
  const uint64_t segments = part_starts_.back() - part_starts_[first_part] - parts;
  const uint64_t samples = segments * steps_ + parts;
  check_sample_count(samples);
  uint64_t out = part_starts_[first_part] + samples;
  resize_samples(out);

  const std::array axes{x_.data(), y_.data(), z_.data()};
  const auto put_next = [&](Point<double, kSpace> sample) {
    --out;
    VS_UNROLL for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) axes[axis][out] = sample[axis];
    interrupts.spend(kSpace == kSphere ? 32 : 2);
  };
  Samples<double, kSpace> vertices;
  for (int axis = 0; axis < kAxesIn<kSpace>; ++axis) vertices.axes[axis] = axes[axis];
  for (uint64_t part = first_part + parts; part-- > first_part;) {
    uint64_t vertex = std::exchange(part_starts_[part + 1], out) - 1;
    Point<double, kSpace> to = vertices.slice(vertex, 1)[0];
    put_next(to);
    while (vertex-- > part_starts_[part]) {
      const Point<double, kSpace> from = vertices.slice(vertex, 1)[0];
      const Steps<kSpace> along({from, to}, steps_);
      for (uint64_t k = steps_; k-- > 0;) put_next(along[k]);
      to = from;
    }
  }
}

}  // namespace vs
