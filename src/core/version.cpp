#include "core/version.h"

namespace vs {

const char* release() { return VS_VERSION; }

const char* cuda_build() { return VS_CUDA_BUILD; }

}  // namespace vs
