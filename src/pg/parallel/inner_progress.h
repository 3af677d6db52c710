// How far the processes of a parallel plan are with the inner side that they share. It lies in the plan's
// shared memory.
//
// A process that has given a row may be stuck until the leader takes it, so no process ever waits for one
// that is outside this node: only for one that is reading, building or choosing at that moment. An error in
// any of them ends the query, and with it the wait.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "core/shared_side.h"
#include "pg/parallel/shared_store.h"

extern "C" {
#include <storage/condition_variable.h>
#include <storage/spin.h>
}

namespace vs::pg {

// For std::lock_guard. Nothing that may fail or take long is done under it.
class SpinLock {
 public:
  SpinLock() { SpinLockInit(&lock_); }
  void lock() { SpinLockAcquire(&lock_); }
  void unlock() { SpinLockRelease(&lock_); }

 private:
  slock_t lock_{};
};

// Consecutive rows of one process's share.
struct SharedPiece {
  Stored rows;
  Stored side;  // what NodeSide has made of them
  uint64_t working_bytes;
  uint32_t size;
  uint32_t first_regular;  // the size, if no row is
};

struct SharedProduct {
  enum State : uint8_t { kMissing, kUnderWay, kStored, kRefused };

  State state;
  Stored stored;
};

// As many pieces as vibespatial.work_mem holds.
struct SharedBlock {
  uint32_t first_piece;
  uint32_t end_piece;
  std::array<SharedProduct, SharedSide::kProducts> products;
};

class InnerProgress {
 public:
  enum class Stage : uint8_t {
    kReading,
    kRead,
    kAbandoned,  // each process is left to itself
  };

  static constexpr uint32_t kMostBlocks = 128;

  // What the planner's estimate allows for. The lists of pieces and blocks follow this object.
  struct Room {
    size_t segment_bytes;
    uint32_t pieces;
    uint32_t blocks;

    [[nodiscard]] size_t list_bytes() const {
      return pieces * sizeof(SharedPiece) + blocks * sizeof(SharedBlock);
    }
  };

  InnerProgress(Room room, uint64_t service_key);

  [[nodiscard]] Stage stage() const { return stage_; }
  // Some process has come to the end, so the others have little left.
  [[nodiscard]] bool is_nearly_read() const { return is_nearly_read_; }

  // A reader takes rows that no other will get. It may pause, but the side is not read until it has ended.
  // False if there is nothing more to read.
  bool begin_reading(bool is_resuming);
  void pause_reading();
  // True for the last, which must then settle the stage.
  bool end_reading(double largest_coordinate);
  // Has no effect once it is settled.
  void settle(Stage stage);
  // Waits until the stage is settled, unless a reader has paused or none has begun.
  Stage await_readers();

  // False if there are too many.
  bool add_piece(const SharedPiece& piece);
  [[nodiscard]] std::span<const SharedPiece> pieces() { return {piece_list(), piece_count_}; }
  [[nodiscard]] double largest_coordinate() const { return largest_coordinate_; }

  // False if the pieces would need too many.
  bool cut_blocks(size_t block_bytes);
  std::span<SharedBlock> blocks() { return {block_list(), block_count_}; }

  // Waits while another process builds it. The caller has to build one that is kMissing, and then set it.
  SharedProduct claim(SharedProduct& product);
  void set(SharedProduct& product, SharedProduct value);
  bool is_stored(const SharedProduct& product) {
    const std::lock_guard held(lock_);
    return product.state == SharedProduct::kStored;
  }

  // A right join goes to the engine in all processes or in none. While that choice is open, they read outer
  // rows ahead, and add up what the engine would save on those.
  struct Choice {
    std::optional<Seconds> time_for_building;  // nothing for the usual join
    Seconds usual_row;
  };
  // False if the choice is made.
  bool begin_reading_ahead();
  // The sum so far, or nothing if the choice is made.
  std::optional<Seconds> add_saving(Seconds saving);
  // The first choice stands. The last process to end its reading chooses the usual join.
  void choose(Choice choice);
  void end_reading_ahead();
  Choice await_choice();

  // Parallel Hash ends once all who have entered it are out of rows. So none may be before all who have read
  // ahead have entered.
  void enter_usual_join();
  void await_all_entries();

  // The last process to end gives a right join's inner rows that stand alone. After it none can begin.
  bool begin_marking();
  bool end_marking();

  const uint64_t key;
  StoreState store;
  std::atomic<int> processes = 0;        // at work on the join
  std::atomic<bool> is_indexed = false;  // the whole side's index is stored, for any process to use
  std::atomic<uint64_t> rows_read = 0;
  std::atomic<uint64_t> working_bytes = 0;
  Stored marks{};  // of a right join, for each row

 private:
  SharedPiece* piece_list() { return reinterpret_cast<SharedPiece*>(this + 1); }
  SharedBlock* block_list() { return reinterpret_cast<SharedBlock*>(piece_list() + room_.pieces); }
  template <class Change>
  void announce(Change change);
  template <class Condition>
  void wait_until(Condition condition);

  SpinLock lock_;
  ConditionVariable changed_{};
  std::atomic<Stage> stage_ = Stage::kReading;
  std::atomic<bool> is_nearly_read_ = false;
  int readers_ = 0;  // that have not ended
  int paused_ = 0;
  double largest_coordinate_ = 0;
  std::optional<Choice> choice_;
  Seconds saving_{};
  int reading_ahead_ = 0;
  int missing_entries_ = 0;
  int markers_ = 0;
  bool has_marking_ended_ = false;
  uint32_t piece_count_ = 0;
  uint32_t block_count_ = 0;
  const Room room_;
};

}  // namespace vs::pg
