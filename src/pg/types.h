#pragma once

#include <string>
#include <string_view>

#include "pg/guard.h"

namespace vs::pg {

// With any domains taken off.
Oid base_type(Oid type);

// Whether this is the type of that name in PostGIS, whatever its schema.
bool is_postgis_type(Oid type, std::string_view name);

// As SQL writes it, for messages.
std::string type_name(Oid type);

}  // namespace vs::pg
