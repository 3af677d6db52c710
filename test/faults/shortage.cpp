#include "test/faults/shortage.h"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>

namespace vs::test {
namespace {

std::atomic<Shortage*> current = nullptr;
std::atomic<int64_t> blocks = 0;
std::atomic<int> running_threads = 0;

void* allocate(size_t size, size_t alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__) {
  void* block = nullptr;
  if (Shortage::refuses(Resource::kHeap) ||
      posix_memalign(&block, std::max(alignment, sizeof block), std::max<size_t>(size, 1)) != 0) {
    throw std::bad_alloc();
  }
  ++blocks;
  return block;
}

void release(void* block) noexcept {
  if (block != nullptr) --blocks;
  std::free(block);
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
};

void* run_thread(void* block) {
  const ThreadStart start = *static_cast<ThreadStart*>(block);
  std::free(block);
  void* const result = start.function(start.argument);
  --running_threads;
  running_threads.notify_all();
  return result;
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, ThreadStart start) {
  static const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  if (Shortage::refuses(Resource::kThreads)) return EAGAIN;
  ++running_threads;
  // Not from operator new, which may refuse.
  if (real(thread, attributes, run_thread, new (std::malloc(sizeof start)) ThreadStart(start)) != 0)
    std::abort();
  return 0;
}

}  // namespace

Shortage::Shortage(Resource resource, Spell spell, int64_t granted_first)
    : resource_(resource), spell_(spell), left_(granted_first) {
  current = this;
}

Shortage::~Shortage() { current = nullptr; }

bool Shortage::refuses(Resource resource) {
  Shortage* const shortage = current;
  if (shortage == nullptr || shortage->resource_ != resource) return false;
  const int64_t left = shortage->left_--;
  return shortage->spell_ == Spell::kOnce ? left == 0 : left <= 0;
}

int64_t live_blocks() { return blocks; }

void OthersFirst::poll(double /*share_done*/) {
  while (const int running = running_threads) running_threads.wait(running);
}

// The linker's --wrap sends the calls here.
void* real_realloc(void* block, size_t size) asm("__real_realloc");
void* scarce_realloc(void* block, size_t size) asm("__wrap_realloc");
void real_take(Budget* budget, size_t bytes) asm("__real__ZN2vs6Budget4takeEm");
void scarce_take(Budget* budget, size_t bytes) asm("__wrap__ZN2vs6Budget4takeEm");

void* scarce_realloc(void* block, size_t size) {
  return Shortage::refuses(Resource::kHeap) ? nullptr : real_realloc(block, size);
}

void scarce_take(Budget* budget, size_t bytes) {
  real_take(budget, Shortage::refuses(Resource::kBudget) ? SIZE_MAX : bytes);
}

}  // namespace vs::test

// The C++ library must find these in place of its own and the C library's.
#pragma GCC visibility push(default)

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                              void* argument) {
  return vs::test::create_thread(thread, attributes, {start, argument});
}

void* operator new(size_t size) { return vs::test::allocate(size); }
void* operator new(size_t size, std::align_val_t alignment) {
  return vs::test::allocate(size, static_cast<size_t>(alignment));
}
// A sanitizer's own version of this one would not call the plain one.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  try {
    return vs::test::allocate(size);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void operator delete(void* block) noexcept { vs::test::release(block); }
void operator delete(void* block, size_t /*size*/) noexcept { vs::test::release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { vs::test::release(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  vs::test::release(block);
}

#pragma GCC visibility pop
