#include "core/version.h"

namespace vs {

const char* release() { return VS_VERSION; }

}  // namespace vs
