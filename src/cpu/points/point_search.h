// Point joins and neighbour counts on the CPU.
#pragma once

#include <memory>

#include "core/engine.h"
#include "cpu/join_search.h"

namespace vs {

std::unique_ptr<JoinSearch> make_search(const Points& b, const JoinJob& job, const Call& call);

std::unique_ptr<CountRun> open_count_run(const CountJob& job, const Call& call);

}  // namespace vs
