// The SQL functions of any metric. The first two arguments are the values, or arrays of them.
#pragma once

#include <functional>
#include <memory>

#include "pg/join/join_kind.h"
#include "pg/space_options.h"

namespace vs::pg {

Datum scalar_distance(const Arguments& args, const SpaceOptions& options);

// The third argument is `max_distance`.
Datum scalar_within(const Arguments& args, const SpaceOptions& options);

Datum pairwise_distances(const Arguments& args, const SpaceOptions& options);
Datum distance_matrix(const Arguments& args, const SpaceOptions& options);

// Opens the join in place of the engine, for a caller that needs only bounds of the distances between shapes.
// Where both sides are points the engine still runs it, but on a globe gives chords and not geodesics.
using OpenShapes = std::function<std::unique_ptr<JoinRun>(const JoinJob& job, const Call& call)>;

// For a join, a count or the plan node.
std::unique_ptr<JoinKind> make_join_kind(const char* function, const SpaceOptions& options,
                                         OpenShapes open_shapes = {});

// Nothing for a base type that no metric takes.
std::optional<ValueType> value_type_of(Oid type);

}  // namespace vs::pg

// Defines the entry points `symbol` and `symbol`_geography of the SQL function `name`. Its options begin at
// argument `first`.
#define VS_METRIC_FUNCTION(symbol, name, answer, read, first)                                 \
  VS_FUNCTION(symbol, name) { return answer(args, read(args, first, ValueType::kGeometry)); } \
  VS_FUNCTION(symbol##_geography, name) { return answer(args, read(args, first, ValueType::kGeography)); }
