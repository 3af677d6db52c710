// How a kind of values becomes an SQL join. The kind reads its options and its values; the sides, ids,
// groups, ranks and rows are the same for all.
//
// Each join has two internal functions, which the public ones call from a select list so that rows stream:
//
//   _vs_x_join(a_ids anyarray, a "any", b_ids anycompatiblearray, b "any", by_position bool, <rest>)
//       RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
//   _vs_x_join_query(a_query text, b_query text, params text[], exclude_same_group bool, <rest>)
//       RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
//
// <rest> is max_distance float8, k bigint, exclude_same_id bool, and then the kind's options. A public
// function is LANGUAGE sql and not STRICT, so that it is inlined. With by_position its ids are
// NULL::bigint[]:
//
//   SELECT (r).* FROM (SELECT @extschema@._vs_x_join(a_ids, a, b_ids, b, false, ...) AS r) matches
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/engine.h"
#include "pg/function.h"

namespace vs::pg {

// The values of side b, or of one batch of side a.
class ValueBatch {
 public:
  virtual ~ValueBatch() = default;

  // False, with nothing added, for a value that is EMPTY. Throws BadValue.
  virtual bool add(Datum value, InterruptCheck& interrupts) = 0;

  // Fills a new batch with those that other processes have gathered for the same join. None is empty.
  virtual void add_all(std::span<const JoinValues> pieces, const Call& call) = 0;

  // A hint that the batch will grow to so many times its size.
  virtual void expect_growth(double /*factor*/) {}

  // A hint that more will come, for which the call's threads may prepare.
  virtual void grow_ahead(const Call& /*call*/) {}

  // Keeps the first values, also after an exception.
  virtual void truncate(uint64_t count) = 0;

  [[nodiscard]] virtual JoinValues view() const = 0;

  // The most that these values take up, together with what an engine builds from them.
  [[nodiscard]] virtual size_t working_bytes() const = 0;
};

class JoinKind {
 public:
  virtual ~JoinKind() = default;

  // One for each side. What the sides must have alike, such as an SRID, is kept by the kind.
  virtual std::unique_ptr<ValueBatch> make_batch(Budget& budget) = 0;

  [[nodiscard]] virtual const char* hint_for_unlike_values() const {
    return "Give both sides one type. Beside geography, cast geometry in degrees to geography.";
  }

  // These are called once side b is read, and only if it has values.
  [[nodiscard]] virtual JoinMeasure measure() const = 0;
  virtual std::unique_ptr<JoinRun> open(Engine& engine, const JoinJob& job, const Call& call) = 0;
};

// A kind may fill in what its own options imply. Afterwards there must be a `max_distance` or a `k`.
struct JoinRequest {
  std::optional<double> max_distance;
  std::optional<uint64_t> k;
  bool exclude_same_id = false;
  bool exclude_coincident = false;
  bool has_narrow_integers = false;  // the values of both sides are int or smallint
  bool cross_check = false;          // for descriptors, with k = 1
};

// `value_type` is a side's own, with any domain taken off, and is not yet checked: see refuse_value_type().
// The values come as its type_as_read().
using MakeJoinKind = std::unique_ptr<JoinKind> (*)(const Arguments& args, int first_option, Oid value_type,
                                                   JoinRequest& request);

// `wanted` lists the types that the join takes, for the hint.
[[noreturn]] void refuse_value_type(const Arguments& args, Oid value_type, const char* wanted);

enum class JoinForm { kArrays, kQueries };

Datum next_join_row(const Arguments& args, JoinForm form, MakeJoinKind make_kind);

}  // namespace vs::pg

// Defines the entry points `symbol` and `symbol`_query of the join `name`.
#define VS_JOIN(symbol, name, make_kind)                                                  \
  VS_FUNCTION(symbol, name) { return next_join_row(args, JoinForm::kArrays, make_kind); } \
  VS_FUNCTION(symbol##_query, name "Query") { return next_join_row(args, JoinForm::kQueries, make_kind); }
