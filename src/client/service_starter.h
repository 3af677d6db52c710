#pragma once

#include "core/protocol/service_settings.h"

namespace vs {

// What a client needs of the database server around it.
class ServiceStarter {
 public:
  virtual ~ServiceStarter() = default;

  // Asks for a service, without waiting; asking twice does no harm. False if no worker slot is free. Throws
  // Cause::kNoGpu if none is installed.
  virtual bool start() = 0;

  // As this process last read them.
  [[nodiscard]] virtual ServiceSettings settings() const = 0;

  // The server shares out a process's descriptors. False if it has none to spare.
  virtual bool claim_descriptor() { return true; }
  virtual void release_descriptor() noexcept {}

  // For the server to show whether this process is waiting for the service.
  virtual void show_waiting(bool /*is_waiting*/) noexcept {}
};

}  // namespace vs
