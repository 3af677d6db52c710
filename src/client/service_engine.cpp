#include "client/service_engine.h"

#include <algorithm>
#include <utility>

#include "client/connector.h"
#include "core/gpu_errors.h"
#include "core/parallel.h"

namespace vs {
namespace {

// A connection with a run open on it. The arena holds the request's arrays, and after them room for results.
class Lease {
 public:
  Lease(Connector& connector, const Encoded& opening, size_t result_bytes, const Call& call)
      : connector_(connector), memory_(call.memory, opening.arena_end + result_bytes) {
    // The service closes connections that have no run: when they are idle, on a reload, and by dying.
    constexpr int kAttempts = 3;
    const size_t needed = opening.arena_end + result_bytes;
    for (int attempt = 1;; ++attempt) {
      try {
        connection_ = connector.connect(call.watch);
        const Device& card = connection_->greeting()->card;
        if (!card.problem.empty()) throw no_gpu(card.problem);
        connection_->fit_arena(needed, needed + call.memory.available(), call.watch);
        connection_->send(opening, call);
        connection_->await_done(call);
        return;
      } catch (const ConnectionLost&) {
        if (attempt == kAttempts) throw;
        connection_.reset();
      }
    }
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  // With a request under way the connection closes instead, which cancels it.
  ~Lease() {
    if (unanswered_ > 0) return;
    connection_->send(closing_);
    connector_.keep(std::move(connection_));
  }

  void ask(const Request& request) {
    ++unanswered_;
    connection_->send(encode<Request>(request));
  }

  void await_done(const Call& call) {
    connection_->await_done(call);
    --unanswered_;
  }

  [[nodiscard]] std::span<const std::byte> arena() const { return connection_->arena(); }

 private:
  Connector& connector_;
  Reservation memory_;
  const Encoded closing_ = encode<Request>(CloseRun{});  // made ahead, since the destructor must not throw
  std::unique_ptr<Connection> connection_;
  int unanswered_ = 0;
};

// Fetches distances through two slots of the arena: the service fills one while this side empties the other.
class ServiceCurveRun final : public CurveRun {
 public:
  ServiceCurveRun(Connector& connector, const Encoded& opening, uint64_t pair_count, const Call& call)
      : call_(call),
        slots_offset_(opening.arena_end),
        slot_pairs_(fit_slot(pair_count, call.memory.available(), opening.arena_end)),
        lease_(connector, opening, (pair_count > slot_pairs_ ? kSlots : 1) * slot_pairs_ * sizeof(double),
               call) {}

  void measure(uint64_t first_pair, std::span<double> distances) override {
    const uint64_t pieces = (distances.size() + slot_pairs_ - 1) / slot_pairs_;
    const auto request_for = [&](uint64_t piece) {
      const uint64_t done = piece * slot_pairs_;
      return MeasureCurves{first_pair + done, std::min(slot_pairs_, distances.size() - done),
                           slots_offset_ + piece % kSlots * slot_pairs_ * sizeof(double)};
    };
    const auto share_before = [&](uint64_t piece) {
      return std::min(static_cast<double>(piece * slot_pairs_) / static_cast<double>(distances.size()), 1.0);
    };

    for (uint64_t piece = 0; piece < std::min(kSlots, pieces); ++piece) lease_.ask(request_for(piece));
    for (uint64_t piece = 0; piece < pieces; ++piece) {
      PartWatch computing(call_, share_before(piece), share_before(piece + 1));
      lease_.await_done(computing.call);
      copy_out(request_for(piece), distances.subspan(piece * slot_pairs_), share_before(piece + 1));
      if (piece + kSlots < pieces) lease_.ask(request_for(piece + kSlots));
    }
    call_.report.used_gpu = true;
  }

 private:
  static constexpr uint64_t kSlots = 2;

  // The slots take at most a quarter of what the job leaves of the budget; the rest is the caller's.
  static uint64_t fit_slot(uint64_t pair_count, size_t available, size_t job_bytes) {
    constexpr uint64_t kFewestPairs = 512;
    constexpr uint64_t kMostPairs = (uint64_t{16} << 20) / sizeof(double);
    const uint64_t affordable = (available - std::min(available, job_bytes)) / 4 / kSlots / sizeof(double);
    return std::clamp<uint64_t>(pair_count, 1, std::clamp(affordable, kFewestPairs, kMostPairs));
  }

  void copy_out(const MeasureCurves& request, std::span<double> distances, double share_done) {
    const Stopwatch stopwatch(call_.report.transferring);
    PartWatch copying(call_, share_done, share_done);
    parallel_copy(copying.call, distances.data(), lease_.arena().data() + request.offset,
                  request.count * sizeof(double));
  }

  const Call call_;
  const uint64_t slots_offset_;
  const uint64_t slot_pairs_;
  Lease lease_;
};

}  // namespace

ServiceEngine::ServiceEngine(std::string socket_path, ServiceStarter& starter, const Patience& patience)
    : connector_(std::make_unique<Connector>(std::move(socket_path), starter, patience)) {}

ServiceEngine::~ServiceEngine() = default;

std::unique_ptr<CurveRun> ServiceEngine::open(const CurveJob& job, const Call& call) {
  return std::make_unique<ServiceCurveRun>(*connector_, encode<Request>(OpenCurves{job}), job.pair_count(),
                                           call);
}

std::optional<Device> ServiceEngine::ready_device() { return connector_->ready_device(); }

void ServiceEngine::start_soon() { connector_->start_soon(); }

std::vector<Device> ServiceEngine::devices(Watch& watch) {
  try {
    std::unique_ptr<Connection> connection = connector_->connect(watch);
    std::vector<Device> devices = connection->greeting()->devices;
    connector_->keep(std::move(connection));
    return devices;
  } catch (const Error& error) {
    if (error.cause != Cause::kNoGpu && error.cause != Cause::kGpuFailed) throw;
    return refusal({}, error.detail).devices;
  }
}

}  // namespace vs
