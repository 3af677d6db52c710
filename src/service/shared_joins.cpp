#include "service/shared_joins.h"

#include <thread>

namespace vs {

std::unique_lock<std::mutex> SharedJoin::lock(ProgressMonitor& monitor) {
  constexpr Seconds kBetweenTries{200e-6};
  while (!mutex_.try_lock()) {
    monitor.poll(0);
    std::this_thread::sleep_for(kBetweenTries);
  }
  return {mutex_, std::adopt_lock};
}

std::shared_ptr<JoinIndex> SharedJoin::index(GpuEngine& engine, const Call& call) {
  const std::unique_lock held = lock(call.monitor);
  std::shared_ptr<JoinIndex> built = index_.lock();
  if (!built) index_ = built = engine.build_index(std::get<JoinJob>(job->request.job), call);
  return built;
}

std::shared_ptr<SharedJoin> SharedJoins::find_or_add(uint64_t key) {
  const std::lock_guard held(mutex_);
  std::erase_if(joins_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<SharedJoin> join = joins_[key].lock();
  if (!join) joins_[key] = join = std::make_shared<SharedJoin>();
  return join;
}

}  // namespace vs
