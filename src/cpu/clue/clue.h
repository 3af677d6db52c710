// CLUE clustering on the CPU.
#pragma once

#include <memory>

#include "core/engine.h"

namespace vs {

std::unique_ptr<ClueRun> open_clue_run(const ClueJob& job, const Call& call);

}  // namespace vs
