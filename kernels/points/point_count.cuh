#pragma once

#include <memory>

#include "core/engine.h"
#include "kernels/stream.cuh"

namespace vs::gpu {

std::unique_ptr<CountRun> open_count_run(const Card& card, const CountJob& job, const Call& call);

}  // namespace vs::gpu
