#include "pg/settings.h"

#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <climits>
#include <thread>

#include "pg/server.h"

extern "C" {
#include <utils/guc.h>
}

namespace vs::pg {
namespace {

Settings values;

constexpr std::array<config_enum_entry, 4> kEngines{{
    {"auto", static_cast<int>(EngineChoice::kAuto), false},
    {"cpu", static_cast<int>(EngineChoice::kCpu), false},
    {"gpu", static_cast<int>(EngineChoice::kGpu), false},
    {nullptr, 0, false},
}};

struct Integer {
  const char* name;
  const char* meaning;
  int* value;
  int initial;
  int least;
  int most;
  GucContext context;
  int flags;
};

bool enable_avx512 = true;

// Highway gives better targets lower bits. Its DisableTargets() would not do: in later releases, asking
// for the supported targets, as VS_Version() does, makes it dispatch to the disabled ones again.
void limit_simd(bool allows_avx512, void* /*extra*/) {
  hwy::SetSupportedTargetsForTest(0);
  if (!allows_avx512) hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX2 - 1));
}

}  // namespace

const Settings& settings() { return values; }

void define_settings() {
  DefineCustomEnumVariable(
      "vibespatial.engine", "Where vibespatial computes.",
      "auto picks the faster engine for each job, and the CPU when the GPU is missing or fails.",
      &values.engine, static_cast<int>(EngineChoice::kAuto), kEngines.data(), PGC_USERSET, 0, nullptr,
      nullptr, nullptr);

  const int threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, 8);
  const std::array<Integer, 5> integers{{
      {"vibespatial.max_threads", "CPU threads of one call. A parallel worker uses one.", &values.max_threads,
       threads, 1, 1024, PGC_USERSET, 0},
      {"vibespatial.work_mem", "Host memory of one call.", &values.work_mem_kb, 2 << 20, 1024, INT_MAX,
       PGC_USERSET, GUC_UNIT_KB},
      {"vibespatial.progress_interval", "Time between the notices of a long call. 0 turns them off.",
       &values.progress_interval_ms, 0, 0, INT_MAX, PGC_USERSET, GUC_UNIT_MS},
      {"vibespatial.gpu_device", "The card to use, as VS_Devices() numbers them.", &values.gpu_device, 0, 0,
       255, PGC_SIGHUP, 0},
      {"vibespatial.gpu_memory", "The GPU service's share of the card's memory. 0 means half of it.",
       &values.gpu_memory_kb, 0, 0, INT_MAX, PGC_SIGHUP, GUC_UNIT_KB},
  }};
  for (const Integer& s : integers) {
    DefineCustomIntVariable(s.name, s.meaning, nullptr, s.value, s.initial, s.least, s.most, s.context,
                            s.flags, nullptr, nullptr, nullptr);
  }

  DefineCustomBoolVariable("vibespatial.enable_join", "Lets the planner run joins on vibespatial's engines.",
                           nullptr, &values.enable_join, true, PGC_USERSET, GUC_EXPLAIN, nullptr, nullptr,
                           nullptr);
  DefineCustomBoolVariable("vibespatial.gpu_stand_in",
                           "Has the GPU service run the CPU engine in place of a card.",
                           "For testing on machines without one.", &values.gpu_stand_in, false, PGC_SIGHUP,
                           GUC_NOT_IN_SAMPLE, nullptr, nullptr, nullptr);
  // Fixed for a connection, so that no run meets two widths of vector.
  DefineCustomBoolVariable("vibespatial.enable_avx512", "Lets the CPU engine use AVX-512 where there is any.",
                           "For timing AVX2 on such a processor.", &enable_avx512, true, PGC_BACKEND,
                           GUC_NOT_IN_SAMPLE, nullptr, limit_simd, nullptr);
  MarkGUCPrefixReserved("vibespatial");
}

}  // namespace vs::pg
