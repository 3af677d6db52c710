#pragma once

#include <memory>

#include "core/engine.h"
#include "kernels/stream.cuh"

namespace vs::gpu {

std::unique_ptr<ClueRun> open_clue_run(const Card& card, const ClueJob& job, const Call& call);

}  // namespace vs::gpu
