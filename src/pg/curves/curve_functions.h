// The SQL functions of a measure between curves.
#pragma once

#include "pg/curves/curve_joins.h"
#include "pg/curves/curve_options.h"

namespace vs::pg {

Datum curve_distance(const Arguments& args, ReadMeasure measure, int axes);
Datum curve_within(const Arguments& args, ReadMeasure measure, int axes);
Datum curve_pairwise(const Arguments& args, ReadMeasure measure, int axes);
Datum curve_matrix(const Arguments& args, ReadMeasure measure, int axes);

// Not for a formula, whose distance no one pair of points need realise.
Datum curve_line(const Arguments& args, ReadMeasure measure, int axes);

}  // namespace vs::pg

// Defines the entry points `symbol` and `symbol`_geography of the SQL function `name`.
#define VS_CURVE_FUNCTION(symbol, name, answer, measure)              \
  VS_FUNCTION(symbol, name) { return answer(args, measure, kPlane); } \
  VS_FUNCTION(symbol##_geography, name) { return answer(args, measure, kSphere); }

// Defines the entry points of the functions that every measure has, whose names begin with `name`.
#define VS_MEASURE(symbol, name, measure)                                        \
  VS_CURVE_FUNCTION(symbol##_distance, name "Distance", curve_distance, measure) \
  VS_CURVE_FUNCTION(symbol##_within, name "Within", curve_within, measure)       \
  VS_CURVE_FUNCTION(symbol##_pairwise, name "Pairwise", curve_pairwise, measure) \
  VS_CURVE_FUNCTION(symbol##_matrix, name "Matrix", curve_matrix, measure)       \
  VS_JOIN(symbol##_join, name "Join", make_curve_join<measure>)
