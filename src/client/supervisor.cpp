#include "client/supervisor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "core/protocol/gpu_errors.h"
#include "core/protocol/wire.h"

namespace vs {
namespace {

// The pause before a restart doubles while the service keeps dying young.
constexpr Seconds kFirstBackOff{0.02};
constexpr Seconds kLongestBackOff{2};
constexpr Seconds kSoundLife{5};

// So long after a failed start, clients get its reason instead of a new try.
constexpr Seconds kRefusalTime{5};

}  // namespace

Supervisor::Post::Post(Descriptor held_lock, std::string socket_path)
    : lock(std::move(held_lock)), path(std::move(socket_path)), listener(Listener::at(path)) {}

Supervisor::Post::~Post() { unlink(path.c_str()); }

Supervisor::Supervisor(std::string socket_path, std::string executable, Log log)
    : executable_(std::move(executable)), log_(std::move(log)) {
  const std::string lock_path = socket_path + ".lock";
  Descriptor lock(open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (lock && flock(lock.number(), LOCK_EX | LOCK_NB) == 0) {
    post_.emplace(std::move(lock), std::move(socket_path));
  } else if (errno != EWOULDBLOCK) {
    throw service_failed(could_not("lock its socket"));
  }
}

std::optional<Supervisor::Wait> Supervisor::tend(const ServiceSettings& settings) {
  if (settings != settings_) adopt(settings);
  reap();
  if (post_ && current_.empty() && Clock::now() >= pause_end_) {
    if (problem_.empty()) {
      start();
    } else {
      post_.reset();
    }
  }

  if (!post_ && retired_.empty()) return std::nullopt;
  if (!post_ || !current_.empty()) return Wait{};
  if (problem_.empty()) return Wait{pause_end_ - Clock::now()};
  refuse_waiting_clients();
  return Wait{pause_end_ - Clock::now(), post_->listener.descriptor().number()};
}

void Supervisor::adopt(const ServiceSettings& settings) {
  settings_ = settings;
  for (const ServiceProcess& process : current_) process.retire();
  retired_.splice(retired_.end(), current_);
  problem_.clear();
  pause_end_ = {};
}

void Supervisor::reap() {
  retired_.remove_if([](ServiceProcess& process) { return process.reap().has_value(); });
  if (current_.empty()) return;
  const std::optional<ServiceProcess::Ending> ending = current_.front().reap();
  if (!ending) return;
  current_.clear();

  if (!ending->had_started) {
    refuse_for_a_while(concat("The GPU service ", ending->how, " as it started.",
                              ending->why.empty() ? "" : " ", ending->why));
  } else if (ending->is_clean) {
    post_.reset();
  } else {
    log_(concat("The GPU service ", ending->how, ", and is started again."));
    const bool died_young = Clock::now() - started_at_ < kSoundLife;
    back_off_ = died_young ? std::clamp(back_off_ * 2, kFirstBackOff, kLongestBackOff) : Seconds::zero();
    pause_for(back_off_);
  }
}

void Supervisor::start() {
  started_at_ = Clock::now();
  try {
    current_.emplace_back(executable_, settings_, post_->listener);
  } catch (const Error& error) {
    refuse_for_a_while(error.detail);
    return;
  }
  log_(concat("The GPU service runs as process ", current_.front().pid(), "."));
}

void Supervisor::refuse_for_a_while(std::string problem) {
  problem_ = std::move(problem);
  log_(problem_);
  pause_for(kRefusalTime);
}

void Supervisor::refuse_waiting_clients() {
  while (const std::optional<Socket> client = post_->listener.accept()) {
    client->send(encode<Reply>(refusal(settings_, problem_)).packet);
  }
}

void Supervisor::pause_for(Seconds length) {
  pause_end_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(length);
}

}  // namespace vs
