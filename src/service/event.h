#pragma once

#include <sys/eventfd.h>

#include <atomic>

#include "core/protocol/gpu_errors.h"
#include "core/protocol/socket.h"

namespace vs {

// Something that happens once, and that any number of threads can wait for beside their sockets.
class Event {
 public:
  Event() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!descriptor_) throw service_failed(could_not("create an event"));
  }

  void set() noexcept {
    is_set_ = true;
    eventfd_write(number(), 1);
  }
  [[nodiscard]] bool is_set() const { return is_set_; }
  [[nodiscard]] int number() const { return descriptor_.number(); }

 private:
  Descriptor descriptor_;
  std::atomic<bool> is_set_ = false;
};

}  // namespace vs
