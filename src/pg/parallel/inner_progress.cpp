#include "pg/parallel/inner_progress.h"

#include <algorithm>
#include <utility>

#include "pg/guard.h"

extern "C" {
#include <utils/wait_event.h>
}

namespace vs::pg {

InnerProgress::InnerProgress(Room room, uint64_t service_key)
    : key(service_key), store{room.segment_bytes}, room_(room) {
  ConditionVariableInit(&changed_);
}

template <class Change>
void InnerProgress::announce(Change change) {
  {
    const std::lock_guard held(lock_);
    change();
  }
  ConditionVariableBroadcast(&changed_);
}

template <class Condition>
void InnerProgress::wait_until(Condition condition) {
  const auto holds = [&] {
    const std::lock_guard held(lock_);
    return condition();
  };
  call_server([&] {
    while (!holds()) ConditionVariableSleep(&changed_, PG_WAIT_EXTENSION);
    ConditionVariableCancelSleep();
  });
}

bool InnerProgress::begin_reading(bool is_resuming) {
  const std::lock_guard held(lock_);
  if (stage_ != Stage::kReading || (is_nearly_read_ && readers_ == 0)) return false;
  is_resuming ? --paused_ : ++readers_;
  return true;
}

void InnerProgress::pause_reading() {
  announce([&] { ++paused_; });
}

bool InnerProgress::end_reading(double largest_coordinate) {
  const std::lock_guard held(lock_);
  largest_coordinate_ = std::max(largest_coordinate_, largest_coordinate);
  is_nearly_read_ = true;
  return --readers_ == 0 && stage_ == Stage::kReading;
}

void InnerProgress::settle(Stage stage) {
  announce([&] {
    if (stage_ == Stage::kReading) stage_ = stage;
  });
}

InnerProgress::Stage InnerProgress::await_readers() {
  wait_until([&] { return stage_ != Stage::kReading || paused_ > 0 || (readers_ == 0 && !is_nearly_read_); });
  return stage_;
}

bool InnerProgress::add_piece(const SharedPiece& piece) {
  const std::lock_guard held(lock_);
  if (piece_count_ == room_.pieces) return false;
  piece_list()[piece_count_++] = piece;
  return true;
}

bool InnerProgress::cut_blocks(size_t block_bytes) {
  block_list()[0] = {};
  block_count_ = 1;
  uint64_t bytes = 0;
  uint64_t rows = 0;
  for (uint32_t i = 0; i < piece_count_; ++i) {
    bytes += piece_list()[i].working_bytes;
    rows += piece_list()[i].size;
    if (i > 0 && (bytes > block_bytes || rows > kMaxJoinRows)) {
      if (block_count_ == room_.blocks) return false;
      block_list()[block_count_++] = {i, i, {}};
      bytes = piece_list()[i].working_bytes;
      rows = piece_list()[i].size;
    }
    ++block_list()[block_count_ - 1].end_piece;
  }
  return true;
}

SharedProduct InnerProgress::claim(SharedProduct& product) {
  SharedProduct found{};
  wait_until([&] {
    found = product;
    if (found.state == SharedProduct::kMissing) product.state = SharedProduct::kUnderWay;
    return found.state != SharedProduct::kUnderWay;
  });
  return found;
}

void InnerProgress::set(SharedProduct& product, SharedProduct value) {
  announce([&] { product = value; });
}

bool InnerProgress::begin_reading_ahead() {
  const std::lock_guard held(lock_);
  if (choice_) return false;
  ++reading_ahead_;
  ++missing_entries_;
  return true;
}

std::optional<Seconds> InnerProgress::add_saving(Seconds saving) {
  const std::lock_guard held(lock_);
  return choice_ ? std::nullopt : std::optional(saving_ += saving);
}

void InnerProgress::choose(Choice choice) {
  announce([&] { choice_ = choice_.value_or(choice); });
}

void InnerProgress::end_reading_ahead() {
  announce([&] {
    if (--reading_ahead_ == 0) choice_ = choice_.value_or(Choice{});
  });
}

InnerProgress::Choice InnerProgress::await_choice() {
  wait_until([&] { return choice_.has_value(); });
  return choice_.value_or(Choice{});
}

void InnerProgress::enter_usual_join() {
  announce([&] { --missing_entries_; });
}

void InnerProgress::await_all_entries() {
  wait_until([&] { return missing_entries_ == 0; });
}

bool InnerProgress::begin_marking() {
  const std::lock_guard held(lock_);
  markers_ += has_marking_ended_ ? 0 : 1;
  return !has_marking_ended_;
}

bool InnerProgress::end_marking() {
  const std::lock_guard held(lock_);
  return has_marking_ended_ = --markers_ == 0;
}

}  // namespace vs::pg
