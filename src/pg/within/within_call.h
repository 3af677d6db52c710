// Our conditions, as the planner meets them. Each takes two values, a distance, and then its options.
#pragma once

#include <optional>
#include <string_view>

#include "pg/space_options.h"

extern "C" {
#include <nodes/pg_list.h>
}

namespace vs::pg {

// Which of our conditions the function is, as a number from 0. Server code, which may ereport().
std::optional<int> within_function(Oid function);

// The same number for the function that gives that condition's distance. Server code.
std::optional<int> distance_function(Oid function);

// Reads the options of a call of that condition, and throws the error that the call would.
SpaceOptions read_within_options(int function, const Arguments& args, Oid value_type);

// The options of a call with these argument expressions. Nothing unless they are constants, and valid.
std::optional<SpaceOptions> constant_within_options(int function, const List* arguments);

// The function's symbol if it is in that library, and else empty. Unlike a name, only a superuser can give a
// function one. Server code.
std::string_view c_symbol(Oid function, std::string_view library);

}  // namespace vs::pg
