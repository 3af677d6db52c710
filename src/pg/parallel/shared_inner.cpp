#include "pg/parallel/shared_inner.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "pg/parallel/shared_node.h"
#include "pg/settings.h"

namespace vs::pg {

using Stage = InnerProgress::Stage;

SharedInner::SharedInner(NodeState& node, PredicateSearch& search, SqlCall& sql)
    : node_(node),
      progress_(*node.progress),
      search_(search),
      sql_(sql),
      store_(progress_.store, node.shared->files.fs),
      building_(allowance_among(1).bytes) {}

size_t SharedInner::block_bytes() { return within_gpu_memory(allowance_among(1).bytes / 2); }

size_t SharedInner::largest_piece_bytes(const NodeState& node) {
  return std::min(block_bytes(), node.allowance().bytes) / 4;
}

// The other processes are waiting, so it may have their cores.
int building_threads(int processes) { return std::clamp(processes, 1, settings().threads()); }

bool SharedInner::read(NodeSide& side, const std::function<bool(uint32_t rows)>& may_go_on) {
  // A leader whose workers keep it busy with their rows would never come back from a pause.
  const bool takes_part = IsParallelWorker() || is_paused_ || processes() == 1 || node_.output.marks_inner();
  if (takes_part && !node_.inner_share.has_ended &&
      progress_.begin_reading(std::exchange(is_paused_, false))) {
    const Reading reading = read_share(side, may_go_on);
    // A right join is read before its first row or not at all.
    is_paused_ = reading == Reading::kPaused && !node_.output.marks_inner();
    if (is_paused_) {
      progress_.pause_reading();
    } else if (reading != Reading::kEnded) {
      progress_.settle(Stage::kAbandoned);
    } else if (progress_.end_reading(search_.largest_coordinate())) {
      progress_.settle(finish(side) ? Stage::kRead : Stage::kAbandoned);
    }
  }
  return progress_.await_readers() == Stage::kRead;
}

// A small piece stays in the cache, and the next one reuses its memory. They grow, so as to be few.
SharedInner::Reading SharedInner::read_share(NodeSide& side,
                                             const std::function<bool(uint32_t rows)>& may_go_on) {
  constexpr size_t kSmallPiece = size_t{2} << 20;
  constexpr uint32_t kRowsAtATime = 64;
  const size_t largest_piece = largest_piece_bytes(node_);
  while (side.add_row(4 * largest_piece)) {
    ++sql_.summary().b_rows;
    if (++own_rows_ % kRowsAtATime == 0) {
      progress_.rows_read += kRowsAtATime;
      if (progress_.stage() == Stage::kAbandoned) return Reading::kFailed;
    }
    const bool is_full =
        side.working_bytes() >= std::min(std::max(kSmallPiece, own_bytes_ / 4), largest_piece);
    if (is_full && !store_piece(side)) return Reading::kFailed;
    if (!may_go_on(own_rows_)) return Reading::kPaused;
  }
  if (!node_.inner_share.has_ended || (side.size() > 0 && !store_piece(side))) return Reading::kFailed;
  // A refused value may have set the SRID, and only a regular row could show that to be another than the
  // rest's.
  return has_irregular_ && !has_regular_ ? Reading::kFailed : Reading::kEnded;
}

bool SharedInner::store_piece(NodeSide& side) {
  const size_t bytes = side.working_bytes();
  own_bytes_ += bytes;
  has_regular_ |= side.regular_count() > 0;
  has_irregular_ |= side.has_irregular();
  progress_.working_bytes += bytes;
  if (progress_.working_bytes > block_bytes() && !node_.may_have_blocks()) return false;
  const std::optional<Stored> rows = store_.put(side.rows().pack(), sql_.call());
  const std::optional<Stored> values = rows ? store_.put(side.pack(), sql_.call()) : std::nullopt;
  const uint32_t first_regular = side.regular_count() > 0 ? side.regular_row(0) : side.size();
  const bool is_added =
      rows && values && progress_.add_piece({*rows, *values, bytes, side.size(), first_regular});
  side.rows().clear();
  side.begin_at(0);
  return is_added;
}

// Whatever could fail is done here, while all processes can still turn to something else.
bool SharedInner::finish(NodeSide& side) {
  uint64_t rows = 0;
  for (const SharedPiece& piece : progress_.pieces()) {
    if (!agrees_with(piece, side)) return false;
    rows += piece.size;
  }
  if (!progress_.cut_blocks(block_bytes()) || (block_count() > 1 && !node_.may_have_blocks())) return false;
  if (!node_.output.marks_inner()) return true;
  const std::optional<Stored> marks = store_.put_zeros(rows);
  if (marks) progress_.marks = *marks;
  return marks.has_value();
}

// A kind holds all values to the SRID or the length of the first that it reads, so one row tells of a piece.
bool SharedInner::agrees_with(const SharedPiece& piece, NodeSide& side) {
  if (piece.first_regular == piece.size) return true;
  side.rows().clear();
  side.rows().adopt(store_.get(piece.rows));
  return side.would_be_regular(piece.first_regular);
}

void SharedInner::finish_share(NodeSide& side) {
  if (is_paused_) read(side, [&](uint32_t /*rows*/) { return progress_.processes > 0; });
}

void SharedInner::leave() {
  if (std::exchange(is_paused_, false)) progress_.settle(Stage::kAbandoned);
}

// Makes this process as if it had read all rows itself.
void SharedInner::prepare(NodeSide& side) {
  const auto pieces = progress_.pieces();
  const auto has_regular = [](const SharedPiece& piece) { return piece.first_regular < piece.size; };
  if (const auto piece = std::ranges::find_if(pieces, has_regular); piece != pieces.end()) {
    if (!agrees_with(*piece, side)) throw std::bad_alloc();
  }
  search_.note_coordinate(progress_.largest_coordinate());
  uint64_t most_rows = 0;
  for (const SharedBlock& block : progress_.blocks()) {
    uint64_t rows = 0;
    for (const SharedPiece& piece : pieces_of(block)) rows += piece.size;
    most_rows = std::max(most_rows, rows);
  }
  sql_.memory().extend(most_rows * NodeSide::kBytesForEachRow);
}

void SharedInner::open_block(uint32_t number, NodeSide& side) {
  if (!std::exchange(is_prepared_, true)) prepare(side);
  block_ = number;
  const SharedBlock& block = progress_.blocks()[number];
  side.rows().clear();
  for (const SharedPiece& piece : pieces_of(block)) side.rows().adopt(kept(piece.rows));
  bool has_merged = false;
  Index whole = once(kValues, sql_.call(), [&](const Call& call) {
    std::vector<Index> packed;
    for (const SharedPiece& piece : pieces_of(block)) packed.push_back(store_.get(piece.side));
    has_merged = true;
    return side.merge(packed, call);
  });
  if (has_merged && block.products[kValues].state == SharedProduct::kStored) {
    for (const SharedPiece& piece : pieces_of(block)) store_.discard(piece.side);
  }
  side.adopt(std::move(whole), *this, reinterpret_cast<bool*>(store_.zeros(progress_.marks).data()));
}

void SharedInner::announce_index() {
  if (block_count() == 1 && !has_own_product_) progress_.is_indexed = true;
}

// Mapping a file again for each pass would take longer than a small batch does.
Index SharedInner::kept(Stored stored) {
  if (!stored.is_in_file) return store_.get(stored);
  if (!mapped_files_.contains(stored.location))
    mapped_files_.emplace(uint64_t{stored.location}, store_.get(stored));
  return mapped_files_.at(stored.location);
}

// Where there is no room to store it, each process builds its own.
Index SharedInner::once(Product product, const Call& call, const Build& build) {
  SharedProduct& shared = progress_.blocks()[block_].products[product];
  const SharedProduct found = progress_.claim(shared);
  if (found.state == SharedProduct::kStored) return kept(found.stored);
  // If this gave up for taking too long, each of the others would begin again.
  sql_.limit_time(std::nullopt);
  has_own_product_ |= found.state == SharedProduct::kRefused;
  if (found.state == SharedProduct::kRefused) return build({building_, call.monitor, call.report});
  try {
    const Call for_all{building_, call.monitor, call.report, building_threads(processes())};
    Index built = build(for_all);
    const std::optional<Stored> stored = store_.put(built, for_all);
    if (stored) built = kept(*stored);
    has_own_product_ |= !stored;
    progress_.set(shared,
                  {stored ? SharedProduct::kStored : SharedProduct::kRefused, stored.value_or(Stored{})});
    return built;
  } catch (...) {
    progress_.set(shared, {});
    throw;
  }
}

}  // namespace vs::pg
