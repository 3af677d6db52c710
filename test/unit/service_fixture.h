// A GPU service on a thread, in a temporary folder, with the CPU engine behind it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "client/service_engine.h"
#include "service/acceptor.h"
#include "service/stand_in.h"
#include "test/support/shape_job.h"

namespace vs::test {

// Waits for something that another thread or process is about to do.
inline bool eventually(const std::function<bool()>& condition) {
  const auto deadline = Clock::now() + std::chrono::seconds(20);
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

inline Error thrown_error(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "nothing was thrown";
  return {Cause::kUnsupported, "nothing was thrown"};
}

constexpr Seconds kBrief{0.05};

inline Error card_is_full() { return {Cause::kOutOfMemory, "the card is full"}; }

// Short tracks, of which the first on each side is EMPTY.
inline ShapeJob matrix_of(size_t side, uint64_t seed = 1) {
  ShapeGenerator generator(seed);
  ShapeJob job{.pairing = Pairing::kMatrix};
  for (size_t i = 0; i < side; ++i) job.add(generator.pair(Family::kUnrelated, i % 7, i % 5));
  return job;
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("no temporary folder");
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string file(const char* name) const { return path_ + "/" + name; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "vibespatial.XXXXXX";
};

// Counts what it is asked, and lets a test act at the start of each measure() and on each piece of a join.
class ObservedCard final : public StandIn {
 public:
  using StandIn::open;
  std::unique_ptr<CurveRun> open(const CurveJob& job, const Call& call) override {
    return std::make_unique<Run>(*this, call, StandIn::open(job, call));
  }
  std::unique_ptr<JoinRun> open(const JoinJob& job, const Call& call) override {
    return std::make_unique<Join>(*this, StandIn::open(job, call));
  }
  std::unique_ptr<JoinIndex> build_index(const JoinJob& job, const Call& call) override {
    ++indexes;
    return StandIn::build_index(job, call);
  }
  void pin(std::span<std::byte> memory) noexcept override {
    ++pins;
    pinned_bytes += memory.size();
  }
  void unpin(std::span<std::byte> memory) noexcept override { pinned_bytes -= memory.size(); }
  bool is_healthy() noexcept override { return healthy; }

  std::function<void(const Call&)> before_measure = [](const Call&) {};
  std::function<void(Match& first)> on_piece = [](Match&) {};
  std::atomic<bool> healthy = true;
  std::atomic<int> indexes = 0;  // shared ones
  std::atomic<int> pins = 0;
  std::atomic<size_t> pinned_bytes = 0;
  std::atomic<int> open_runs = 0;
  std::atomic<int> measures = 0;

 private:
  class Join final : public JoinRun {
   public:
    Join(ObservedCard& card, std::unique_ptr<JoinRun> run) : card_(card), run_(std::move(run)) {}

    void search(const Search& search) override {
      rest_ = {};
      run_->search(search);
    }
    std::span<const Match> next() override {
      constexpr size_t kPiece = 1000;
      if (rest_.empty()) rest_ = run_->next();
      piece_.assign(rest_.data(), rest_.data() + std::min(kPiece, rest_.size()));
      rest_ = rest_.subspan(piece_.size());
      if (!piece_.empty()) card_.on_piece(piece_.front());
      return piece_;
    }

   private:
    ObservedCard& card_;
    std::unique_ptr<JoinRun> run_;
    std::span<const Match> rest_;
    std::vector<Match> piece_;
  };

  class Run final : public CurveRun {
   public:
    Run(ObservedCard& card, const Call& call, std::unique_ptr<CurveRun> run)
        : card_(card), call_(call), run_(std::move(run)) {
      ++card_.open_runs;
    }
    ~Run() override { --card_.open_runs; }

    void measure(uint64_t first_pair, std::span<double> distances) override {
      ++card_.measures;
      card_.before_measure(call_);
      run_->measure(first_pair, distances);
    }

   private:
    ObservedCard& card_;
    Call call_;
    std::unique_ptr<CurveRun> run_;
  };
};

// Plays the background worker.
class ThreadService final : public DatabaseServer {
 public:
  ~ThreadService() override { stop(); }

  bool start_service() override {
    ++starts;
    if (!has_slot) return false;
    stop();
    const bool has_card = problem.empty();
    acceptor_.emplace(Listener::at(socket_path()), has_card ? &card : nullptr,
                      has_card ? StandIn::greeting(configured) : refusal(configured, problem), limits);
    control_.emplace(Socket::pair());
    outcome_ = std::async(std::launch::async, [this] { return acceptor_->run(control_->second); });
    return true;
  }

  [[nodiscard]] ServiceSettings settings() const override { return configured; }
  [[nodiscard]] std::string socket_path() const { return folder_.file("socket"); }

  void retire() const { control_->first.hang_up(); }

  [[nodiscard]] bool has_ended() const {
    return outcome_.wait_for(Seconds::zero()) == std::future_status::ready;
  }

  // Waits for the service to end.
  Acceptor::Outcome outcome() {
    const Acceptor::Outcome outcome = outcome_.get();
    acceptor_.reset();
    return outcome;
  }

  void stop() {
    if (!outcome_.valid()) return;
    retire();
    outcome();
  }

  ObservedCard card;
  ServiceSettings configured;
  IdleLimits limits;
  std::string problem;
  bool has_slot = true;
  int starts = 0;

 private:
  TemporaryFolder folder_;
  std::optional<std::pair<Socket, Socket>> control_;
  std::optional<Acceptor> acceptor_;
  std::future<Acceptor::Outcome> outcome_;
};

// One backend's way to the service. It converts to the engine that has no fallback.
struct Client {
  Client(std::string socket_path, DatabaseServer& server, const Timeouts& timeouts = {})
      : connector(std::move(socket_path), server, timeouts) {}

  operator Engine&() { return engine; }  // NOLINT(google-explicit-constructor)

  Connector connector;
  ServiceEngine engine{connector};
  ServiceEngine with_fallback{connector, Fallback::kCpu};
};

class ServiceFixture : public testing::Test {
 protected:
  void expect_cpu_results(const ShapeJob& job, const RunSettings& settings = {}) {
    EXPECT_EQ(differences(job, measure(client, job, settings), measure(cpu, job)), "");
  }

  ThreadService service;
  Client client{service.socket_path(), service};
  CpuEngine cpu;
  NullMonitor null_monitor;
};

}  // namespace vs::test
