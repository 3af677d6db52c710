#pragma once

// A server that was configured against an old glibc includes this header, which is now part of locale.h.
#include <locale.h>
