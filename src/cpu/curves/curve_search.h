// Joins by a metric of curves.
#pragma once

#include <memory>

#include "cpu/searcher.h"

namespace vs {

Index build_curve_index(const JoinJob& job, const Call& call);
std::unique_ptr<Searcher> make_curve_searcher(const JoinJob& job, Index::Reader index, const Call& call);

}  // namespace vs
