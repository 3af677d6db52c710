#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "core/protocol/arena.h"
#include "core/protocol/messages.h"
#include "core/protocol/socket.h"
#include "core/protocol/wire.h"
#include "core/resumable_batch.h"
#include "kernels/gpu_engine.h"
#include "service/event.h"
#include "service/memory_queue.h"
#include "service/shared_joins.h"

namespace vs {

// What all of a service's sessions share.
struct Service {
  GpuEngine* engine;  // null if the greeting's card has a problem
  Greeting greeting;
  Seconds idle_connection;  // a connection without a run is closed after this long
  Budget memory;
  MemoryQueue card_memory;
  int threads;
  SharedJoins shared_joins{};
  Event closing{};  // sessions end as soon as they have no run
  std::atomic<Clock::time_point> last_request{Clock::now()};
};

// Serves one client, one request after the other.
class Session final : private ProgressMonitor {
 public:
  Session(const Socket& socket, Service& service) : socket_(socket), service_(service) {}

  // Returns when the client has gone, has long been idle, or has been sent a Failure.
  void serve() noexcept;

 private:
  // A request's descriptor and arrays, for its handler to keep if it needs them.
  struct Payload {
    Descriptor attachment;
    ArrayStore arrays;
  };

  // A batch of a join, and the memory that its probes point into.
  struct Batch {
    std::shared_ptr<PinnedArena> arena;
    ArrayStore arrays;
    ResumableBatch matches;
  };

  // The part of a run that takes memory on the card. It is dropped while the run waits for memory.
  struct EngineRun {
    std::function<void(const FetchResults& request, std::span<std::byte> arena)> fetch_results{};
    std::shared_ptr<JoinIndex> index{};  // of a shared join
    std::unique_ptr<JoinRun> join{};
  };

  // Each member may point into those before it.
  struct OpenRun {
    std::shared_ptr<const SentJob> job;
    std::shared_ptr<SharedJoin> shared;  // may be null
    std::unique_ptr<MemoryQueue::Ticket> ticket;
    std::unique_ptr<Batch> batch{};
    std::unique_ptr<EngineRun> engine_run{};
  };

  // A shared join whose job this client is to send.
  struct Claim {
    std::shared_ptr<SharedJoin> join;
    std::unique_lock<std::mutex> lock;
  };

  void begin_run(std::shared_ptr<const SentJob> job, std::shared_ptr<SharedJoin> shared, Fallback fallback);
  template <class Step>
  void with_engine_run(Step step);
  template <class Job>
  EngineRun open(const Job& job);
  EngineRun open(const JoinJob& job);
  void serve_requests();
  std::optional<Packet> next_packet();
  void handle(const UseArena& request, Payload& payload);
  void handle(const Open& request, Payload& payload);
  void handle(const OpenShared& request, Payload& payload);
  void handle(const FetchResults& request, Payload& payload);
  void handle(const BeginSearch& request, Payload& payload);
  void handle(const FetchMatches& request, Payload& payload);
  void handle(const CloseRun& request, Payload& payload);
  void reply_done(uint64_t count = 0);
  void fail(const Error& error);
  void send(const Reply& reply) const;
  void poll(double share_done) override;

  const Socket& socket_;
  Service& service_;
  EngineReport report_;
  Call call_{service_.memory, *this, report_, service_.threads};
  Clock::time_point last_poll_;
  Clock::time_point last_progress_;
  std::shared_ptr<PinnedArena> pinned_;
  std::optional<Claim> claim_;
  std::optional<OpenRun> run_;
};

}  // namespace vs
