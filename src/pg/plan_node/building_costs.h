// What it takes to read a side and index it, and how much of the usual plan's time may go into that.
#pragma once

#include "core/call.h"

namespace vs::pg {

// First guesses, measured on points. Building stops early where they turn out too low.
constexpr Seconds kSetUp{100e-6};
constexpr Seconds kSharing{1e-3};      // for processes to meet
constexpr Seconds kEngineRow{0.3e-6};  // to hold a row of either side, and to index it or search with it
constexpr Seconds kUnitOfCost{3e-6};   // of the planner's, in a scan

// The share that may go into building, where that may turn out to be for nothing, and where it will not.
// Another condition may be far more selective than the distance.
constexpr double kShareAtRisk = 0.15;
constexpr double kShareWhenSure = 0.5;
constexpr double kOverrun = 1.4;

// After a loss against the usual plan, that plan runs for so many times as long.
constexpr double kWaitForEachLoss = 20;

}  // namespace vs::pg
