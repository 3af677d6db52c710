#include "core/buffer.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

namespace vs {

namespace {

constexpr size_t kLarge = size_t{4} << 20;

void advise(void* block, size_t bytes, int advice) {
  const size_t into_page = reinterpret_cast<uintptr_t>(block) % static_cast<size_t>(getpagesize());
  madvise(static_cast<char*>(block) - into_page, bytes + into_page, advice);
}

}  // namespace

// Large blocks have huge pages, and threads to touch them.
void map_at_once([[maybe_unused]] void* block, [[maybe_unused]] size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  constexpr size_t kWorthACall = size_t{64} << 10;
  if (bytes >= kWorthACall && bytes < 2 * kLarge) advise(block, bytes, MADV_POPULATE_WRITE);
#endif
}

void prefer_huge_pages(void* block, size_t bytes) {
  if (bytes >= kLarge) advise(block, bytes, MADV_HUGEPAGE);
}

void* resize_block(void* block, size_t old_bytes, size_t new_bytes, Budget& budget) {
  const size_t growth = new_bytes - std::min(old_bytes, new_bytes);
  budget.take(growth);
  void* resized = std::realloc(block, new_bytes);
  if (resized == nullptr) {
    budget.give_back(growth);
    throw std::bad_alloc();
  }
  budget.give_back(old_bytes + growth - new_bytes);
  // Advice on only a part of the mapping would split it, and the next realloc() would have to copy.
  prefer_huge_pages(resized, malloc_usable_size(resized));
  map_at_once(static_cast<char*>(resized) + new_bytes - growth, growth);
  return resized;
}

}  // namespace vs
