// The first piece of an input is the arena, and each other one a packet without its version.
#include <sys/socket.h>

#include <list>

#include "core/metrics/metric_options.h"
#include "service/session.h"
#include "service/stand_in.h"
#include "test/faults/fuzz_targets.h"
#include "test/faults/stored_tracks.h"
#include "test/support/clue_jobs.h"
#include "test/support/curve_joins.h"
#include "test/support/globe_shapes.h"
#include "test/support/hamming_joins.h"
#include "test/support/l2_cases.h"

namespace vs::test {
namespace {

constexpr size_t kMemory = size_t{64} << 20;
constexpr size_t kMostPackets = 12;
constexpr size_t kRoomForResults = 1024;  // after the input's part of the arena

// Moves coordinates out of the arena into blocks of their own size, where a sanitizer sees a read past them.
class ExactCopies {
 public:
  template <class T>
  void take(T& value) {
    if constexpr (requires { fields(value); }) {
      std::apply([this](auto&... field) { (this->take(field), ...); }, fields(value));
    }
  }
  template <class... Ts>
  void take(std::variant<Ts...>& choice) {
    std::visit([this](auto& value) { this->take(value); }, choice);
  }
  void take(std::span<const double>& array) { array = copies_.emplace_back(array.begin(), array.end()); }

 private:
  std::list<std::vector<double>> copies_;
};

// The CPU engine, on one thread and for a bounded time. Without copies, results may overwrite a job's
// coordinates, as a client can at any time.
class BoundedCard final : public EngineFor<BoundedCard, StandIn>, private ProgressMonitor {
 public:
  explicit BoundedCard(bool copies) : copies_(copies) {}

  template <class Job>
  auto open_job(Job job, const Call& call) {
    if (copies_) exact_.take(job);
    const Job& kept = std::get<Job>(jobs_.emplace_back(Open{job}).job);
    auto run = cpu_.open(kept, calls_.emplace_back(Call{call.memory, *this, call.report}));
    if constexpr (std::is_same_v<Job, JoinJob>) {
      if (copies_) run = std::make_unique<Join>(exact_, std::move(run));
    }
    return run;
  }

 private:
  class Join final : public JoinRun {
   public:
    Join(ExactCopies& exact, std::unique_ptr<JoinRun> run) : exact_(exact), run_(std::move(run)) {}

    void search(const Search& search) override {
      Search copy = search;
      exact_.take(copy);
      run_->search(copy);
    }
    std::span<const Match> next() override { return run_->next(); }

   private:
    ExactCopies& exact_;
    std::unique_ptr<JoinRun> run_;
  };

  void poll(double /*share_done*/) override {
    if (--polls_left_ < 0) throw Error(Cause::kLimit, "the job is too long to fuzz");
  }

