#include "core/curves/curves.h"

#include <algorithm>

#include "core/error.h"

namespace vs {
namespace {

bool has_sound_offsets(const Curves& curves) {
  const auto parts = curves.part_starts;
  const auto starts = curves.curve_starts;
  if (parts.empty() || starts.empty() || curves.steps == 0) return false;
  if (curves.x.size() != curves.y.size() || curves.x.size() < 2 * Curves::kPadding) return false;
  if (!curves.z.empty() && curves.z.size() != curves.x.size()) return false;
  if (parts.front() != Curves::kPadding || parts.back() != curves.x.size() - Curves::kPadding) return false;
  const auto is_no_part = [&](uint64_t begin, uint64_t end) {
    return begin >= end || (end - begin - 1) % curves.steps != 0;
  };
  return std::adjacent_find(parts.begin(), parts.end(), is_no_part) == parts.end() && starts.front() == 0 &&
         starts.back() == parts.size() - 1 && std::is_sorted(starts.begin(), starts.end()) &&
         curves.longest() <= kMaxSamples;
}

}  // namespace

uint64_t Curves::longest() const {
  uint64_t most = 0;
  for (uint64_t curve = 0; curve < size(); ++curve) most = std::max(most, sample_count(curve));
  return most;
}

void check_offsets(const Curves& curves) {
  if (!has_sound_offsets(curves)) throw Error(Cause::kCorruptData, "curve offsets are inconsistent");
}

}  // namespace vs
