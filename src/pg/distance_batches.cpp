// The distances of two arrays, pair by pair or all against all. The arrays go through in pieces.
#include <algorithm>

#include "core/metrics/metric_options.h"
#include "core/parallel.h"
#include "cpu/geometry_batch.h"
#include "cpu/points/point_pairs.h"
#include "pg/array_reader.h"
#include "pg/detoasted.h"
#include "pg/distance_array.h"
#include "pg/metric_functions.h"
#include "pg/points/point_reader.h"
#include "pg/sql_call.h"
#include "pg/srid_check.h"

namespace vs::pg {
namespace {

// One array, and the piece of it that is gathered.
class Side {
 public:
  Side(const Arguments& args, int i, const char* name, const SpaceOptions& options, SqlCall& sql,
       SridCheck& srids)
      : array_(args, i, name), options_(options), sql_(sql), srids_(srids) {}

  ArrayReader& array() { return array_; }
  [[nodiscard]] Geometries piece() const { return piece_.view(); }
  [[nodiscard]] Range range() const { return {array_.position() - piece_.size(), array_.position()}; }
  [[nodiscard]] bool has_nulls() const { return has_nulls_; }
  [[nodiscard]] bool has_room() const { return !array_.is_at_end() && piece_.working_bytes() < piece_bytes_; }

  void begin_piece() {
    // The memory that one outsize geometry took is given back, since the other side may need it.
    if (piece_.working_bytes() > 2 * piece_bytes_) piece_ = empty_piece();
    piece_.reset(steps_);
    const uint64_t vertices = array_.bytes() / sizeof(Point<double>);
    if (array_.position() == 0 && piece_.working_bytes(vertices) < piece_bytes_) piece_.reserve(vertices);
  }

  void gather_next() {
    if (read_next([&](const SerializedGeometry& geometry) { piece_.add(geometry, sql_.interrupts()); }))
      return;
    piece_.add_null();
    has_nulls_ = true;
  }

  // The elements that are neither NULL nor empty. Call it before gathering.
  uint64_t count_curves() {
    uint64_t count = 0;
    while (!array_.is_at_end()) read_next([&](const SerializedGeometry& /*geometry*/) { ++count; });
    array_.rewind();
    return count;
  }

 private:
  [[nodiscard]] GeometryBatch empty_piece() const {
    return GeometryBatch(sql_.memory(), steps_, options_.metric_of_geometries());
  }

  // Hands the next element to `take`, unless it is NULL or EMPTY, and tells whether it did.
  template <class Take>
  bool read_next(Take take) {
    try {
      sql_.interrupts().spend(32);
      const std::optional<Datum> element = array_.next();
      if (!element) return false;
      const Detoasted value(*element);
      const SerializedGeometry geometry(value.bytes());
      if (geometry.is_empty()) return false;
      srids_.check(geometry.srid());
      if (options_.is_for_points() && !options_.takes_shapes())
        read_point(geometry, options_, sql_.summary().function);  // to check it
      take(geometry);
      return true;
    } catch (const BadValue& fault) {
      throw fault.about(concat("Element ", array_.position(), " of array ", array_.name()));
    }
  }

  ArrayReader array_;
  const SpaceOptions& options_;
  const uint64_t steps_ = steps_for(options_.metric);
  SqlCall& sql_;
  SridCheck& srids_;
  const size_t piece_bytes_ = piece_bytes();
  GeometryBatch piece_ = empty_piece();
  bool has_nulls_ = false;
};

class BatchCall {
 public:
  BatchCall(const Arguments& args, const SpaceOptions& options)
      : options_(options),
        sql_(args.function()),
        srids_(args.function(), "earlier elements have"),
        a_(args, 0, "a", options_, sql_, srids_),
        b_(args, 1, "b", options_, sql_, srids_) {
    sql_.summary().a_rows = a_.array().size();
    sql_.summary().b_rows = b_.array().size();
  }

  Datum pairwise() {
    const uint64_t a_size = a_.array().size();
    const uint64_t b_size = b_.array().size();
    if (a_size == 1 || b_size == 1)
      return fill(DistanceArray({a_size * b_size}), &BatchCall::all_against_all);
    if (a_size != b_size) {
      refuse_unequal_lengths(
          sql_.summary().function, a_.array(), b_.array(),
          "Give arrays of one length, or one with a single element. The Matrix form compares all with all.");
    }
    return fill(DistanceArray({a_size}), &BatchCall::pair_by_pair);
  }

  Datum matrix() {
    // Just below the limit, the bitmap of NULLs decides whether the result fits. Only there are they counted.
    const uint64_t count = a_.array().size() * b_.array().size();
    if (count > 0 && DistanceArray::matrix_fits(count, count) &&
        !DistanceArray::matrix_fits(count, count - 1) &&
        !DistanceArray::matrix_fits(count, a_.count_curves() * b_.count_curves())) {
      DistanceArray::refuse(count);
    }
    return fill(DistanceArray({a_.array().size(), b_.array().size()}), &BatchCall::all_against_all);
  }

