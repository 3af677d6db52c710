#pragma once

#include <cstdint>

namespace vs {

// What the administrator decides about the GPU service. It keeps them for life.
struct ServiceSettings {
  int device = 0;
  uint64_t memory_limit = 0;  // in bytes; 0 is half of the card
  bool stand_in = false;      // the CPU engine takes the place of a card

  bool operator==(const ServiceSettings&) const = default;
};

}  // namespace vs
