// All that a client, the GPU service and its supervisor say to each other. The list in fields() is a type's
// whole wire format, for writing and for reading; core/wire.h has the rules.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "core/curve_job.h"
#include "core/device.h"
#include "core/error.h"
#include "core/service_settings.h"

namespace vs {

// Goes up with every change to this file or to core/wire.h.
constexpr int kProtocol = 1;

// ---- Requests. Those that say nothing of a reply get one only if they fail.

// Comes with the descriptor of an arena, which replaces the connection's.
struct UseArena {};

// Opens a run. The reply is Done.
struct OpenCurves {
  CurveJob job;
};

// Writes distances to a place in the arena. The reply is Done.
struct MeasureCurves {
  uint64_t first_pair = 0;
  uint64_t count = 0;
  uint64_t offset = 0;
};

struct CloseRun {};

using Request = std::variant<UseArena, OpenCurves, MeasureCurves, CloseRun>;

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

// Comes with the descriptor of the socket to listen on. The reply is Started.
struct Launch {
  ServiceSettings settings;
};

struct Started {};

using Control = std::variant<Launch, Started>;

// ---- Wire formats.

inline auto fields(ServiceSettings& m) { return std::tie(m.device, m.memory_limit, m.stand_in); }
inline auto fields(Device& m) {
  return std::tie(m.index, m.name, m.compute_capability, m.memory_bytes, m.binary64_rate, m.problem);
}
inline auto fields(Curves& m) { return std::tie(m.x, m.y, m.part_starts, m.curve_starts, m.steps); }
inline auto fields(CurveOptions& m) {
  return std::tie(m.measure, m.directed, m.vertices_only, m.any_direction, m.partial, m.float32);
}
inline auto fields(CurveJob& m) { return std::tie(m.a, m.b, m.pairing, m.options); }
inline auto fields(OpenCurves& m) { return std::tie(m.job); }
inline auto fields(MeasureCurves& m) { return std::tie(m.first_pair, m.count, m.offset); }
inline auto fields(Greeting& m) { return std::tie(m.settings, m.card, m.devices); }
inline auto fields(Progress& m) { return std::tie(m.share_done); }
inline auto fields(Done& m) { return std::tie(m.seconds_transferring); }
inline auto fields(Failure& m) { return std::tie(m.cause, m.message, m.detail, m.hint); }
inline auto fields(Launch& m) { return std::tie(m.settings); }

// Values from 0 to these are valid.
constexpr Cause last_value(Cause /*type*/) { return Cause::kGpuFailed; }
constexpr Measure last_value(Measure /*type*/) { return Measure::kFrechet; }
constexpr Pairing last_value(Pairing /*type*/) { return Pairing::kMatrix; }
constexpr Partial last_value(Partial /*type*/) { return Partial::kAny; }

// What must hold between the fields of a value that was read. Throws Cause::kCorruptData.
void validate(const CurveJob& job);

// The greeting of a service that has no card to offer at all.
Greeting refusal(const ServiceSettings& settings, std::string problem);

}  // namespace vs
