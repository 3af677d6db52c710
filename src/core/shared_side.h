// Side b of a join that several processes or runs hold together, and what they build from it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "core/call.h"
#include "core/index.h"
#include "core/join.h"

namespace vs {

class SharedSide {
 public:
  enum Product : uint8_t { kValues, kGroups, kAsShapes, kPositions, kPointIndex, kOtherIndex, kProducts };
  using Build = std::function<Index(const Call& call)>;

  virtual ~SharedSide() = default;

  // One process builds it, with memory and threads for all. The others wait, and read the same arrays.
  virtual Index once(Product product, const Call& call, const Build& build) = 0;
  [[nodiscard]] virtual bool has(Product product) const = 0;

  // Tells this side from all others that the GPU service holds. It is a multiple of kProducts, or 0 for a
  // side that no other process has.
  [[nodiscard]] virtual uint64_t key() const = 0;

  // The number of processes at work on the join; at least 1.
  [[nodiscard]] virtual int processes() const = 0;
};

// A side that only the runs of one process share.
class LocalSide final : public SharedSide {
 public:
  Index once(Product product, const Call& call, const Build& build) override {
    if (!has(product)) products_[product] = build(call);
    return products_[product];
  }
  [[nodiscard]] bool has(Product product) const override { return !products_[product].arrays().empty(); }
  [[nodiscard]] uint64_t key() const override { return 0; }
  [[nodiscard]] int processes() const override { return 1; }

 private:
  std::array<Index, kProducts> products_;
};

// Null stands for a side that is not shared.
inline Index built_once(SharedSide* side, SharedSide::Product product, const Call& call,
                        const SharedSide::Build& build) {
  return side != nullptr ? side->once(product, call, build) : build(call);
}

// A side of points gets a second index when shapes search it.
inline SharedSide::Product index_product(const JoinJob& job) {
  return std::holds_alternative<Points>(job.b) ? SharedSide::kPointIndex : SharedSide::kOtherIndex;
}

// The values' arrays must last as long as the index.
void add_values(Index& index, const JoinValues& values);
JoinValues read_values(Index::Reader& index);

}  // namespace vs
