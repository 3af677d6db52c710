// A run's queue of work on the card, and the memory that goes with it.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <deque>
#include <span>

#include "core/call.h"
#include "core/error.h"
#include "kernels/gpu_engine.h"
#include "kernels/warp.cuh"

namespace vs::gpu {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it, unless it is one that lasts
  if (status == cudaErrorMemoryAllocation) {
    throw Error(Cause::kOutOfMemory, "out of memory on the GPU", "Other programs may be using the card.",
                "Try again, or set vibespatial.engine to auto.");
  }
  throw Error(Cause::kGpuFailed, "the GPU failed", concat("CUDA reports: ", cudaGetErrorString(status), "."));
}

// What the runs on one card share.
struct Card {
  int index;
  Budget& memory;
  // Launches cannot be cancelled, so none may have more cells to fill than this: some tens of milliseconds'
  // worth.
  uint64_t cells_in_launch;
  // Enough warps that all multiprocessors stay busy until nearly the end of a launch.
  uint32_t warps_to_fill = 8192;
  TensorCores tensor_cores = TensorCores::kWherePresent;
};

// The work that a launch may have in all, in the units of a LimitedCounter.
inline uint64_t work_in_launch(const Card& card) {
  constexpr uint64_t kCellsInUnit = 16;
  return card.cells_in_launch / kCellsInUnit;
}

class Stream {
 public:
  Stream(const Card& card, const Call& call) : card_(card), call_(call) {
    check(cudaSetDevice(card.index));
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    cudaStreamSynchronize(stream_);  // a copy under way must not outlive the host's memory
    cudaStreamDestroy(stream_);
  }

  [[nodiscard]] const Card& card() const { return card_; }
  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] cudaStream_t handle() const { return stream_; }

  // Rounds up to whole blocks, so a kernel checks its warp_index().
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), uint64_t warps, Arguments... arguments) const {
    if (warps == 0) return;
    cudaLaunchConfig_t config{};
    config.gridDim.x = static_cast<unsigned>((warps + kWarpsInBlock - 1) / kWarpsInBlock);
    config.blockDim.x = kThreadsInBlock;
    config.gridDim.y = config.gridDim.z = config.blockDim.y = config.blockDim.z = 1;
    config.stream = stream_;
    check(cudaLaunchKernelEx(&config, kernel, arguments...));
  }

  // Waits for all work so far, and then lets the call be cancelled.
  void finish(double share_done) const {
    check(cudaStreamSynchronize(stream_));
    call_.monitor.poll(share_done);
  }

  // In either direction, after all work so far. It has ended on return.
  void copy(void* to, const void* from, size_t bytes) const {
    if (bytes == 0) return;
    check(cudaStreamSynchronize(stream_));
    const Stopwatch stopwatch(call_.report.transferring);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
    check(cudaStreamSynchronize(stream_));
  }

 private:
  Card card_;
  Call call_;
  cudaStream_t stream_ = nullptr;
};

// An array on the card that counts against its budget. It is made and freed in the order of its stream.
template <class T>
class DeviceArray {
 public:
  DeviceArray(const Stream& stream, size_t size)
      : stream_(stream), reservation_(stream.card().memory, size * sizeof(T)), size_(size) {
    if (size > 0) check(cudaMallocAsync(reinterpret_cast<void**>(&data_), size * sizeof(T), stream.handle()));
  }
  DeviceArray(const Stream& stream, std::span<const T> values) : DeviceArray(stream, values.size()) {
    stream.copy(data_, values.data(), values.size_bytes());
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() {
    if (data_ != nullptr) cudaFreeAsync(data_, stream_.handle());
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  const Stream& stream_;
  Reservation reservation_;
  size_t size_;
  T* data_ = nullptr;
};

// As the `locate` of a set of shapes or tracks: it takes each array to the card, and keeps it there.
class DeviceCopies {
 public:
  explicit DeviceCopies(const Stream& stream) : stream_(stream) {}

  template <class T>
  const T* operator()(std::span<const T> values) {
    return reinterpret_cast<const T*>(copies_.emplace_back(stream_, std::as_bytes(values)).data());
  }

 private:
  const Stream& stream_;
  std::deque<DeviceArray<std::byte>> copies_;
};

// A thread takes one value.
template <class T>
__global__ void fill(T* values, uint64_t count, T value) {
  if (thread_index() < count) values[thread_index()] = value;
}

template <class T>
void set_bytes(const Stream& stream, T* values, size_t count, int byte) {
  check(cudaMemsetAsync(values, byte, count * sizeof(T), stream.handle()));
}

// Repeats a kernel whose threads pause after so much work. `launch` is told whether it is the first, and is
// given a flag on the card that a thread sets if it is unfinished.
template <class Launch>
void launch_until_finished(const Stream& stream, double share_done, Launch launch) {
  const DeviceArray<int> unfinished(stream, 1);
  bool is_first = true;
  for (int goes_on = 1; goes_on != 0; is_first = false) {
    set_bytes(stream, unfinished.data(), 1, 0);
    launch(is_first, unfinished.data());
    stream.finish(share_done);
    stream.copy(&goes_on, unfinished.data(), sizeof goes_on);
  }
}

}  // namespace vs::gpu
