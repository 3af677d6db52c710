#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/buffer.h"
#include "core/call.h"
#include "core/geometries.h"
#include "core/gserialized.h"
#include "core/metric.h"

namespace vs {

// Owns the offset buffers that geometries are gathered into. For the sphere they are read as longitudes and
// latitudes.
class GeometryBatch {
 public:
  // M is not densified, so it goes only with one step.
  enum class WithM : uint8_t { kNo, kYes };

  explicit GeometryBatch(Budget& budget, uint64_t steps = 1, SpaceKind space = kPlane,
                         WithM with_m = WithM::kNo);
  // For `l2` a polygon is an area. So its rings are closed, and on the sphere must fit in a hemisphere.
  // For `approach` M rises throughout a geometry, and its parts are the times in which the track exists.
  GeometryBatch(Budget& budget, uint64_t steps, const Metric& metric);

  // Empties the batch, also after an exception, and keeps its memory.
  void reset(uint64_t steps);

  // Makes room for so many more samples, which spares the copies of growing bit by bit.
  void reserve(uint64_t samples);

  // Makes room for so many times the samples that it has.
  void expect_growth(double factor) {
    reserve(static_cast<uint64_t>((factor - 1) * static_cast<double>(view().total_samples())));
  }

  // For a batch that may well go on growing. Clearing fresh pages takes longer than filling them, so once
  // little room is left, the call's threads do that for some more.
  void grow_ahead(const Call& call);

  // Keeps the first geometries, also after an exception, and frees what one large one after them took.
  void truncate(uint64_t count);

  // Strokes, checks and densifies. Throws BadValue.
  void add(const SerializedGeometry& geometry, InterruptCheck& interrupts);
  void add_null();
  // Each has an X and a Y, which are checked already. The batch is empty, and for `l2`.
  void set_points(std::span<const double> coordinates, const Call& call);
  // Each piece was gathered as this batch is.
  void add_all(std::span<const Geometries> pieces, const Call& call);

  // Good until the batch next changes.
  [[nodiscard]] Geometries view() const {
    return {x_, y_, part_starts_, geometry_starts_, steps_, z_, m_, roles_, degrees_};
  }

  [[nodiscard]] uint64_t size() const { return geometry_starts_.size() - 1; }

  // The most that these geometries take up, together with what an engine builds from them.
  [[nodiscard]] size_t working_bytes(uint64_t more_samples = 0) const;

 private:
  class Appender;

  void settle_fixes(InterruptCheck& interrupts);
  void put_on_sphere(uint64_t first_part, InterruptCheck& interrupts);
  VS_INLINE void finish_geometry(InterruptCheck& interrupts);
  template <SpaceKind kSpace>
  void densify_last(uint64_t first_part, InterruptCheck& interrupts);
  template <class Action>
  void for_each_axis(Action action);
  void clear_padding(uint64_t first);
  void resize_samples(uint64_t end);

  Buffer<double> x_;
  Buffer<double> y_;
  Buffer<double> z_;
  Buffer<double> m_;
  Buffer<uint64_t> part_starts_;
  Buffer<uint64_t> geometry_starts_;
  Buffer<uint8_t> roles_;
  Buffer<double> degrees_;
  Buffer<uint64_t> stored_starts_;  // of one track's parts, before its fixes are settled
  uint64_t mapped_samples_ = 0;
  uint64_t steps_ = 1;
  SpaceKind space_;
  bool keeps_m_;
  bool has_areas_ = false;
  bool has_segment_trees_ = true;  // in what an engine builds
  bool wants_one_part_ = false;
  std::optional<double> max_gap_;  // only for tracks
};

// Of the buffers that are in use.
template <class Action>
[[gnu::always_inline]] inline void GeometryBatch::for_each_axis(Action action) {
  action(x_);
  action(y_);
  if (space_ != kPlane) action(z_);
  if (keeps_m_) action(m_);
}

inline void GeometryBatch::clear_padding(uint64_t first) {
  // One fill would become a string instruction, which takes longer to start than a short curve to copy.
  constexpr size_t kHalf = Geometries::kPadding / 2;
  for_each_axis([&](Buffer<double>& axis) {
    std::fill_n(&axis[first], kHalf, 0.0);
    std::fill_n(&axis[first + kHalf], kHalf, 0.0);
  });
}

inline void GeometryBatch::resize_samples(uint64_t end) {
  for_each_axis([&](Buffer<double>& axis) { axis.resize(end + Geometries::kPadding); });
}

}  // namespace vs
