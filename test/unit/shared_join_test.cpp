// Several clients with one side b, as the processes of a parallel plan are.
#include <numeric>

#include "core/shared_side.h"
#include "test/unit/service_fixture.h"

namespace vs::test {
namespace {

constexpr int kClients = 8;
constexpr int kPoints = 5000;

class KeyOnly final : public SharedSide {
 public:
  explicit KeyOnly(uint64_t number) : number_(number) {}

  Index once(Product /*product*/, const Call& call, const Build& build) override { return build(call); }
  [[nodiscard]] bool has(Product /*product*/) const override { return false; }
  [[nodiscard]] uint64_t key() const override { return number_ * kProducts; }
  [[nodiscard]] int processes() const override { return kClients; }

 private:
  uint64_t number_;
};

// Its side b is the whole numbers from `first` on, along one axis.
class Process {
 public:
  Process(ThreadService& service, uint64_t key, double first = 0)
      : client_(service.socket_path(), service), side_(key) {
    std::iota(line_.begin(), line_.end(), first);
  }

  void open() {
    run_.reset();
    run_ =
        client_.engine.open(JoinJob{Metric{}, Points{line_, 1}, {}, Grouping::kNone, {}, {}, &side_}, call_);
  }
  void close() { run_.reset(); }

  uint32_t nearest_row(double probe) {
    run_->search({.a = Points{{&probe, 1}, 1}, .k = 1});
    return run_->next().front().b;
  }

 private:
  Client client_;
  KeyOnly side_;
  std::vector<double> line_ = std::vector<double>(kPoints);
  Budget memory_{size_t{1} << 26};
  NullMonitor monitor_;
  EngineReport report_;
  Call call_{memory_, monitor_, report_};
  std::unique_ptr<JoinRun> run_;
};

class SharedJoinTest : public ServiceFixture {
 protected:
  SharedJoinTest() { service.start_service(); }
};

TEST_F(SharedJoinTest, ClientsThatOpenAtOnceGetOneIndex) {
  std::vector<std::unique_ptr<Process>> processes(kClients);
  std::vector<std::future<uint32_t>> rows;
  for (auto& process : processes) {
    process = std::make_unique<Process>(service, 1);
    rows.push_back(std::async(std::launch::async, [&process, probe = 100.2 * std::ssize(rows)] {
      process->open();
      return process->nearest_row(std::floor(probe) + 0.25);
    }));
  }
  for (int i = 0; i < kClients; ++i) EXPECT_EQ(rows[i].get(), static_cast<uint32_t>(100.2 * i));
  EXPECT_EQ(service.card.indexes, 1);
}

TEST_F(SharedJoinTest, KeysKeepSidesApart) {
  Process first(service, 1);
  Process second(service, 2, 10);
  first.open();
  second.open();
  EXPECT_EQ(first.nearest_row(30), 30);
  EXPECT_EQ(second.nearest_row(30), 20);
}

TEST_F(SharedJoinTest, TheIndexOutlivesItsSenderAndGoesWithTheLastRun) {
  auto sender = std::make_unique<Process>(service, 1);
  Process other(service, 1);
  sender->open();
  other.open();
  sender.reset();
  EXPECT_EQ(other.nearest_row(7), 7);
  EXPECT_EQ(service.card.indexes, 1);
  other.close();
  EXPECT_TRUE(eventually([&] {
    other.open();
    other.close();
    return service.card.indexes > 1;
  }));
}

TEST_F(SharedJoinTest, AClientThatEndsBeforeSendingLeavesItToTheNext) {
  Process next(service, 1);
  Budget memory(0);
  EngineReport report;
  std::unique_ptr<Connection> first = client.connector.connect(null_monitor);
  first->send(encode<Request>(OpenShared{SharedSide::kProducts + SharedSide::kPointIndex}));
  ASSERT_EQ(first->await_done({memory, null_monitor, report}, Seconds{20}), 0);
  std::future<void> opened = std::async(std::launch::async, [&] { next.open(); });
  EXPECT_EQ(opened.wait_for(kBrief), std::future_status::timeout);
  first.reset();
  opened.get();
  EXPECT_EQ(next.nearest_row(7), 7);
}

}  // namespace
}  // namespace vs::test
