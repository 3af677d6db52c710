// All that a client, the GPU service and its supervisor say to each other. The list in fields() is a type's
// whole wire format, for writing and for reading; core/protocol/wire.h has the rules.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "core/clue/clue_job.h"
#include "core/device.h"
#include "core/error.h"
#include "core/join.h"
#include "core/protocol/service_settings.h"

namespace vs {

// Goes up with every change to this file or to core/protocol/wire.h.
constexpr int kProtocol = 8;

// ---- Requests. Those that say nothing of a reply get one only if they fail.

// Comes with the descriptor of an arena, which replaces the connection's. An open run keeps the one it began
// with.
struct UseArena {};

// What a client can turn to. One with the CPU at hand would rather fail than wait.
enum class Fallback : uint8_t { kNone, kCpu };

// Opens a run. The reply is Done.
struct Open {
  std::variant<CurveJob, JoinJob, ClueJob> job;
  Fallback fallback = Fallback::kNone;
};

// Writes the results of a ValueRun to a place in the arena. The reply is Done.
struct FetchResults {
  uint64_t first = 0;
  uint64_t count = 0;
  uint64_t offset = 0;
};

// Begins a search of a join. The reply is Done.
struct BeginSearch {
  Search search;

  // The service has side b already, so a search of that is sent without its probes.
  static BeginSearch of(Search search) {
    if (search.is_self) search.a = {};
    return {search};
  }
};

// Writes the batch's next matches to a place in the arena. The reply is Done, with their number, which is
// below the capacity only at the batch's end.
struct FetchMatches {
  uint64_t capacity = 0;
  uint64_t offset = 0;
};

struct CloseRun {};

// Opens a run of the join that another client has sent under this key, if there is one. The reply is Done,
// with a count of 1. With 0 this client is to send it, in its next Open, and others of that key wait until
// then. The service may read that job for as long as any of them has a run, so its arena must serve no other.
struct OpenShared {
  uint64_t key = 0;
  Fallback fallback = Fallback::kNone;
};

using Request = std::variant<UseArena, Open, FetchResults, BeginSearch, FetchMatches, CloseRun, OpenShared>;

// ---- Replies, in the order of the requests.

// The first message on a connection. If the card has a problem, it is also the last.
struct Greeting {
  ServiceSettings settings;
  Device card;
  std::vector<Device> devices;
};

// Comes now and then while a request is worked on.
struct Progress {
  double share_done = 0;
};

struct Done {
  double seconds_transferring = 0;
  uint64_t count = 0;
};

// Ends the connection.
struct Failure {
  Cause cause = Cause::kGpuFailed;
  std::string message;
  std::string detail;
  std::string hint;
};

using Reply = std::variant<Greeting, Progress, Done, Failure>;

// ---- Between the supervisor and the executable. The supervisor retires it by closing their socket.

// Comes with the descriptor of the socket to listen on. The reply is Started, or why it could not.
struct Launch {
  ServiceSettings settings;
};

struct Started {};

using Control = std::variant<Launch, Started, Failure>;

// ---- Wire formats.

inline auto fields(ServiceSettings& m) { return std::tie(m.device, m.memory_limit, m.stand_in); }
inline auto fields(Device& m) {
  return std::tie(m.index, m.name, m.compute_capability, m.memory_bytes, m.binary64_rate, m.problem);
}
inline auto fields(Geometries& m) {
  return std::tie(m.x, m.y, m.part_starts, m.geometry_starts, m.steps, m.z, m.m, m.roles, m.degrees);
}
inline auto fields(Ellipsoid& m) { return std::tie(m.major, m.minor); }
inline auto fields(Space& m) { return std::tie(m.radius, m.uses_z, m.period, m.ellipsoid); }
inline auto fields(MetricKind& m) { return std::tie(m.family, m.reduction, m.norm); }
// `densify` and `max_gap` stay behind: the geometries were gathered with them.
inline auto fields(Metric& m) {
  return std::tie(m.kind, m.directed, m.vertices_only, m.any_direction, m.partial, m.squared, m.band,
                  m.quantile, m.continuous, m.float32, m.space);
}
inline auto fields(CurveJob& m) { return std::tie(m.a, m.b, m.pairing, m.metric); }
inline auto fields(Points& m) { return std::tie(m.coordinates, m.dimensions); }
inline auto fields(DensityKernel& m) { return std::tie(m.shape, m.amplitude, m.parameter); }
inline auto fields(ClueRules& m) {
  return std::tie(m.density_radius, m.min_density, m.outlier_distance, m.seed_distance, m.kernel,
                  m.sphere_radius);
}
inline auto fields(ClueJob& m) { return std::tie(m.points, m.metric, m.weights, m.rules, m.ranked_by); }
inline auto fields(Descriptors& m) { return std::tie(m.words, m.words_each); }
inline auto fields(JoinJob& m) {
  return std::tie(m.measure, m.b, m.tie_ranks, m.grouping, m.groups, m.weights);
}
// `sure_distance` stays behind: a card marks no total as sure.
inline auto fields(Search& m) {
  return std::tie(m.a, m.max_distance, m.k, m.groups, m.excluded, m.exclude_coincident, m.reduction,
                  m.is_self, m.own_limits, m.any_will_do);
}
inline auto fields(Open& m) { return std::tie(m.job, m.fallback); }
inline auto fields(OpenShared& m) { return std::tie(m.key, m.fallback); }
inline auto fields(FetchResults& m) { return std::tie(m.first, m.count, m.offset); }
inline auto fields(BeginSearch& m) { return std::tie(m.search); }
inline auto fields(FetchMatches& m) { return std::tie(m.capacity, m.offset); }
inline auto fields(Greeting& m) { return std::tie(m.settings, m.card, m.devices); }
inline auto fields(Progress& m) { return std::tie(m.share_done); }
inline auto fields(Done& m) { return std::tie(m.seconds_transferring, m.count); }
inline auto fields(Failure& m) { return std::tie(m.cause, m.message, m.detail, m.hint); }
inline auto fields(Launch& m) { return std::tie(m.settings); }

// Values from 0 to these are valid.
constexpr Cause last_value(Cause /*type*/) { return Cause::kGpuFailed; }
constexpr Fallback last_value(Fallback /*type*/) { return Fallback::kCpu; }
constexpr Grouping last_value(Grouping /*type*/) { return Grouping::kAcross; }
constexpr KernelShape last_value(KernelShape /*type*/) { return KernelShape::kExponential; }
constexpr MetricFamily last_value(MetricFamily /*type*/) { return MetricFamily::kSweepInTime; }
constexpr Norm last_value(Norm /*type*/) { return Norm::kLinf; }
constexpr Reduction last_value(Reduction /*type*/) { return Reduction::kMin; }
constexpr SearchReduction last_value(SearchReduction /*type*/) { return SearchReduction::kTotal; }
constexpr Pairing last_value(Pairing /*type*/) { return Pairing::kMatrix; }
constexpr Partial last_value(Partial /*type*/) { return Partial::kAny; }

// What must hold between the fields of a value that was read. Throws Cause::kCorruptData.
void validate(const Geometries& curves);
void validate(const CurveJob& job);
void validate(const Points& points);
void validate(const Metric& metric);
void validate(const ClueJob& job);
void validate(const Descriptors& descriptors);
void validate(const JoinJob& job);
void validate(const Search& search, const JoinJob& job);

// The greeting of a service that has no card to offer at all.
Greeting refusal(const ServiceSettings& settings, std::string problem);

}  // namespace vs
