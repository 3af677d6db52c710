#include "service/session.h"

#include <sys/eventfd.h>

#include <new>
#include <utility>

#include "core/gpu_errors.h"

namespace vs {
namespace {

constexpr Seconds kPollInterval{0.001};
constexpr Seconds kProgressInterval{0.02};

// The error that the exception being handled amounts to.
Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Cause::kOutOfMemory, "the GPU service is out of host memory", {}, kUseTheCpu};
  } catch (const std::exception& exception) {
    return service_failed(exception.what());
  }
}

}  // namespace

Event::Event() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!descriptor_) throw service_failed(could_not("create an event"));
}

void Event::set() noexcept {
  is_set_ = true;
  eventfd_write(number(), 1);
}

Session::PinnedArena::PinnedArena(Descriptor file, GpuEngine& engine)
    : arena_(std::move(file)), engine_(engine) {
  engine_.pin(arena_.bytes());
}

Session::PinnedArena::~PinnedArena() {
  engine_.unpin(arena_.bytes());
  if (discarded_) arena_.discard_pages();
}

void Session::serve() noexcept {
  try {
    try {
      send(service_.greeting);
      if (service_.engine != nullptr) serve_requests();
    } catch (...) {
      fail(current_error());
    }
  } catch (...) {
    // With no memory even for a Failure, the closed socket tells the client.
  }
}

void Session::serve_requests() {
  while (std::optional<Packet> packet = next_packet()) {
    if (packet->bytes.empty()) return;
    Baggage baggage{std::move(packet->attachment),
                    {pinned_ ? pinned_->bytes() : std::span<std::byte>(), service_.memory}};
    service_.last_run = last_progress_ = Clock::now();
    std::visit([&](const auto& request) { handle(request, baggage); },
               decode<Request>(packet->bytes, &baggage.arrays));
  }
  // An idle client keeps its mapping until it next looks. Without a run it has no results to lose.
  if (pinned_) pinned_->discard();
}

// Nothing if the connection is to be closed for want of a run.
std::optional<Packet> Session::next_packet() {
  const auto idle_since = Clock::now();
  while (true) {
    if (!run_ && service_.closing.is_set()) return std::nullopt;
    if (std::optional<Packet> packet = socket_.receive()) return packet;
    if (run_) {
      wait_for_input({socket_.number()}, service_.idle_connection);
    } else {
      const Seconds left = service_.idle_connection - (Clock::now() - idle_since);
      if (left <= Seconds::zero()) return std::nullopt;
      wait_for_input({socket_.number(), service_.closing.number()}, left);
    }
  }
}

void Session::handle(const UseArena& /*request*/, Baggage& baggage) {
  expect_no_run();
  pinned_.emplace(std::move(baggage.attachment), *service_.engine);
}

void Session::handle(const OpenCurves& request, Baggage& baggage) {
  expect_no_run();
  run_.emplace(OpenRun{std::move(baggage.arrays), request.job.pair_count(), nullptr});
  run_->curves = service_.engine->open(request.job, call_);
  reply_done();
}

void Session::handle(const MeasureCurves& request, Baggage& baggage) {
  if (!run_ || request.first_pair > run_->pair_count ||
      request.count > run_->pair_count - request.first_pair) {
    throw malformed_message("It asks for pairs that no open run has.");
  }
  run_->curves->measure(request.first_pair,
                        array_in<double>(baggage.arrays.arena, request.offset, request.count));
  reply_done();
}

void Session::handle(const CloseRun& /*request*/, Baggage& /*baggage*/) { run_.reset(); }

void Session::expect_no_run() const {
  if (run_) throw malformed_message("A run is still open.");
}

void Session::reply_done() { send(Done{std::exchange(report_.transferring, Seconds::zero()).count()}); }

void Session::fail(const Error& error) {
  // Both come before the reply, so that the client's next try finds the memory free or a new service.
  run_.reset();
  if (service_.engine != nullptr && !service_.engine->is_healthy()) service_.closing.set();
  send(Failure{error.cause, error.message, error.detail, error.hint});
}

void Session::send(const Reply& reply) const { socket_.send(encode<Reply>(reply).packet); }

void Session::poll(double share_done) {
  const auto now = Clock::now();
  if (now - last_poll_ < kPollInterval) return;
  last_poll_ = now;
  if (socket_.has_ended()) throw service_failed("It is shutting down, or the client has gone.");
  if (now - last_progress_ >= kProgressInterval && socket_.has_room()) {
    last_progress_ = now;
    send(Progress{share_done});
  }
}

}  // namespace vs
