#include "service/acceptor.h"

#include <unistd.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <utility>

namespace vs {
namespace {

constexpr Seconds kCleanUpInterval{1};
constexpr Seconds kRetryInterval{0.02};

// Each client has counted its job against its own vibespatial.work_mem, so this only stops a runaway.
size_t host_memory() {
  return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(getpagesize());
}

uint64_t card_share(const Greeting& greeting) {
  if (greeting.settings.memory_limit > 0) return greeting.settings.memory_limit;
  // The stand-in has no size of its own.
  return greeting.card.memory_bytes > 0 ? greeting.card.memory_bytes / 2
                                        : std::numeric_limits<uint64_t>::max();
}

int threads_per_run() { return static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 8U)); }

}  // namespace

Acceptor::Acceptor(Listener listener, GpuEngine* engine, const Greeting& greeting, const IdleLimits& limits)
    : listener_(std::move(listener)),
      limits_(limits),
      service_{engine,
               greeting,
               limits.connection,
               Budget(host_memory(), "the host's memory"),
               MemoryQueue(card_share(greeting), limits.run),
               threads_per_run()} {}

Acceptor::~Acceptor() {
  for (Client& client : clients_) client.socket.stop_receiving();
  for (Client& client : clients_) client.thread.join();
}

Acceptor::Outcome Acceptor::run(const Socket& supervisor) {
  const Outcome outcome = accept_clients(supervisor);
  listener_.reset();
  service_.closing.set();
  while (outcome != Outcome::kUnhealthy && !clients_.empty()) {
    std::this_thread::sleep_for(kRetryInterval);
    join_finished();
    if (has_stuck_session()) return Outcome::kUnhealthy;
  }
  return outcome;
}

Acceptor::Outcome Acceptor::accept_clients(const Socket& supervisor) {
  while (true) {
    wait_for_input({listener_->descriptor().number(), supervisor.number(), service_.closing.number()},
                   std::min(kCleanUpInterval, limits_.service));
    join_finished();
    if (service_.closing.is_set() || has_stuck_session()) return Outcome::kUnhealthy;
    if (supervisor.has_ended()) return Outcome::kRetired;
    if (clients_.empty() && Clock::now() - service_.last_request.load() >= limits_.service)
      return Outcome::kIdle;
    try {
      if (std::optional<Socket> socket = listener_->accept()) admit(std::move(*socket));
    } catch (const std::exception&) {
      // Out of descriptors, threads or memory. Clients that leave will free some.
      std::this_thread::sleep_for(kRetryInterval);
    }
  }
}

void Acceptor::admit(Socket socket) {
  std::list<Client> admitted;
  Client& client = admitted.emplace_back(std::move(socket));
  client.thread = std::thread([this, &client] {
    Session(client.socket, service_).serve();
    client.socket.hang_up();
    client.has_left = true;
  });
  clients_.splice(clients_.end(), admitted);
}

void Acceptor::join_finished() {
  clients_.remove_if([](Client& client) {
    if (!client.has_left) return false;
    client.thread.join();
    return true;
  });
}

bool Acceptor::has_stuck_session() {
  const auto now = Clock::now();
  if (now < next_check_) return false;
  next_check_ = now + limits_.orphan / 8;
  return std::any_of(clients_.begin(), clients_.end(), [&](Client& client) {
    if (!client.orphaned_at && client.socket.has_ended()) client.orphaned_at = now;
    return client.orphaned_at && now - *client.orphaned_at > limits_.orphan;
  });
}

}  // namespace vs
