#pragma once

namespace vs {

// The release, such as "0.1.0".
const char* release();

// The toolkit and the cards that the kernels were compiled for, or "no CUDA".
const char* cuda_build();

}  // namespace vs
