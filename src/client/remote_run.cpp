#include "client/remote_run.h"

#include <algorithm>
#include <utility>

#include "core/protocol/gpu_errors.h"

namespace vs {

size_t slot_budget(const Budget& memory, size_t taken) {
  constexpr size_t kSmallest = size_t{4} << 10;
  constexpr size_t kLargest = size_t{16} << 20;
  const size_t left = memory.available() - std::min(memory.available(), taken);
  return std::clamp(left / 4 / kSlots, kSmallest, kLargest);
}

RemoteRun::RemoteRun(Connector& connector, const Encoded& opening, Fallback fallback, size_t scratch,
                     const Call& call, uint64_t key)
    : connector_(connector),
      timeout_(fallback == Fallback::kCpu ? connector.timeouts().reply_with_fallback
                                          : connector.timeouts().reply),
      job_memory_(call.memory, key == 0 ? opening.arena_end : 0),
      scratch_memory_(std::in_place, call.memory, scratch) {
  // The service closes connections that have no run: when they are idle, on a reload, and by dying.
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    try {
      connection_ =
          fallback == Fallback::kCpu ? connector.connect_if_ready() : connector.connect(call.monitor);
      const Device& card = connection_->greeting()->card;
      if (!card.problem.empty()) throw no_gpu(card.problem);
      if (key != 0) connection_->send(encode<Request>(OpenShared{key, fallback}));
      const bool was_sent_by_another = key != 0 && await_reply(call) != 0;
      scratch_begin_ = was_sent_by_another ? 0 : opening.arena_end;
      const size_t needed = scratch_begin_ + scratch;
      connection_->fit_arena(needed, needed + call.memory.available(), call.monitor);
      if (was_sent_by_another) return;
      has_lent_arena_ = key != 0;
      connection_->send(opening, call);
      await_reply(call);
      return;
    } catch (const ConnectionLost&) {
      if (attempt == kAttempts) throw;
      connection_.reset();
    }
  }
}

// The connection is kept for reuse. If a request is pending it is closed, which cancels the request.
RemoteRun::~RemoteRun() {
  if (pending_ > 0 || has_lent_arena_) return;
  connection_->send(closing_);
  connector_.keep(std::move(connection_));
}

uint64_t RemoteRun::reserve_scratch(size_t bytes, const Call& call) {
  scratch_memory_.emplace(call.memory, bytes);
  if (scratch_begin_ + bytes > arena().size()) {
    ++pending_;  // so that the destructor closes the connection if this throws
    connection_->replace_arena(bytes, bytes + call.memory.available(), call.monitor);
    --pending_;
    scratch_begin_ = 0;
  }
  return scratch_begin_;
}

void RemoteRun::send(const Encoded& request, const Call& call) {
  ++pending_;
  connection_->send(request, call);
}

uint64_t RemoteRun::await_done(const Call& call) {
  const uint64_t count = await_reply(call);
  --pending_;
  return count;
}

uint64_t RemoteRun::await_reply(const Call& call) {
  try {
    return connection_->await_done(call, timeout_);
  } catch (const ReplyTimeout&) {
    connector_.note_timeout();
    throw;
  }
}

std::span<const std::byte> RemoteRun::arena() const { return connection_->arena(); }

}  // namespace vs
