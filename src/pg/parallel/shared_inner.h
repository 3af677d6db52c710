// One process's part in the inner side that all processes of a parallel plan hold together.
//
// Each reads its share of a parallel scan, makes values of it, and stores both in pieces. The last to end
// cuts the pieces into blocks. From then on nothing changes: whichever process first needs a block's values
// in one piece, or its index, builds and stores that for all. So each can go through the blocks at its own
// pace.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>

#include "core/shared_side.h"
#include "pg/parallel/inner_progress.h"
#include "pg/plan_node/node_side.h"
#include "pg/plan_node/node_state.h"

namespace vs::pg {

class SharedInner final : public SharedSide {
 public:
  SharedInner(NodeState& node, PredicateSearch& search, SqlCall& sql);

  // Of the rows and of what an engine makes of them.
  static size_t block_bytes();
  static size_t largest_piece_bytes(const NodeState& node);

  [[nodiscard]] bool is_usable() const { return store_.is_usable(); }

  // Reads on, until `may_go_on`, which hears this process's number of rows, says to pause. True once all
  // processes have read all. `side` serves as scratch space.
  bool read(NodeSide& side, const std::function<bool(uint32_t rows)>& may_go_on);
  [[nodiscard]] uint32_t own_rows() const { return own_rows_; }
  [[nodiscard]] bool holds_up_others() const { return is_paused_ && progress_.is_nearly_read(); }

  // For a worker that is out of outer rows. It reads on for as long as any other process is at work.
  void finish_share(NodeSide& side);
  // For a process that will read no more.
  void leave();

  [[nodiscard]] uint32_t block_count() const { return progress_.blocks().size(); }
  void open_block(uint32_t number, NodeSide& side);
  // Call when this process has the open block's index.
  void announce_index();

  Index once(Product product, const Call& call, const Build& build) override;
  [[nodiscard]] bool has(Product product) const override {
    return progress_.is_stored(progress_.blocks()[block_].products[product]);
  }
  [[nodiscard]] uint64_t key() const override { return progress_.key + uint64_t{kProducts} * block_; }
  [[nodiscard]] int processes() const override { return std::max<int>(progress_.processes, 1); }

 private:
  enum class Reading { kEnded, kPaused, kFailed };

  Reading read_share(NodeSide& side, const std::function<bool(uint32_t rows)>& may_go_on);
  bool store_piece(NodeSide& side);
  bool finish(NodeSide& side);
  bool agrees_with(const SharedPiece& piece, NodeSide& side);
  void prepare(NodeSide& side);
  Index kept(Stored stored);
  [[nodiscard]] std::span<const SharedPiece> pieces_of(const SharedBlock& block) const {
    return progress_.pieces().subspan(block.first_piece, block.end_piece - block.first_piece);
  }

  NodeState& node_;
  InnerProgress& progress_;
  PredicateSearch& search_;
  SqlCall& sql_;
  SharedStore store_;
  Budget building_;  // for all processes
  bool is_paused_ = false;
  bool is_prepared_ = false;
  bool has_own_product_ = false;  // for which there was no room to store it
  bool has_regular_ = false;      // among its own rows, as is the next
  bool has_irregular_ = false;
  uint32_t own_rows_ = 0;
  size_t own_bytes_ = 0;
  uint32_t block_ = 0;
  std::map<uint64_t, Index> mapped_files_;
};

// Of the one among so many processes that builds an index for all.
int building_threads(int processes);

}  // namespace vs::pg
