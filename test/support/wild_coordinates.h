#pragma once

#include <cstdint>

#include "core/engine.h"

namespace vs::test {

// Runs jobs of every kind whose coordinates turn NaN, infinite or huge, before they are opened and after. The
// service leaves coordinates in the arena unchecked, so an engine must end and stay inside its arrays
// whatever they are; a sanitizer shows the latter. Returns the number of matches that name no probe or no
// row.
uint64_t strays_among_wild_coordinates(Engine& engine, uint64_t seed, size_t longest);

}  // namespace vs::test
