#pragma once

namespace vs {

// The release, such as "0.1.0".
const char* release();

}  // namespace vs
