#include "client/service_join_run.h"

#include <algorithm>

#include "client/lease.h"

namespace vs {
namespace {

// The room in the arena holds the two slots and then the batch. Matches are read where the service put them,
// while it fills the other slot.
class ServiceJoinRun final : public JoinRun {
 public:
  ServiceJoinRun(Connector& connector, const Encoded& opening, Fallback fallback, uint64_t b_rows,
                 const Call& call)
      : call_(call),
        b_rows_(b_rows),
        capacity_(std::min(affordable_slot(call.memory, opening.arena_end), kLargestSlot) / kLine * kLine /
                  sizeof(Match)),
        // Side a is often much like side b, and then needs no second arena.
        lease_(connector, opening, fallback,
               slots_bytes() +
                   std::min<size_t>(opening.arena_end, affordable_slot(call.memory, opening.arena_end)),
               call) {}

  void probe(const Probes& probes) override {
    while (lease_.unanswered() > 0) lease_.await_done(call_);
    const Probe request{probes};
    a_rows_ = size_of(probes.a);
    room_ = lease_.make_room(slots_bytes() + encode<Request>(request).arena_end, call_);
    lease_.ask(encode<Request>(request, room_ + slots_bytes()), call_);
    fetch();
    lease_.await_done(call_);
  }

  std::span<const Match> next() override {
    if (lease_.unanswered() == 0) return {};
    const auto* const matches = reinterpret_cast<const Match*>(lease_.arena().data() + latest_slot());
    const uint64_t count = lease_.await_done(call_);
    if (count == capacity_) fetch();
    // The backend looks its rows up by these numbers, so a faulty card could crash it.
    const auto is_inside = [&](const Match& match) { return match.a < a_rows_ && match.b < b_rows_; };
    if (count > capacity_ || !std::all_of(matches, matches + count, is_inside)) {
      throw service_failed("It matched a row that does not exist.");
    }
    call_.report.used_gpu = true;
    return {matches, count};
  }

 private:
  static constexpr size_t kLargestSlot = size_t{4} << 20;
  static constexpr size_t kLine = align_in_arena(1);

  [[nodiscard]] size_t slots_bytes() const { return kSlots * capacity_ * sizeof(Match); }
  [[nodiscard]] uint64_t latest_slot() const { return room_ + fetches_ % kSlots * capacity_ * sizeof(Match); }

  void fetch() {
    ++fetches_;
    lease_.ask(encode<Request>(FetchMatches{capacity_, latest_slot()}), call_);
  }

  const Call call_;
  const uint64_t b_rows_;
  const uint64_t capacity_;
  Lease lease_;
  uint64_t a_rows_ = 0;
  uint64_t room_ = 0;
  uint64_t fetches_ = 0;
};

}  // namespace

std::unique_ptr<JoinRun> open_service_join(Connector& connector, const JoinJob& job, Fallback fallback,
                                           const Call& call) {
  return std::make_unique<ServiceJoinRun>(connector, encode<Request>(Open{job, fallback}), fallback,
                                          size_of(job.b), call);
}

}  // namespace vs
