// The workloads that every engine is tested on.
#pragma once

#include <span>

#include "test/support/shape_job.h"

namespace vs::test {

// Pairs of one family, with each of the first sizes against each of the second.
ShapeJob size_grid(ShapeGenerator& generator, Family family, std::span<const size_t> a_sizes,
                   std::span<const size_t> b_sizes);

// Pairs of all families and of up to `longest` vertices. Most are much shorter, and some have no parts.
ShapeJob mixed_pairs(ShapeGenerator& generator, size_t pairs, size_t longest);

// The same shapes, all against all.
ShapeJob mixed_matrix(ShapeGenerator& generator, size_t rows, size_t columns, size_t longest);

// Measures random ranges of the job's pairs on one run, and gives the differences() of the first wrong one.
std::string differences_in_ranges(Engine& engine, const ShapeJob& job, const std::vector<double>& expected,
                                  int ranges);

}  // namespace vs::test
