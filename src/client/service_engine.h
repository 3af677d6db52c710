#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/service_join_run.h"
#include "client/service_starter.h"
#include "client/service_value_run.h"
#include "core/device.h"
#include "core/engine.h"

namespace vs {

class Connector;

// How long a client waits before it gives the service up.
struct Patience {
  Seconds worker_slot{1};  // clients that start the service all at once take every slot for a moment
  Seconds reload{1};       // for a service with other settings than the client's to be replaced
  Seconds start{30};       // for the service to open its card
  Seconds silence{20};     // a service at work reports many times a second
};

// The engine behind the GPU service's socket. It is for one thread, and must outlive its runs.
class ServiceEngine final : public EngineFor<ServiceEngine> {
 public:
  ServiceEngine(std::string socket_path, ServiceStarter& starter, const Patience& patience = {});
  ~ServiceEngine() override;

  // Starts the service if need be. Throws Cause::kNoGpu, Cause::kGpuFailed or what the service's engine
  // threw. The run holds a copy of the job, which counts against call.memory.
  template <class Job>
  std::unique_ptr<ValueRun<typename Job::Result>> open_job(const Job& job, const Call& call) {
    return std::make_unique<ServiceValueRun<typename Job::Result>>(*connector_, Open{job}, job.result_count(),
                                                                   call);
  }
  std::unique_ptr<JoinRun> open_job(const JoinJob& job, const Call& call) {
    return open_service_join(*connector_, job, call);
  }

  // The card of a service that is up and usable. Starts nothing, and waits only for the greeting on a new
  // connection, once and for a few milliseconds at most.
  std::optional<Device> ready_device();

  // Asks for a start, unless it did so lately or the service lately had no card. Neither waits nor fails.
  void start_soon();

  // Starts the service if need be. Never empty.
  std::vector<Device> devices(Watch& watch);

 private:
  std::unique_ptr<Connector> connector_;
};

}  // namespace vs
