// The two places where errors cross between PostgreSQL's longjmp and C++ exceptions.
#pragma once

#include <type_traits>

#include "pg/server.h"

namespace vs::pg {

// An ereport() on its way through C++ frames. It must reach guard_entry(), which raises it again.
struct ServerError {
  ErrorData* report;
};

void guard_server_call(void (*function)(void*), void* argument);

// Runs server code that may ereport(), and throws ServerError if it does. The function must neither throw
// nor hold anything with a destructor.
template <class Function>
auto call_server(Function function) {
  using Result = std::invoke_result_t<Function>;
  if constexpr (std::is_void_v<Result>) {
    guard_server_call([](void* erased) { (*static_cast<Function*>(erased))(); }, &function);
  } else {
    Result result{};
    call_server([&] { result = function(); });
    return result;
  }
}

void guard_entry(void (*function)(void*), void* argument);

// Runs C++ for the server, and raises whatever it throws as an ERROR once all its frames have unwound. The
// caller must hold nothing with a destructor.
template <class Function>
void called_by_server(Function function) {
  guard_entry([](void* erased) { (*static_cast<Function*>(erased))(); }, &function);
}

}  // namespace vs::pg
