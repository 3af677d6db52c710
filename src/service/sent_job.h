#pragma once

#include <memory>
#include <utility>

#include "core/protocol/wire.h"
#include "kernels/gpu_engine.h"

namespace vs {

class PinnedArena {
 public:
  PinnedArena(Descriptor file, GpuEngine& engine) : arena_(std::move(file)), engine_(engine) {
    engine_.pin(arena_.bytes());
  }
  PinnedArena(const PinnedArena&) = delete;
  PinnedArena& operator=(const PinnedArena&) = delete;
  ~PinnedArena() {
    engine_.unpin(arena_.bytes());
    if (discarded_) arena_.discard_pages();
  }

  [[nodiscard]] std::span<std::byte> bytes() const { return arena_.bytes(); }

  // Has the destructor free the pages, which is possible only after it has unpinned them.
  void discard() { discarded_ = true; }

 private:
  Arena arena_;
  GpuEngine& engine_;
  bool discarded_ = false;
};

// A client's job, and the memory that it points into.
struct SentJob {
  std::shared_ptr<PinnedArena> arena;
  ArrayStore arrays;
  Open request;
};

}  // namespace vs
