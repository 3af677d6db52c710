// The background worker that runs the GPU service, and a backend's way to that service.
#pragma once

#include "client/service_engine.h"

namespace vs::pg {

// This process's one client. It registers the worker when it needs the service.
ServiceEngine& service_engine();

}  // namespace vs::pg
