#pragma once

#include "pg/server.h"

extern "C" {
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
}

namespace vs::pg {

// A copy of a value that is in memory and compressed by pglz or lz4. Server code, which may ereport().
varlena* decompress(varlena* value);

}  // namespace vs::pg
