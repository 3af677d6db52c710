#include "test/support/join_rows.h"

#include <algorithm>
#include <bit>
#include <iomanip>
#include <tuple>

#include "core/error.h"

namespace vs::test {
namespace {

bool may_match(const JoinJob& job, const Probes& probes, size_t probe, size_t row) {
  const uint32_t place = job.order[row];
  if (!probes.excluded.empty() && probes.excluded[2 * probe] <= place &&
      place < probes.excluded[2 * probe + 1]) {
    return false;
  }
  if (job.rules.grouping == Grouping::kWithin) return probes.groups[probe] == job.groups[row];
  if (job.rules.grouping == Grouping::kAcross) return probes.groups[probe] != job.groups[row];
  return true;
}

std::string describe(std::span<const Match> matches, size_t i) {
  if (i >= matches.size()) return "nothing";
  return concat("probe ", matches[i].a, " with place ", matches[i].b, " at ", std::setprecision(17),
                matches[i].distance);
}

}  // namespace

std::vector<Match> matches_of(JoinRun& run, const Probes& probes) {
  std::vector<Match> matches;
  run.probe(probes);
  for (std::span<const Match> piece = run.next(); !piece.empty(); piece = run.next()) {
    matches.insert(matches.end(), piece.begin(), piece.end());
  }
  return matches;
}

std::vector<Match> matches_of(Engine& engine, const JoinJob& job, const Probes& probes,
                              const RunSettings& settings) {
  const TestCall context(settings);
  return matches_of(*engine.open(job, context.call), probes);
}

std::vector<Match> brute_force(const JoinJob& job, const Probes& probes, const PairDistance& distance) {
  std::vector<Match> matches;
  for (uint32_t probe = 0; probe < size_of(probes.a); ++probe) {
    std::vector<std::pair<double, uint32_t>> found;
    for (size_t row = 0; row < job.order.size(); ++row) {
      if (!may_match(job, probes, probe, row)) continue;
      const double d = distance(probe, row);
      if (d <= job.rules.max_distance && !(job.rules.exclude_coincident && d == 0))
        found.emplace_back(d, job.order[row]);
    }
    std::sort(found.begin(), found.end());
    found.resize(std::min<uint64_t>(found.size(), probes.k));
    for (const auto& [d, place] : found) matches.push_back({probe, place, d});
  }
  return matches;
}

std::string differences(std::span<const Match> actual, std::span<const Match> expected) {
  const auto bits = [](const Match& match) {
    return std::tuple(match.a, match.b, std::bit_cast<uint64_t>(match.distance));
  };
  size_t i = 0;
  while (i < actual.size() && i < expected.size() && bits(actual[i]) == bits(expected[i])) ++i;
  if (i == actual.size() && i == expected.size()) return "";
  return concat("match ", i, " is ", describe(actual, i), " instead of ", describe(expected, i),
                "; there are ", actual.size(), ", and should be ", expected.size());
}

}  // namespace vs::test
