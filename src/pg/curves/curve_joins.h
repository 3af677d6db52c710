// Curves as the values of a join.
#pragma once

#include "pg/join/join_kind.h"

namespace vs::pg {

std::unique_ptr<JoinKind> make_curve_kind(Measure measure, const Arguments& args, int first_option,
                                          Oid value_type);

}  // namespace vs::pg
