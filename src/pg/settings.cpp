#include "pg/settings.h"

#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <climits>
#include <thread>

#include "pg/server.h"

extern "C" {
#include <access/xact.h>
#include <utils/guc.h>
}

namespace vs::pg {
namespace {

Settings values;
bool enable_avx512 = true;

// A query may load the library in parallel mode. The server then drops the value that a setting was given
// beforehand, unless the setting has this flag.
#ifdef GUC_ALLOW_IN_PARALLEL
constexpr int kFlags = GUC_ALLOW_IN_PARALLEL;
#else
constexpr int kFlags = 0;
#endif

constexpr std::array<config_enum_entry, 4> kEngines{{
    {"auto", static_cast<int>(EngineChoice::kAuto), false},
    {"cpu", static_cast<int>(EngineChoice::kCpu), false},
    {"gpu", static_cast<int>(EngineChoice::kGpu), false},
    {nullptr, 0, false},
}};

// Highway gives better targets lower bits.
void limit_simd(bool allows_avx512, void* /*extra*/) {
  hwy::DisableTargets(allows_avx512 ? 0 : HWY_AVX2 - 1);
}

void define_engine() {
  DefineCustomEnumVariable(
      "vibespatial.engine", "Where vibespatial computes.",
      "auto picks the faster engine for each job, and the CPU when the GPU is missing or fails.",
      &values.engine, static_cast<int>(EngineChoice::kAuto), kEngines.data(), PGC_USERSET, kFlags, nullptr,
      nullptr, nullptr);
}

void define_integer(const char* name, const char* meaning, int* value, int initial, int least, int most,
                    GucContext context, int flags = 0) {
  DefineCustomIntVariable(name, meaning, nullptr, value, initial, least, most, context, flags | kFlags,
                          nullptr, nullptr, nullptr);
}

void define_integers() {
  constexpr int kMostThreads = 1024;
  const int cores = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kMostThreads);
  define_integer("vibespatial.max_threads",
                 "CPU threads of one call. A parallel worker uses one, except to build an index for all.",
                 &values.max_threads, std::min(cores, 8), 1, kMostThreads, PGC_USERSET);
  define_integer("vibespatial.thread_limit", "The most threads that vibespatial.max_threads can ask for.",
                 &values.thread_limit, cores, 1, kMostThreads, PGC_SUSET);
  define_integer("vibespatial.work_mem", "Host memory of one call.", &values.work_mem_kb, 2 << 20, 1024,
                 INT_MAX, PGC_USERSET, GUC_UNIT_KB);
  define_integer("vibespatial.progress_interval",
                 "Time between the notices of a long call. 0 turns them off.", &values.progress_interval_ms,
                 0, 0, INT_MAX, PGC_USERSET, GUC_UNIT_MS);
  define_integer("vibespatial.debug_join_switch",
                 "Has a join change between its usual plan and the engine after so many rows. With 0 the "
                 "engine takes all.",
                 &values.debug_join_switch, -1, -1, INT_MAX, PGC_USERSET,
                 GUC_NOT_IN_SAMPLE | GUC_NO_SHOW_ALL);
  define_integer("vibespatial.gpu_device", "The card to use, as VS_Devices() numbers them.",
                 &values.gpu_device, 0, 0, 255, PGC_SIGHUP);
  define_integer("vibespatial.gpu_memory",
                 "The GPU service's share of the card's memory. 0 means half of it.", &values.gpu_memory_kb,
                 0, 0, INT_MAX, PGC_SIGHUP, GUC_UNIT_KB);
}

void define_booleans() {
  DefineCustomBoolVariable(
      "vibespatial.enable_join",
      "Lets the planner run joins and nearest-neighbour searches on vibespatial's engines.", nullptr,
      &values.enable_join, true, PGC_USERSET, GUC_EXPLAIN | kFlags, nullptr, nullptr, nullptr);
  DefineCustomBoolVariable("vibespatial.gpu_stand_in",
                           "Has the GPU service run the CPU engine in place of a card.",
                           "For testing on machines without one.", &values.gpu_stand_in, false, PGC_SIGHUP,
                           GUC_NOT_IN_SAMPLE | kFlags, nullptr, nullptr, nullptr);
  // Fixed for a connection, so that no run meets two widths of vector.
  DefineCustomBoolVariable("vibespatial.enable_avx512", "Lets the CPU engine use AVX-512 where there is any.",
                           "Some processors lower their clock for it.", &enable_avx512, true, PGC_BACKEND,
                           GUC_NOT_IN_SAMPLE | kFlags, nullptr, limit_simd, nullptr);
}

}  // namespace

const Settings& settings() { return values; }

void define_settings() {
  // Servers before 15.9 and 16.5 lack the flag, so there the definitions are made outside parallel mode.
  int levels = 0;
  for (; kFlags == 0 && IsInParallelMode(); ++levels) ExitParallelMode();
  define_engine();
  define_integers();
  define_booleans();
  for (; levels > 0; --levels) EnterParallelMode();
  MarkGUCPrefixReserved("vibespatial");
}

}  // namespace vs::pg
