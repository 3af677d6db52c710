#pragma once

#include <memory>

#include "kernels/searcher.cuh"

namespace vs::gpu {

// For `approach`.
std::unique_ptr<DeviceIndex> make_track_index(const JoinJob& job, const Stream& stream);

}  // namespace vs::gpu
