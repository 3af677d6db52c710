#pragma once

#include <memory>

#include "kernels/searcher.cuh"

namespace vs::gpu {

// For a metric of curves.
std::unique_ptr<DeviceIndex> make_curve_index(const JoinJob& job, const Stream& stream);

}  // namespace vs::gpu