 private:
  Datum fill(DistanceArray result, void (BatchCall::*measure_all)()) {
    distances_ = result.values();
    if (!distances_.empty()) (this->*measure_all)();
    if (a_.has_nulls() || b_.has_nulls() || has_tracks_apart()) {
      const Stopwatch stopwatch(sql_.summary().returning);
      result.turn_nan_into_null(sql_.interrupts());
    }
    sql_.summary().result_rows = distances_.size();
    sql_.publish();
    return result.datum();
  }

  bool has_tracks_apart() {
    return options_.metric.is_in_time() && std::ranges::any_of(distances_, [&](double distance) {
             sql_.interrupts().spend(1);
             return std::isnan(distance);
           });
  }

  template <class... Sides>
  void gather_piece(Sides&... sides) {
    const Stopwatch stopwatch(sql_.summary().gathering);
    (sides.begin_piece(), ...);
    do {
      (sides.gather_next(), ...);
    } while ((sides.has_room() && ...));
  }

  void pair_by_pair() {
    while (!a_.array().is_at_end()) {
      gather_piece(a_, b_);
      const Stopwatch stopwatch(sql_.summary().in_engine);
      measure(*open(Pairing::kPairwise), 0, distances_.subspan(a_.range().begin, a_.range().size()));
    }
  }

  void all_against_all() {
    while (!b_.array().is_at_end()) {
      gather_piece(b_);
      a_.array().rewind();
      while (!a_.array().is_at_end()) {
        gather_piece(a_);
        const Stopwatch stopwatch(sql_.summary().in_engine);
        measure_block(*open(Pairing::kMatrix), a_.range(), b_.range());
      }
    }
  }

  // A block of whole rows is contiguous in the result. A narrower one goes there by way of a buffer.
  void measure_block(CurveRun& run, Range rows, Range columns) {
    const uint64_t width = b_.array().size();
    if (columns.size() == width)
      return measure(run, 0, distances_.subspan(rows.begin * width, rows.size() * width));

    const size_t buffer_bytes = std::min(sql_.memory().available() / 8, size_t{32} << 20);
    const uint64_t rows_at_once = std::max<uint64_t>(1, buffer_bytes / sizeof(double) / columns.size());
    Buffer<double> buffer(sql_.memory());
    for (uint64_t first = 0; first < rows.size(); first += rows_at_once) {
      const uint64_t count = std::min(rows_at_once, rows.size() - first);
      buffer.resize(count * columns.size());
      measure(run, first * columns.size(), buffer);
      for (uint64_t i = 0; i < count; ++i) {
        std::copy_n(&buffer[i * columns.size()], columns.size(),
                    &distances_[(rows.begin + first + i) * width + columns.begin]);
      }
    }
  }

  std::unique_ptr<CurveRun> open(Pairing pairing) {
    begin_stage(0);
    const CurveJob job{a_.piece(), b_.piece(), pairing, options_.metric_of_geometries(srids_.srid())};
    const bool has_only_points = options_.is_for_points() && std::max(job.a.longest(), job.b.longest()) <= 1;
    if (!has_only_points || options_.type == ValueType::kGeography)
      return engine_for(job.metric).open(job, sql_.call());
    return open_point_pairs(job, sql_.call());
  }

  void measure(CurveRun& run, uint64_t first_pair, std::span<double> distances) {
    begin_stage(distances.size());
    run.measure(first_pair, distances);
    pairs_done_ += distances.size();
    begin_stage(0);
  }

  void begin_stage(uint64_t pairs) {
    const auto total = static_cast<double>(distances_.size());
    sql_.begin_stage(static_cast<double>(pairs_done_) / total,
                     static_cast<double>(pairs_done_ + pairs) / total);
  }

  SpaceOptions options_;
  SqlCall sql_;
  SridCheck srids_;
  Side a_;
  Side b_;
  std::span<double> distances_;
  uint64_t pairs_done_ = 0;
};

template <Datum (BatchCall::*kForm)()>
Datum run_batch(const Arguments& args, const SpaceOptions& options) {
  steps_for(options.metric);  // checks `densify`, even beside a NULL array
  if (args.is_null(0) || args.is_null(1)) return args.null_result();
  return (BatchCall(args, options).*kForm)();
}

}  // namespace

Datum pairwise_distances(const Arguments& args, const SpaceOptions& options) {
  return run_batch<&BatchCall::pairwise>(args, options);
}

Datum distance_matrix(const Arguments& args, const SpaceOptions& options) {
  return run_batch<&BatchCall::matrix>(args, options);
}

}  // namespace vs::pg
