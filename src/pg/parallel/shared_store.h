// Lists of arrays that one process of a parallel plan writes once, and all of them read in place.
//
// They lie in one System V segment, whose pages exist only once they are written. The server's own dynamic
// shared memory is in /dev/shm, which is 64 MB in a container, and filling it would make other queries fail.
// What does not fit in the segment goes to temporary files, which are mapped.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "core/call.h"
#include "core/index.h"
#include "pg/server.h"

extern "C" {
#include <storage/sharedfileset.h>
}

namespace vs::pg {

struct Stored {
  uint64_t bytes;
  uint64_t location : 63;  // an offset in the segment, or the number of a file
  bool is_in_file : 1;
};

// In the plan's shared memory.
struct StoreState {
  static constexpr uint64_t kNoSegmentYet = 0;
  static constexpr uint64_t kNoSegment = 1;

  const uint64_t capacity;
  std::atomic<uint64_t> segment = kNoSegmentYet;  // or its maker's process id, and then its own id
  std::atomic<uint64_t> in_segment = 0;           // bytes, as is the next
  std::atomic<uint64_t> in_files = 0;
  std::atomic<uint64_t> files = 0;
};

// The destructor does not touch the plan's shared memory, which is gone by then after an error.
class SharedStore {
 public:
  SharedStore(StoreState& state, FileSet& files);
  SharedStore(const SharedStore&) = delete;
  SharedStore& operator=(const SharedStore&) = delete;
  ~SharedStore();

  // False if this process cannot map the segment, as when all that used it have ended.
  [[nodiscard]] bool is_usable() const {
    return memory_ != nullptr || state_.segment == StoreState::kNoSegment;
  }

  // Nothing if neither the segment nor a file has room.
  std::optional<Stored> put(const Index& arrays, const Call& call);

  // Valid as long as the store.
  [[nodiscard]] Index get(Stored stored) const;

  // For arrays that no process will read again.
  void discard(Stored stored) const;

  // Bytes of zero, which all processes may write to. Only the segment can give them.
  std::optional<Stored> put_zeros(size_t bytes);
  [[nodiscard]] std::span<std::byte> zeros(Stored stored) const {
    return {memory_ + stored.location, stored.bytes};
  }

 private:
  void make_segment();
  void attach(uint64_t segment);

  StoreState& state_;
  FileSet& files_;
  std::byte* memory_ = nullptr;
};

}  // namespace vs::pg
