#pragma once

#include <memory>

#include "pg/guard.h"

namespace vs::pg {

// Hands an object to a memory context, which destroys it when it goes, after an error too. By then the
// context's children are gone, so the destructor must not use them.
template <class T>
T& give_to_context(MemoryContext context, std::unique_ptr<T> object) {
  auto* const callback = static_cast<MemoryContextCallback*>(
      call_server([&] { return MemoryContextAlloc(context, sizeof(MemoryContextCallback)); }));
  *callback = {[](void* erased) { delete static_cast<T*>(erased); }, object.get(), nullptr};
  MemoryContextRegisterResetCallback(context, callback);
  return *object.release();
}

class InContext {
 public:
  explicit InContext(MemoryContext context) : outer_(MemoryContextSwitchTo(context)) {}
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() { MemoryContextSwitchTo(outer_); }

 private:
  MemoryContext outer_;
};

}  // namespace vs::pg