  bool copies_;
  int polls_left_ = 4;
  ExactCopies exact_;
  std::list<Open> jobs_;
  std::list<Call> calls_;
  CpuEngine cpu_;
};

const Bytes& version_field() {
  static const Bytes field = [] {
    WireWriter writer(0);
    writer.write(wire_version());
    return writer.finish().packet;
  }();
  return field;
}

Bytes packet_of(const Bytes& piece) {
  Bytes packet = version_field();
  packet.insert(packet.end(), piece.begin(), piece.end());
  return packet;
}

// A client reads replies, and the service its supervisor's messages, by the same rules.
template <class Message>
void parse_as(const Bytes& packet) {
  try {
    require(encode<Message>(decode<Message>(packet)).packet == packet,
            "a message does not come back as it went");
  } catch (const Error& error) {
    require(error.cause == Cause::kCorruptData, "a malformed message has another cause");
  }
}

bool parse(std::span<const std::byte> input) {
  std::vector<Bytes> pieces = pieces_of(input);
  if (pieces.size() < 2) return false;
  Budget memory(kMemory);
  ArrayStore arrays{pieces[0], memory};
  for (const Bytes& piece : std::span(pieces).subspan(1)) {
    const Bytes packet = packet_of(piece);
    parse_as<Reply>(packet);
    parse_as<Control>(packet);
    try {
      decode<Request>(packet, &arrays);
    } catch (const Error& error) {
      require(error.cause == Cause::kCorruptData, "a malformed request has another cause");
      return false;
    }
  }
  return true;
}

bool has_failure(const Socket& client) {
  bool failed = false;
  while (const std::optional<Packet> packet = client.receive()) {
    const Reply reply = decode<Reply>(packet->bytes);
    const auto* failure = std::get_if<Failure>(&reply);
    if (failure == nullptr) continue;
    require(failure->cause != Cause::kGpuFailed, failure->detail.c_str());
    failed = true;
  }
  return failed;
}

bool take(std::span<const std::byte> input) {
  const std::vector<Bytes> pieces = pieces_of(input);
  if (pieces.size() < 2 || pieces.size() > kMostPackets) return false;
  NullMonitor monitor;
  Arena arena(pieces[0].size() + kRoomForResults, monitor);
  std::copy(pieces[0].begin(), pieces[0].end(), arena.bytes().begin());

  const auto [client, server] = Socket::pair();
  client.send(encode<Request>(UseArena{}).packet, arena.take_file());
  for (const Bytes& piece : std::span(pieces).subspan(1)) client.send(packet_of(piece));
  shutdown(client.number(), SHUT_WR);

  BoundedCard card(input.size() % 2 == 0);
  Service service{&card, {}, Seconds(60), Budget(kMemory), MemoryQueue(kMemory, Seconds(60)), 1};
  Session(server, service).serve();
  require(service.memory.available() == service.memory.limit(), "a session kept memory");
  return !has_failure(client);
}

// The requests of one connection, as an input.
class Script {
 public:
  Script& add(const Request& request) {
    const Encoded encoded = encode<Request>(request, arena_.size());
    arena_.resize(encoded.arena_end);
    for (const vs::Placement& array : encoded.arrays) {
      std::copy(array.source.begin(), array.source.end(), arena_.data() + array.offset);
    }
    add_piece(packets_, std::span(encoded.packet).subspan(version_field().size()));
    return *this;
  }

  [[nodiscard]] uint64_t arena_end() const { return arena_.size(); }

  // A last byte, which belongs to no piece, chooses whether coordinates are copied.
  void append_to(std::vector<Bytes>& inputs) const {
    Bytes& input = inputs.emplace_back();
    add_piece(input, arena_);
    input.insert(input.end(), packets_.begin(), packets_.end());
    if ((input.size() + inputs.size()) % 2 == 0) input.emplace_back();
  }

