#include "test/support/random_jobs.h"

#include <algorithm>

#include "core/error.h"

namespace vs::test {

ShapeJob size_grid(ShapeGenerator& generator, Family family, std::span<const size_t> a_sizes,
                   std::span<const size_t> b_sizes) {
  ShapeJob job;
  for (const size_t n : a_sizes) {
    for (const size_t m : b_sizes) job.add(generator.pair(family, n, m));
  }
  return job;
}

ShapeJob mixed_pairs(ShapeGenerator& generator, size_t pairs, size_t longest) {
  const auto any_size = [&] { return generator.between(0, longest >> generator.between(0, 3)); };
  ShapeJob job;
  for (size_t pair = 0; pair < pairs; ++pair) {
    const size_t n = any_size();
    const size_t m = pair % 16 == 5 ? 0 : any_size();
    job.add(generator.pair(generator.any_family(), n, m));
  }
  return job;
}

ShapeJob mixed_matrix(ShapeGenerator& generator, size_t rows, size_t columns, size_t longest) {
  ShapeJob job = mixed_pairs(generator, std::max(rows, columns), longest);
  job.a.resize(rows);
  job.b.resize(columns);
  job.pairing = Pairing::kMatrix;
  return job;
}

std::string differences_in_ranges(Engine& engine, const ShapeJob& job, const std::vector<double>& expected,
                                  int ranges) {
  ShapeGenerator random(1);
  ShapeRun run(engine, job);
  for (int round = 0; round < ranges; ++round) {
    const size_t first = random.between(0, job.pair_count() - 1);
    const std::vector<double> range = run.measure(first, random.between(1, job.pair_count() - first));
    std::vector<double> patched = expected;
    std::copy(range.begin(), range.end(), patched.data() + first);
    const std::string wrong = differences(job, patched, expected);
    if (!wrong.empty()) return concat("of ", range.size(), " pairs from ", first, ", ", wrong);
  }
  return {};
}

}  // namespace vs::test
