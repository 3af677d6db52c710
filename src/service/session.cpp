#include "service/session.h"

#include <algorithm>
#include <new>
#include <utility>

#include "core/protocol/gpu_errors.h"

namespace vs {
namespace {

constexpr Seconds kPollInterval{0.001};
constexpr Seconds kProgressInterval{0.02};

Error no_such_results() { return malformed_message("It asks for results that no open run has."); }

// Converts the exception that is being handled.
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
    Payload payload{std::move(packet->attachment),
                    {pinned_ ? pinned_->bytes() : std::span<std::byte>(), service_.memory}};
    service_.last_request = last_progress_ = Clock::now();
    std::visit([&](const auto& request) { handle(request, payload); },
               decode<Request>(packet->bytes, &payload.arrays));
  }
  // An idle client keeps its mapping, so the pages are freed here. Without a run they hold no results.
  if (pinned_) pinned_->discard();
}

// Returns nothing if the connection has no run and is to be closed.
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

void Session::handle(const UseArena& /*request*/, Payload& payload) {
  pinned_.reset();
  pinned_ = std::make_shared<PinnedArena>(std::move(payload.attachment), *service_.engine);
}

void Session::handle(const Open& request, Payload& payload) {
  if (run_) throw malformed_message("A run is still open.");
  if (claim_ && !std::holds_alternative<JoinJob>(request.job))
    throw malformed_message("Only a join can be shared.");
  const auto job = std::make_shared<SentJob>(SentJob{pinned_, std::move(payload.arrays), request});
  const std::shared_ptr<SharedJoin> shared = claim_ ? claim_->join : nullptr;
  if (shared) shared->job = job;
  claim_.reset();
  begin_run(job, shared, request.fallback);
  reply_done();
}

void Session::handle(const OpenShared& request, Payload& /*payload*/) {
  if (run_ || claim_) throw malformed_message("A run is still open.");
  const std::shared_ptr<SharedJoin> shared = service_.shared_joins.find_or_add(request.key);
  claim_.emplace(Claim{shared, shared->lock(*this)});
  if (!shared->job) return reply_done(0);
  claim_.reset();
  begin_run(shared->job, shared, request.fallback);
  reply_done(1);
}

void Session::begin_run(std::shared_ptr<const SentJob> job, std::shared_ptr<SharedJoin> shared,
                        Fallback fallback) {
  ProgressMonitor& monitor = *this;
  auto ticket = std::make_unique<MemoryQueue::Ticket>(
      service_.card_memory, encode<Request>(job->request).arena_end, fallback == Fallback::kNone, monitor);
  run_.emplace(OpenRun{std::move(job), std::move(shared), std::move(ticket)});
  with_engine_run([](EngineRun& /*engine_run*/) {});
}

// Runs the step. If the card is short of memory, closes the engine's run, waits, reopens it and repeats the
// step.
template <class Step>
void Session::with_engine_run(Step step) {
  std::unique_ptr<EngineRun>& engine_run = run_->engine_run;
  const auto open_and_step = [&] {
    if (!engine_run)
      engine_run = std::visit([&](const auto& job) { return std::make_unique<EngineRun>(open(job)); },
                              run_->job->request.job);
    if (run_->batch) run_->batch->matches.attach(*engine_run->join);
    step(*engine_run);
  };
  run_->ticket->work(open_and_step, [&] {
    engine_run.reset();
    if (run_->batch) run_->batch->matches.detach();
  });
}

template <class Job>
Session::EngineRun Session::open(const Job& job) {
  return {[run = std::shared_ptr(service_.engine->open(job, call_)), total = job.result_count()](
              const FetchResults& request, std::span<std::byte> arena) {
    if (request.first > total || request.count > total - request.first) throw no_such_results();
    run->measure(request.first, array_in<typename Job::Result>(arena, request.offset, request.count));
  }};
}

Session::EngineRun Session::open(const JoinJob& job) {
  if (!run_->shared) return {.join = service_.engine->open(job, call_)};
  const std::shared_ptr<JoinIndex> index = run_->shared->index(*service_.engine, call_);
  return {.index = index, .join = index->open(call_)};
}

void Session::handle(const FetchResults& request, Payload& payload) {
  if (!run_ || run_->engine_run->join) throw no_such_results();
  with_engine_run([&](EngineRun& engine_run) { engine_run.fetch_results(request, payload.arrays.arena); });
  reply_done();
}

void Session::handle(const BeginSearch& request, Payload& payload) {
  if (!run_ || !run_->engine_run->join) throw no_such_results();
  const auto& job = std::get<JoinJob>(run_->job->request.job);
  Search search = request.search;
  if (search.is_self) search.a = job.b;
  validate(search, job);
  run_->batch = std::make_unique<Batch>(Batch{pinned_, std::move(payload.arrays), ResumableBatch(search)});
  with_engine_run([](EngineRun& /*engine_run*/) {});
  reply_done();
}

void Session::handle(const FetchMatches& request, Payload& payload) {
  if (!run_ || !run_->batch) throw no_such_results();
  const std::span<Match> slot = array_in<Match>(payload.arrays.arena, request.offset, request.capacity);
  size_t count = 0;
  with_engine_run([&](EngineRun& /*engine_run*/) {
    while (count < slot.size()) {
      const std::span<const Match> piece = run_->batch->matches.next(slot.size() - count);
      if (piece.empty()) break;
      std::copy(piece.begin(), piece.end(), &slot[count]);
      count += piece.size();
    }
  });
  reply_done(count);
}

void Session::handle(const CloseRun& /*request*/, Payload& /*payload*/) { run_.reset(); }

void Session::reply_done(uint64_t count) {
  send(Done{std::exchange(report_.transferring, Seconds::zero()).count(), count});
}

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