 private:
  Bytes arena_;
  Bytes packets_;
};

template <class Job>
void add_values(std::vector<Bytes>& inputs, const Job& job) {
  Script script;
  script.add(Open{job});
  const uint64_t count = std::min<uint64_t>(job.result_count(), kRoomForResults / sizeof(ClueResult));
  script.add(FetchResults{0, count, script.arena_end()}).add(FetchResults{count / 2, 1, 0});
  script.add(FetchResults{0, count, script.arena_end()}).add(CloseRun{}).append_to(inputs);
}

void add_join(std::vector<Bytes>& inputs, const JoinJob& job, const Search& search) {
  Script script;
  script.add(Open{job}).add(BeginSearch{search});
  script.add(FetchMatches{3, script.arena_end()});
  script.add(FetchMatches{kRoomForResults / sizeof(Match), script.arena_end()});
  script.add(CloseRun{}).append_to(inputs);
}

void add_curve_jobs(std::vector<Bytes>& inputs) {
  ShapeGenerator generator(1);
  const std::vector<uint32_t> order{2, 0, 1};
  for (const Metric& metric : discrete_metrics()) {
    for (const bool is_globe : {false, true}) {
      const Family family = generator.any_family();
      ShapeJob shapes = related_shapes(generator, {&family, 1}, 2, order.size(), is_globe ? 10 : 24);
      shapes.metric = metric;
      if (is_globe) shapes = on_globe(shapes, all_placements()[inputs.size() % all_placements().size()]);
      const uint64_t steps = generator.between(1, 2);
      const PackedShapes a(shapes.a, steps, shapes.metric);
      const PackedShapes b(shapes.b, steps, shapes.metric);
      add_values(inputs, metric.directed || metric.any_direction
                             ? CurveJob{a.view(), a.view(), Pairing::kPairwise, shapes.metric}
                             : CurveJob{a.view(), b.view(), Pairing::kMatrix, shapes.metric});
      add_join(inputs, {shapes.metric, b.view(), order},
               {a.view(), is_globe ? 1e6 : 9, generator.between(1, 4)});
    }
  }
}

void add_all_against_all(std::vector<Bytes>& inputs, const Metric& metric, const Geometries& values) {
  add_values(inputs, CurveJob{values, values, Pairing::kMatrix, metric});
  add_join(inputs, {metric, values}, {.a = values, .k = 2});
  add_join(inputs, {metric, values}, for_totals({values, metric.space.kind() == kSphere ? 1e6 : 9}));
}

void add_shape_jobs(std::vector<Bytes>& inputs) {
  for (const Frame& frame : {planar_frames().front(), geographic_frames().front()}) {
    TouchingShapes shapes(frame, 1);
    const L2Case some(frame, {shapes.point(), shapes.needle(), shapes.walk(12), shapes.star(12)}, {});
    add_all_against_all(inputs, some.metric(), some.gathered_a());
  }
}

void add_track_jobs(std::vector<Bytes>& inputs) {
  ShapeGenerator generator(1);
  const TestCall context;
  InterruptCheck interrupts(context.call.monitor);
  for (const Space& space : {Space{}, Space{.uses_z = true}, Space{.radius = kEarthRadius}}) {
    Metric metric = parse_metric("approach");
    metric.space = space;
    GeometryBatch tracks(context.call.memory, 1, metric);
    for (const size_t fixes : {1, 4, 12}) {
      const Shape track = generator.pair(Family::kManyParts, fixes, 1).first;
      tracks.add(SerializedGeometry(serialize_in_time(geometry_of(track), 0)), interrupts);
    }
    add_all_against_all(inputs, metric, tracks.view());
  }
}

void add_point_jobs(std::vector<Bytes>& inputs) {
  constexpr size_t kMostCoordinates = 300;
  for (uint64_t seed = 0; seed < 42; ++seed) {
    const Cloud cloud = all_clouds()[seed % all_clouds().size()];
    const PointJob job = PointGenerator(seed).any(cloud, 3, 70);
    if (job.b.size() <= kMostCoordinates) {
      add_join(inputs, job.join(), job.search());
      add_join(inputs, job.count_job(), job.count_search());
      add_join(inputs, job.weighted_join(), for_totals(job.search()));
    }
    const ClueCase clue = any_clue_case(cloud, 70, seed);
    if (clue.coordinates.size() <= kMostCoordinates) add_values(inputs, clue.job());
  }
  const PointJob sphere = PointGenerator(1).plain(Cloud::kSphere, 1, 20, 3);
  const Points points{sphere.b, 3};
  add_values(inputs, ClueJob{points, {}, {}, {1, 2, 1, 1, {KernelShape::kGaussian, 1, 1}, 1}, points});
}

void add_hamming_jobs(std::vector<Bytes>& inputs) {
  for (const uint32_t words_each : {1, 4, 9}) {
    const HammingCase descriptors({.probes = 3, .rows = 100 / words_each, .words_each = words_each});
    for (const HammingCase::Request& request : {HammingCase::Request{{}, 2},
                                                {{20, false, Grouping::kWithin}, kAllMatches, true},
                                                {{99, true, Grouping::kAcross}, 5}}) {
      add_join(inputs, descriptors.job(request), descriptors.search(request));
    }
  }
}

std::vector<Bytes> seeds() {
  std::vector<Bytes> inputs;
  add_curve_jobs(inputs);
  add_shape_jobs(inputs);
  add_track_jobs(inputs);
  add_point_jobs(inputs);
  add_hamming_jobs(inputs);
  return inputs;
}

}  // namespace

const FuzzTarget kMessageTarget{seeds, parse};
const FuzzTarget kServiceTarget{seeds, take};

}  // namespace vs::test
