#include "core/budget.h"

#include "core/error.h"

namespace vs {

void Budget::take(size_t bytes) {
  size_t used = used_;
  do {
    if (bytes > limit_ - used) {
      throw Error(Cause::kOutOfMemory, concat(setting_, " is too small for this call"),
                  concat("It needs at least ", used / 1024 + bytes / 1024 + 1, " kB, and the limit is ",
                         limit_ / 1024, " kB."),
                  concat("Raise ", setting_, ", or make the input smaller."));
    }
  } while (!used_.compare_exchange_weak(used, used + bytes));

  size_t peak = peak_;
  while (used + bytes > peak && !peak_.compare_exchange_weak(peak, used + bytes)) {
  }
}

}  // namespace vs
