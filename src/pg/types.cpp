#include "pg/types.h"

extern "C" {
#include <utils/builtins.h>
#include <utils/lsyscache.h>
}

namespace vs::pg {

Oid base_type(Oid type) {
  return call_server([&] { return getBaseType(type); });
}

std::string type_name(Oid type) {
  return call_server([&] { return format_type_be(type); });
}

}  // namespace vs::pg
