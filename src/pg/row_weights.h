#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/buffer.h"
#include "core/error.h"

namespace vs::pg {

// The weights of a partition's rows so far. None are stored while all are 1.
template <class Weight>
class RowWeights {
 public:
  explicit RowWeights(Budget& memory) : values_(memory) {}

  void add(Weight weight) {
    if (weight != 1 && values_.empty()) {
      values_.resize(count_);
      std::fill(values_.begin(), values_.end(), 1);
    }
    if (weight != 1 || !values_.empty()) values_.push_back(weight);
    ++count_;
  }

  [[nodiscard]] std::span<const Weight> values() const { return values_; }

 private:
  Buffer<Weight> values_;
  uint64_t count_ = 0;
};

template <class Weight>
BadValue bad_weight(const char* function, Weight weight, const char* hint) {
  return {Cause::kInvalidParameter, concat("weight is out of range in ", function),
          concat("has a weight of ", weight, "."), hint};
}

}  // namespace vs::pg
