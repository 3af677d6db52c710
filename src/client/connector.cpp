#include "client/connector.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/protocol/gpu_errors.h"

namespace vs {
namespace {

constexpr Seconds kNoCardMemory{60};
constexpr Seconds kLongestBackOff{60};
constexpr Seconds kFirstRetry{0.05};
constexpr Seconds kLongestRetry{1};

// A service that is up greets well within this. With no wait at all, the first call of every database
// connection would miss the card.
constexpr Seconds kPromptGreeting{0.003};

}  // namespace

std::unique_ptr<Connection> Connector::connect(Watch& watch) {
  notice_changes();
  try {
    std::unique_ptr<Connection> connection = await_greeting(watch);
    remember(*connection->greeting());
    return connection;
  } catch (const Error& error) {
    if (error.cause == Cause::kNoGpu) remember_no_card();
    throw;
  }
}

std::unique_ptr<Connection> Connector::await_greeting(Watch& watch) {
  const auto start = Clock::now();
  Seconds next_start{};
  Seconds retry = kFirstRetry;
  while (true) {
    watch.poll(0);
    const Seconds waited = Clock::now() - start;
    if (waited > patience_.start) {
      throw no_gpu(concat("The GPU service did not answer within ", patience_.start.count(), " seconds."),
                   "The server's log may say why.");
    }
    if (dial()) {
      std::unique_ptr<Connection> connection = std::move(idle_);
      try {
        const Greeting* greeting = connection->greeting(kWaitSlice);
        if (greeting == nullptr) {
          idle_ = std::move(connection);
          continue;
        }
        // A reload reaches each process at its own time, and either side may be the one that lags.
        if (!is_current(*greeting) && waited >= patience_.reload) tolerated_ = greeting->settings;
        if (is_current(*greeting)) return connection;
      } catch (const ConnectionLost&) {
        // The service was on its way out.
      }
    } else if (waited >= next_start) {
      if (!starter_.start() && waited >= patience_.worker_slot) {
        throw no_gpu("No background worker slot is free for the GPU service.", "Raise max_worker_processes.");
      }
      next_start = waited + retry;
      retry = std::min(retry * 2, kLongestRetry);
    }
    std::this_thread::sleep_for(kWaitSlice);
  }
}

std::optional<Device> Connector::ready_device() {
  notice_changes();
  if (remembers_no_card()) return std::nullopt;
  try {
    const bool is_new = !idle_;
    if (!dial()) return std::nullopt;
    const Greeting* greeting = idle_->greeting(is_new ? kPromptGreeting : Seconds::zero());
    if (greeting == nullptr) return std::nullopt;
    if (is_current(*greeting)) {
      remember(*greeting);
      if (greeting->card.problem.empty()) return greeting->card;
    }
  } catch (const Error& error) {
    if (error.cause == Cause::kNoGpu) remember_no_card();
  }
  idle_.reset();
  return std::nullopt;
}

void Connector::start_soon() {
  notice_changes();
  if (remembers_no_card() || (started_at_ && Clock::now() - *started_at_ < back_off_)) return;
  try {
    if (dial()) return;
  } catch (const Error&) {
    return;
  }
  if (started_at_) back_off_ = std::min(back_off_ * 2, kLongestBackOff);
  started_at_ = Clock::now();
  starter_.start();
}

void Connector::notice_changes() {
  if (const ServiceSettings settings = starter_.settings(); settings != settings_) {
    settings_ = settings;
    idle_.reset();
    tolerated_.reset();
    no_card_at_.reset();
    started_at_.reset();
  }
  if (idle_ && idle_->has_ended()) idle_.reset();
}

// Leaves an idle connection, unless nobody listens.
bool Connector::dial() {
  if (idle_) return true;
  std::optional<Socket> socket = Socket::connect(socket_path_);
  if (!socket) return false;
  idle_ = std::make_unique<Connection>(std::move(*socket), patience_.silence);
  return true;
}

bool Connector::is_current(const Greeting& greeting) const {
  return greeting.settings == settings_ || greeting.settings == tolerated_;
}

void Connector::remember(const Greeting& greeting) {
  started_at_.reset();
  back_off_ = kFirstBackOff;
  no_card_at_.reset();
  if (!greeting.card.problem.empty()) remember_no_card();
}

void Connector::remember_no_card() { no_card_at_ = Clock::now(); }

bool Connector::remembers_no_card() const {
  return no_card_at_ && Clock::now() - *no_card_at_ < kNoCardMemory;
}

}  // namespace vs
