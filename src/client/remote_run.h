#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "client/connector.h"

namespace vs {

// Results are double-buffered in the arena: the service fills one slot while the client reads the other.
constexpr uint64_t kSlots = 2;

// The bytes of one slot, such that the slots take a quarter of the budget that remains after `taken` bytes.
size_t slot_budget(const Budget& memory, size_t taken);

// A run that is open in the service, and its connection. The arena holds the job, and then scratch space.
class RemoteRun {
 public:
  // Of the clients that give the same key, other than 0, only one sends the job. The arena's copy of a shared
  // job does not count against the budget.
  RemoteRun(Connector& connector, const Encoded& opening, Fallback fallback, size_t scratch, const Call& call,
            uint64_t key = 0);
  RemoteRun(const RemoteRun&) = delete;
  RemoteRun& operator=(const RemoteRun&) = delete;
  ~RemoteRun();

  // Returns the scratch space's offset in the arena, and loses its contents. No request may be pending.
  uint64_t reserve_scratch(size_t bytes, const Call& call);

  void send(const Encoded& request, const Call& call);

  // Returns the count of the oldest request's Done.
  uint64_t await_done(const Call& call);

  [[nodiscard]] int pending() const { return pending_; }
  [[nodiscard]] std::span<const std::byte> arena() const;

 private:
  uint64_t await_reply(const Call& call);

  Connector& connector_;
  const Seconds timeout_;
  Reservation job_memory_;
  std::optional<Reservation> scratch_memory_;
  uint64_t scratch_begin_ = 0;
  const Encoded closing_ = encode<Request>(CloseRun{});  // made ahead, since the destructor must not throw
  std::unique_ptr<Connection> connection_;
  int pending_ = 0;
  bool has_lent_arena_ = false;  // to the runs of other clients
};

}  // namespace vs
