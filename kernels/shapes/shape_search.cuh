#pragma once

#include <memory>

#include "kernels/searcher.cuh"

namespace vs::gpu {

// For `l2` among geometries.
std::unique_ptr<DeviceIndex> make_shape_index(const JoinJob& job, const Stream& stream);

}  // namespace vs::gpu
