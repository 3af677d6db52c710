// Curves as the values of a join.
#pragma once

#include "pg/curves/curve_options.h"
#include "pg/join/join_kind.h"

namespace vs::pg {

std::unique_ptr<JoinKind> make_curve_kind(ReadMeasure measure, const Arguments& args, int first_option,
                                          Oid value_type);

template <ReadMeasure kMeasure>
std::unique_ptr<JoinKind> make_curve_join(const Arguments& args, int first_option, Oid value_type,
                                          JoinRequest& /*request*/) {
  return make_curve_kind(kMeasure, args, first_option, value_type);
}

}  // namespace vs::pg
