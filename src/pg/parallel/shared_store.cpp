#include "pg/parallel/shared_store.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/parallel.h"
#include "core/protocol/arena.h"
#include "pg/guard.h"

extern "C" {
#include <access/parallel.h>
#include <utils/guc.h>
}

namespace vs::pg {
namespace {

// A list is stored as the number of its arrays, their sizes, and then the arrays. These are the steps in
// which that is written.
struct Step {
  size_t offset;
  Index::Bytes bytes;
};

struct Layout {
  explicit Layout(const Index& list) : header{list.arrays().size()} {
    for (const Index::Bytes array : list.arrays()) header.push_back(array.size());
    add(std::as_bytes(std::span(header)));
    for (const Index::Bytes array : list.arrays()) add(array);
  }

  void add(Index::Bytes array) {
    constexpr size_t kStep = size_t{1} << 20;
    for (size_t done = 0; done < array.size(); done += kStep)
      steps.push_back({bytes + done, array.subspan(done, std::min(kStep, array.size() - done))});
    bytes += align_in_arena(array.size());
  }

  std::vector<uint64_t> header;
  std::vector<Step> steps;
  size_t bytes = 0;
};

void add_arrays(Index& list, const std::byte* stored) {
  const auto* const header = reinterpret_cast<const uint64_t*>(stored);
  stored += align_in_arena((1 + header[0]) * sizeof *header);
  for (const uint64_t size : std::span(header + 1, header[0])) {
    list.add(Index::Bytes(stored, size));
    stored += align_in_arena(size);
  }
}

size_t in_whole_pages(size_t bytes) { return TYPEALIGN(getpagesize(), bytes); }

// Nothing, with nothing taken, if the bytes would pass the limit.
std::optional<uint64_t> take(std::atomic<uint64_t>& taken, uint64_t bytes, uint64_t limit) {
  uint64_t before = taken;
  do {
    if (bytes > limit - before) return std::nullopt;
  } while (!taken.compare_exchange_weak(before, before + bytes));
  return before;
}

// The server may close its own descriptor at any time, and would raise an error for a full disk.
Descriptor own_descriptor(File file) {
  if (file < 0) return {};
  Descriptor own(dup(FileGetRawDesc(file)));
  call_server([&] { FileClose(file); });
  return own;
}

bool write_file(const Descriptor& file, const Layout& layout, const Call& call) {
  return file && ftruncate(file.number(), static_cast<off_t>(layout.bytes)) == 0 &&
         std::ranges::all_of(layout.steps, [&](const Step& step) {
           call.monitor.poll(0);
           return pwrite(file.number(), step.bytes.data(), step.bytes.size(),
                         static_cast<off_t>(step.offset)) == std::ssize(step.bytes);
         });
}

}  // namespace

SharedStore::SharedStore(StoreState& state, FileSet& files) : state_(state), files_(files) {
  if (state.segment == StoreState::kNoSegmentYet) make_segment();
  if (memory_ == nullptr && state.segment != StoreState::kNoSegment) attach(state.segment);
}

// The leader is mostly the last to detach, and freeing the pages then takes a tenth as long as the whole
// join.
SharedStore::~SharedStore() {
  const auto detach = [](void* memory) { shmdt(memory); };
  if (memory_ != nullptr) IsParallelWorker() ? detach(memory_) : run_detached(detach, memory_);
}

// A segment that is marked as removed goes with its last process, however that ends. Until then Linux lets
// others attach to it.
void SharedStore::make_segment() {
  const int id = shmget(IPC_PRIVATE, state_.capacity, S_IRUSR | S_IWUSR | SHM_NORESERVE);
  const uint64_t own = uint64_t{static_cast<uint32_t>(MyProcPid)} << 32 | static_cast<uint32_t>(id);
  if (id >= 0) {
    attach(own);
    shmctl(id, IPC_RMID, nullptr);
  }
  uint64_t none_yet = StoreState::kNoSegmentYet;
  const bool is_first =
      state_.segment.compare_exchange_strong(none_yet, memory_ != nullptr ? own : StoreState::kNoSegment);
  if (!is_first && memory_ != nullptr) shmdt(std::exchange(memory_, nullptr));
}

// The id of a segment that has gone may be another's by now.
void SharedStore::attach(uint64_t segment) {
  const auto id = static_cast<int>(segment);
  shmid_ds status{};
  if (shmctl(id, IPC_STAT, &status) != 0 || status.shm_cpid != static_cast<pid_t>(segment >> 32)) return;
  void* const memory = shmat(id, nullptr, 0);
  if (memory != MAP_FAILED) memory_ = static_cast<std::byte*>(memory);
}

std::optional<Stored> SharedStore::put_zeros(size_t bytes) {
  if (memory_ == nullptr) return std::nullopt;
  const std::optional<uint64_t> offset = take(state_.in_segment, in_whole_pages(bytes), state_.capacity);
  return offset ? std::optional(Stored{bytes, *offset, false}) : std::nullopt;
}

std::optional<Stored> SharedStore::put(const Index& arrays, const Call& call) {
  const Layout layout(arrays);
  if (const std::optional<Stored> stored = put_zeros(layout.bytes)) {
    parallel_for(call, layout.steps.size(), 1, [&](Range range, int /*worker*/, InterruptCheck& interrupts) {
      const Step& step = layout.steps[range.begin];
      std::byte* const to = memory_ + stored->location + step.offset;
      interrupts.spend(step.bytes.size() / 4);
      map_at_once(to, step.bytes.size());
      std::memcpy(to, step.bytes.data(), step.bytes.size());
    });
    return stored;
  }
  const uint64_t limit = temp_file_limit < 0 ? UINT64_MAX : uint64_t{1024} * temp_file_limit;
  if (!take(state_.in_files, layout.bytes, limit)) return std::nullopt;
  const Stored stored{layout.bytes, state_.files++, true};
  const std::string name = std::to_string(stored.location);
  const Descriptor file = own_descriptor(call_server([&] { return FileSetCreate(&files_, name.c_str()); }));
  if (write_file(file, layout, call)) return stored;
  discard(stored);
  return std::nullopt;
}

Index SharedStore::get(Stored stored) const {
  Index list;
  if (!stored.is_in_file) {
    add_arrays(list, memory_ + stored.location);
    return list;
  }
  const std::string name = std::to_string(stored.location);
  const Descriptor file =
      own_descriptor(call_server([&] { return FileSetOpen(&files_, name.c_str(), O_RDONLY); }));
  void* const mapped = mmap(nullptr, stored.bytes, PROT_READ, MAP_SHARED, file.number(), 0);
  if (mapped == MAP_FAILED)
    throw Error(Cause::kOutOfMemory, "could not read a temporary file of a parallel join",
                could_not("map it"));
  list.keep(std::shared_ptr<void>(mapped, [bytes = stored.bytes](void* start) { munmap(start, bytes); }));
  add_arrays(list, static_cast<const std::byte*>(mapped));
  return list;
}

void SharedStore::discard(Stored stored) const {
  const std::string name = std::to_string(stored.location);
  if (stored.is_in_file) {
    call_server([&] { FileSetDelete(&files_, name.c_str(), false); });
  } else {
    madvise(memory_ + stored.location, in_whole_pages(stored.bytes), MADV_REMOVE);
  }
}

}  // namespace vs::pg
