#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "client/service_process.h"

namespace vs {

// Keeps one service with the current settings behind a socket. The socket is the supervisor's, so clients
// queue on it while one process follows another, and hear why if none can start.
class Supervisor {
 public:
  using Log = std::function<void(const std::string& line)>;

  // What to wait for before the next tend(), besides SIGCHLD and new settings.
  struct Wait {
    std::optional<Seconds> timeout;
    int socket = -1;  // to become readable
  };

  // Takes the socket, unless another supervisor has it. Throws Cause::kGpuFailed.
  Supervisor(std::string socket_path, std::string executable, Log log);

  // Does what is due, without blocking. Nothing once there is no more to supervise.
  std::optional<Wait> tend(const ServiceSettings& settings);

 private:
  // The claim to the socket's path, and the socket.
  struct Post {
    Post(Descriptor held_lock, std::string socket_path);
    Post(const Post&) = delete;
    Post& operator=(const Post&) = delete;
    ~Post();

    Descriptor lock;
    std::string path;
    Listener listener;
  };

  void adopt(const ServiceSettings& settings);
  void reap();
  void start();
  void refuse_for_a_while(std::string problem);
  void refuse_waiting_clients();
  void pause_for(Seconds length);

  std::string executable_;
  Log log_;
  std::optional<Post> post_;
  ServiceSettings settings_;
  std::list<ServiceProcess> current_;  // at most one
  std::list<ServiceProcess> retired_;
  std::string problem_;  // why the service could not start
  Clock::time_point pause_end_;
  Clock::time_point started_at_;
  Seconds back_off_{};
};

}  // namespace vs
