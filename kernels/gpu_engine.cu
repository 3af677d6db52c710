#include <algorithm>

#include "kernels/clue/clue.cuh"
#include "kernels/curves/curve_run.cuh"
#include "kernels/gpu_engine.h"
#include "kernels/searcher.cuh"
#include "kernels/shapes/shape_pairs.cuh"
#include "kernels/tracks/track_pairs.cuh"

namespace vs {
namespace gpu {
namespace {

// Looked up to learn whether this build has code for a card.
__global__ void do_nothing() {}

std::string problem_of(cudaError_t status) {
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver) {
    return concat("No NVIDIA driver was found, or it is too old for CUDA ", CUDART_VERSION / 1000, ".");
  }
  return concat("CUDA reports: ", cudaGetErrorString(status), ".");
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

Device describe(int index) {
  constexpr int kOldestCapability = 75;
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index));
  // A multiprocessor has 64 binary32 lanes up to Turing and the A100, and 128 since.
  const int capability = 10 * properties.major + properties.minor;
  const double lanes =
      (capability <= 80 ? 64.0 : 128.0) / attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index);
  return {index,
          properties.name,
          concat(properties.major, ".", properties.minor),
          properties.totalGlobalMem,
          lanes * properties.multiProcessorCount * attribute(cudaDevAttrClockRate, index) * 1e3,
          capability < kOldestCapability ? "The kernels need compute capability 7.5 or later." : ""};
}

[[noreturn]] void refuse_card(const std::string& problem) {
  throw Error(Cause::kNoGpu, "no usable GPU", problem);
}

class CudaEngine final : public GpuEngine {
 public:
  CudaEngine(const Device& device, size_t memory_limit, TensorCores tensor_cores)
      : memory_(memory_limit, "vibespatial.gpu_memory"),
        card_{device.index, memory_,
              static_cast<uint64_t>(device.binary64_rate * kLaunchSeconds / kCostOfCell),
              kWarpsInTurn * attribute(cudaDevAttrMultiProcessorCount, device.index), tensor_cores} {
    cudaFuncAttributes unused{};
    cudaError_t status = cudaSetDevice(device.index);
    // Each client's thread waits for the card, and by default would keep a core from the backends meanwhile.
    if (status == cudaSuccess) status = cudaSetDeviceFlags(cudaDeviceScheduleYield);
    if (status == cudaSuccess) status = cudaFuncGetAttributes(&unused, do_nothing);
    if (status != cudaSuccess) refuse_card(problem_of(status));

    // Freed memory stays with the service, up to a point, so that the next run need not ask the driver.
    uint64_t kept = std::min(memory_limit, size_t{1} << 30);
    cudaMemPool_t pool = nullptr;
    check(cudaDeviceGetDefaultMemPool(&pool, device.index));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  }

  std::unique_ptr<CurveRun> open(const CurveJob& job, const Call& call) override {
    if (job.metric.is_between_nearest_points()) return open_shape_run(card_, job, call);
    if (job.metric.is_in_time()) return open_track_run(card_, job, call);
    return std::make_unique<GpuCurveRun>(card_, job, call);
  }

  std::unique_ptr<ClueRun> open(const ClueJob& job, const Call& call) override {
    return open_clue_run(card_, job, call);
  }

  std::unique_ptr<JoinRun> open(const JoinJob& job, const Call& call) override {
    return open_join_run(card_, job, call);
  }

  std::unique_ptr<JoinIndex> build_index(const JoinJob& job, const Call& call) override {
    return build_join_index(card_, job, call);
  }

  void pin(std::span<std::byte> memory) noexcept override {
    cudaSetDevice(card_.index);
    cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterDefault);
    cudaGetLastError();
  }

  void unpin(std::span<std::byte> memory) noexcept override {
    cudaSetDevice(card_.index);
    cudaHostUnregister(memory.data());
    cudaGetLastError();
  }

  bool is_healthy() noexcept override {
    return cudaSetDevice(card_.index) == cudaSuccess &&
           cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess;
  }

 private:
  static constexpr uint32_t kWarpsInTurn = 64;  // for each multiprocessor
  static constexpr double kLaunchSeconds = 0.03;

  Budget memory_;
  Card card_;
};

}  // namespace
}  // namespace gpu

std::vector<Device> list_devices() {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count == 0) status = cudaErrorNoDevice;
  std::vector<Device> devices(status == cudaSuccess ? count : 1);
  if (status != cudaSuccess) {
    devices.front().problem = gpu::problem_of(status);
    return devices;
  }
  for (int i = 0; i < count; ++i) devices[i] = gpu::describe(i);
  return devices;
}

std::unique_ptr<GpuEngine> open_gpu(int device, size_t memory_limit, TensorCores tensor_cores) {
  const std::vector<Device> devices = list_devices();
  if (devices.front().index < 0) gpu::refuse_card(devices.front().problem);
  if (device < 0 || static_cast<size_t>(device) >= devices.size()) {
    gpu::refuse_card(concat("vibespatial.gpu_device is ", device, ", and the last card is number ",
                            devices.size() - 1, "."));
  }
  const Device& chosen = devices[device];
  if (!chosen.problem.empty()) gpu::refuse_card(chosen.problem);
  return std::make_unique<gpu::CudaEngine>(chosen, memory_limit > 0 ? memory_limit : chosen.memory_bytes / 2,
                                           tensor_cores);
}

}  // namespace vs
