#pragma once

#include <optional>

#include "core/error.h"

namespace vs::test {

// The cause of the Error that the work throws, if it throws one.
template <class Work>
std::optional<Cause> thrown_cause(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.cause;
  }
  return std::nullopt;
}

}  // namespace vs::test
