// The server's basic headers. A file includes this before any other of them.
#pragma once

// port.h renames the printf family by macros, which these must not see.
#include <cstdio>
#include <sstream>
#include <string>

// Marks what the server looks up by name; everything else is hidden.
#define VS_EXPORT __attribute__((visibility("default")))
#define PGDLLEXPORT VS_EXPORT

extern "C" {
#include <postgres.h>

#include <fmgr.h>
#include <miscadmin.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
}

namespace vs::pg {

// DatumGetPointer gives a void pointer from PostgreSQL 19 on.
inline const char* bytes_of(Datum value) { return static_cast<const char*>(DatumGetPointer(value)); }
inline varlena* varlena_of(Datum value) { return reinterpret_cast<varlena*>(DatumGetPointer(value)); }

}  // namespace vs::pg
