#include <algorithm>

#include "client/service_engine.h"
#include "core/shared_side.h"

namespace vs {
namespace {

uint64_t key_of(const JoinJob& job) {
  return job.shared != nullptr && job.shared->key() != 0 ? job.shared->key() + index_product(job) : 0;
}

// The scratch space holds the two slots and then the batch. Matches are read in place from one slot while the
// service fills the other.
class ServiceJoinRun final : public JoinRun {
 public:
  ServiceJoinRun(Connector& connector, const JoinJob& job, const Encoded& opening, Fallback fallback,
                 const Call& call)
      : call_(call),
        b_rows_(job.size()),
        room_(key_of(job) != 0 ? slot_budget(call.memory, 0) / job.shared->processes()
                               : slot_budget(call.memory, opening.arena_end)),
        capacity_(std::clamp(room_, kLine, kLargestSlot) / kLine * kLine / sizeof(Match)),
        // Side a is often about as large as side b, so this much space usually saves a second arena.
        remote_(connector, opening, fallback, slots_bytes() + std::min<size_t>(opening.arena_end, room_),
                call, key_of(job)) {}

  void search(const Search& search) override {
    while (remote_.pending() > 0) remote_.await_done(call_);
    const auto request = BeginSearch::of(search);
    a_rows_ = size_of(search.a);
    scratch_ = remote_.reserve_scratch(slots_bytes() + encode<Request>(request).arena_end, call_);
    remote_.send(encode<Request>(request, scratch_ + slots_bytes()), call_);
    fetch();
    remote_.await_done(call_);
  }

  std::span<const Match> next() override {
    if (remote_.pending() == 0) return {};
    const auto* const matches = reinterpret_cast<const Match*>(remote_.arena().data() + latest_slot());
    const uint64_t count = remote_.await_done(call_);
    if (count == capacity_) fetch();
    // The backend indexes its rows with these numbers, so wrong ones from a faulty card would crash it.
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
  [[nodiscard]] uint64_t latest_slot() const {
    return scratch_ + fetches_ % kSlots * capacity_ * sizeof(Match);
  }

  void fetch() {
    ++fetches_;
    remote_.send(encode<Request>(FetchMatches{capacity_, latest_slot()}), call_);
  }

  const Call call_;
  const uint64_t b_rows_;
  // The bytes for a slot. Pinning takes time, so the processes that share a job divide one budget among them.
  const size_t room_;
  const uint64_t capacity_;
  RemoteRun remote_;
  uint64_t a_rows_ = 0;
  uint64_t scratch_ = 0;
  uint64_t fetches_ = 0;
};

}  // namespace

std::unique_ptr<JoinRun> ServiceEngine::open_job(const JoinJob& job, const Call& call) {
  return std::make_unique<ServiceJoinRun>(connector_, job, encode<Request>(Open{job, fallback_}), fallback_,
                                          call);
}

}  // namespace vs
