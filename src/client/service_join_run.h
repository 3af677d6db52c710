#pragma once

#include <memory>

#include "core/call.h"
#include "core/join.h"
#include "core/protocol/messages.h"

namespace vs {

class Connector;

std::unique_ptr<JoinRun> open_service_join(Connector& connector, const JoinJob& job, Fallback fallback,
                                           const Call& call);

}  // namespace vs
