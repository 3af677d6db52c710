// The order in which every engine goes through side b of a Hamming join: by place, and group by group where
// matches stay within one. A probe thus meets its rows in one stretch, and of equally near ones the winner
// first.
#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.h"
#include "core/call.h"
#include "core/join.h"
#include "core/parallel.h"

namespace vs {

struct alignas(8) RowKey {
  uint32_t place;
  uint32_t group;

  [[nodiscard]] VS_INLINE bool passes(const ProbeFilter& filter) const {
    return filter.admits_place(place) && filter.admits_group(group);
  }
};

class DescriptorOrder {
 public:
  DescriptorOrder(const JoinJob& job, const Call& call);

  // For each row of the job.
  [[nodiscard]] std::span<const uint32_t> positions() const { return positions_; }

  // For each position.
  [[nodiscard]] std::span<const RowKey> keys() const { return keys_; }

  // The positions that a probe has to be compared with.
  [[nodiscard]] Range stretch_of(const Probes& probes, uint64_t probe) const;

 private:
  Buffer<uint32_t> positions_;
  Buffer<RowKey> keys_;
  Buffer<uint32_t> group_ends_;  // none unless matches stay within groups
};

}  // namespace vs
