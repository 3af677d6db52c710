// The errors that the GPU service and its client both raise.
#pragma once

#include <string>
#include <utility>

#include "core/error.h"

namespace vs {

constexpr const char* kUseTheCpu = "Set vibespatial.engine to auto or cpu to compute on the CPU.";

inline Error no_gpu(std::string reason, std::string hint = kUseTheCpu) {
  return {Cause::kNoGpu, "no usable GPU", std::move(reason), std::move(hint)};
}

inline Error service_failed(std::string reason) {
  return {Cause::kGpuFailed, "the GPU service failed", std::move(reason), kUseTheCpu};
}

inline Error malformed_message(std::string flaw) {
  return {Cause::kCorruptData, "malformed message on the GPU service's socket", std::move(flaw)};
}

}  // namespace vs
