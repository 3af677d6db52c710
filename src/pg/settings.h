#pragma once

#include <algorithm>

namespace vs::pg {

enum class EngineChoice { kAuto, kCpu, kGpu };

// The values of the vibespatial.* settings.
struct Settings {
  int engine = 0;  // an EngineChoice
  int max_threads = 0;
  int thread_limit = 0;
  int work_mem_kb = 0;
  bool enable_join = true;
  int debug_join_switch = -1;
  int progress_interval_ms = 0;
  int gpu_device = 0;
  int gpu_memory_kb = 0;      // 0 is half of the card
  bool gpu_stand_in = false;  // the service runs the CPU engine in place of a card

  [[nodiscard]] bool engine_is(EngineChoice choice) const { return engine == static_cast<int>(choice); }
  [[nodiscard]] int threads() const { return std::min(max_threads, thread_limit); }
};

const Settings& settings();

void define_settings();

}  // namespace vs::pg
