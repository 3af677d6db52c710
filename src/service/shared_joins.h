// The joins that the processes of parallel plans have in common. One of them sends side b, and the card holds
// its index once. Each searches that in a stream of its own, so their copies and kernels overlap.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "service/sent_job.h"

namespace vs {

class SharedJoin {
 public:
  // Polls the monitor while another session waits for the job or builds its index.
  std::unique_lock<std::mutex> lock(ProgressMonitor& monitor);

  // Builds the index if no run holds it: at first, and after all runs have released it for lack of memory.
  std::shared_ptr<JoinIndex> index(GpuEngine& engine, const Call& call);

  std::shared_ptr<const SentJob> job;  // set once, under the lock

 private:
  std::mutex mutex_;
  std::weak_ptr<JoinIndex> index_;
};

class SharedJoins {
 public:
  // A join lasts as long as some session has it.
  std::shared_ptr<SharedJoin> find_or_add(uint64_t key);

 private:
  std::mutex mutex_;
  std::map<uint64_t, std::weak_ptr<SharedJoin>> joins_;
};

}  // namespace vs
