#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "core/call.h"
#include "core/protocol/wire.h"

namespace vs {

class Connection;
class Connector;

// Results come through two slots of the arena: the service fills one while this side empties the other.
constexpr uint64_t kSlots = 2;

// The size of a slot, if the slots are to take at most a quarter of what `taken` more bytes leave of the
// budget.
size_t affordable_slot(const Budget& memory, size_t taken);

// A connection with a run open on it. Its arena holds the job's arrays, and after them room to work in.
class Lease {
 public:
  Lease(Connector& connector, const Encoded& opening, Fallback fallback, size_t room, const Call& call);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  // Where the room begins in the arena. Call it only with no request under way; what the room held is lost.
  uint64_t make_room(size_t bytes, const Call& call);

  void ask(const Encoded& request, const Call& call);

  // Returns the count of the oldest request's Done.
  uint64_t await_done(const Call& call);

  [[nodiscard]] int unanswered() const { return unanswered_; }
  [[nodiscard]] std::span<const std::byte> arena() const;

 private:
  uint64_t await_reply(const Call& call);

  Connector& connector_;
  const Seconds silence_limit_;
  Reservation job_memory_;
  std::optional<Reservation> room_memory_;
  uint64_t room_begin_;
  const Encoded closing_ = encode<Request>(CloseRun{});  // made ahead, since the destructor must not throw
  std::unique_ptr<Connection> connection_;
  int unanswered_ = 0;
};

}  // namespace vs
