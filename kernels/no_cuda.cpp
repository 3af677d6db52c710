// Takes the place of the kernels in a build without nvcc.
#include "core/error.h"
#include "kernels/gpu_engine.h"

namespace vs {

std::vector<Device> list_devices() {
  Device none;
  none.problem = "vibespatial was built without CUDA.";
  return {none};
}

std::unique_ptr<GpuEngine> open_gpu(int /*device*/, size_t /*memory_limit*/, TensorCores /*tensor_cores*/) {
  throw Error(Cause::kNoGpu, "no usable GPU", list_devices().front().problem);
}

}  // namespace vs
