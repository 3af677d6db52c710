// Random jobs of every kind, each answered once by brute force and then in every way that there is.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/engine.h"

namespace vs::test {

struct Way {
  std::string name;
  Engine* engine;
  int threads = 1;
  int64_t targets = 0;  // of Highway, which takes the best of them; 0 leaves the choice alone
};

// Each target of the machine, on 1 and on 8 threads.
std::vector<Way> all_ways_of(Engine& cpu);

struct SweepSize {
  bool is_long = false;  // over a million curve pairs, rather than two jobs of each kind
  size_t shrinkage = 1;  // divides the sizes of the jobs
  int threads = 1;       // jobs at once, if no way has targets, which the whole process shares
};

// Prints how much was compared. Empty if all bits agree; else it describes a job where they do not.
std::string differences_between(std::span<const Way> ways, const SweepSize& size);

}  // namespace vs::test
