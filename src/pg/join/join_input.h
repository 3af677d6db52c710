#pragma once

#include <optional>

#include "pg/join/join_rows.h"

namespace vs::pg {

// Reads and checks the arguments of a join. Nothing if an array is NULL, which gives no rows.
std::optional<JoinInput> read_join_input(const Arguments& args, JoinForm form, MakeJoinKind make_kind);

}  // namespace vs::pg
