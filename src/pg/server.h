// The server's basic headers. A file includes this before any other of them, and after the C++ library's.
#pragma once

extern "C" {
#include <postgres.h>

#include <fmgr.h>
#include <miscadmin.h>
}

// Marks what the server looks up by name; everything else is hidden.
#define VS_EXPORT __attribute__((visibility("default")))
