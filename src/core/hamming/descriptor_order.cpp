#include "core/hamming/descriptor_order.h"

#include <algorithm>
#include <numeric>

namespace vs {

DescriptorOrder::DescriptorOrder(const JoinJob& job, const Call& call)
    : positions_(call.memory, job.order.size()),
      keys_(call.memory, job.order.size()),
      group_ends_(call.memory) {
  Pulse pulse(call.watch);
  const auto put = [&](uint32_t row, uint32_t position) {
    pulse.spend(8);
    positions_[row] = position;
    keys_[position] = {job.order[row], job.groups.empty() ? 0 : job.groups[row]};
  };
  if (job.rules.grouping != Grouping::kWithin) {
    for (uint32_t row = 0; row < job.order.size(); ++row) put(row, job.order[row]);
    return;
  }

  group_ends_.resize(*std::max_element(job.groups.begin(), job.groups.end()) + 1);
  std::fill(group_ends_.begin(), group_ends_.end(), 0);
  Buffer<uint32_t> rows_by_place(call.memory, job.order.size());
  for (uint32_t row = 0; row < job.order.size(); ++row) {
    pulse.spend(8);
    rows_by_place[job.order[row]] = row;
    ++group_ends_[job.groups[row]];
  }
  std::exclusive_scan(group_ends_.begin(), group_ends_.end(), group_ends_.begin(), uint32_t{0});
  for (const uint32_t row : rows_by_place) put(row, group_ends_[job.groups[row]]++);
}

Range DescriptorOrder::stretch_of(const Probes& probes, uint64_t probe) const {
  if (group_ends_.empty()) return {0, keys_.size()};
  const uint32_t group = probes.groups[probe];
  if (group >= group_ends_.size()) return {};
  return {group == 0 ? 0 : group_ends_[group - 1], group_ends_[group]};
}

}  // namespace vs
