#pragma once

#include <string>

#include "pg/guard.h"

namespace vs::pg {

// With any domains taken off.
Oid base_type(Oid type);

// As SQL writes it, for messages.
std::string type_name(Oid type);

}  // namespace vs::pg
