#include "pg/types.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/dependency.h>
#include <catalog/pg_type.h>
#include <commands/extension.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace vs::pg {

Oid base_type(Oid type) {
  return call_server([&] { return getBaseType(type); });
}

bool is_postgis_type(Oid type, std::string_view name) {
  return call_server([&] {
    HeapTuple row = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
    if (!HeapTupleIsValid(row)) return false;
    const bool has_name = name == NameStr(reinterpret_cast<Form_pg_type>(GETSTRUCT(row))->typname);
    ReleaseSysCache(row);
    return has_name && getExtensionOfObject(TypeRelationId, type) == get_extension_oid("postgis", false);
  });
}

std::string type_name(Oid type) {
  return call_server([&] { return format_type_be(type); });
}

}  // namespace vs::pg
