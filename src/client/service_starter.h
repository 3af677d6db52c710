#pragma once

#include "core/protocol/service_settings.h"

namespace vs {

// What a client needs of the database server around it.
class ServiceStarter {
 public:
  virtual ~ServiceStarter() = default;

  // Asks for a service, without waiting; asking twice does no harm. False if no worker slot is free.
  virtual bool start() = 0;

  // As this process last read them.
  [[nodiscard]] virtual ServiceSettings settings() const = 0;
};

}  // namespace vs
