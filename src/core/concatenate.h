#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "core/parallel.h"

namespace vs {

// Appends the array `of(i)` for each i below `count`, on the call's threads. `moved(i, element)` gives what
// stands for an element in the whole.
template <class T, class Of, class Moved>
void concatenate(Buffer<T>& whole, size_t count, const Call& call, Of of, Moved moved) {
  std::vector<size_t> starts{whole.size()};
  for (size_t i = 0; i < count; ++i) starts.push_back(starts.back() + of(i).size());
  whole.resize(starts.back());
  parallel_for(call, count, 1, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
    const size_t i = range.begin;
    const std::span<const T> piece = of(i);
    interrupts.spend(piece.size());
    std::ranges::transform(piece, whole.data() + starts[i], [&](T element) { return moved(i, element); });
  });
}

template <class T, class Of>
void concatenate(Buffer<T>& whole, size_t count, const Call& call, Of of) {
  concatenate(whole, count, call, of, [](size_t /*i*/, T element) { return element; });
}

}  // namespace vs
