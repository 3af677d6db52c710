// The methods of NodeSide by which a side passes between processes.
#include <array>
#include <vector>

#include "core/concatenate.h"
#include "pg/plan_node/node_side.h"

namespace vs::pg {

// The first array has the lists' own fields, of which the reader replaces the addresses.
void NodeSide::Lists::add_to(Index& arrays) const {
  arrays.add(arrays.keep(std::array{*this}), classes, hashes, regular, distances);
}

NodeSide::Lists NodeSide::Lists::read(Index::Reader& arrays) {
  const Lists& header = arrays.next<Lists>().front();
  return {header.has_irregular,    header.regular_count,    arrays.next<RowClass>(),
          arrays.next<uint32_t>(), arrays.next<uint32_t>(), arrays.next<double>()};
}

Index NodeSide::pack() const {
  Index packed;
  lists_.add_to(packed);
  add_values(packed, values());
  return packed;
}

Index NodeSide::merge(std::span<const Index> packed, const Call& call) const {
  Lists whole;
  std::vector<Lists> pieces;
  std::vector<JoinValues> values;
  std::vector<uint32_t> rows_before{0};
  for (Index::Reader arrays : packed) {
    const Lists& piece = pieces.emplace_back(Lists::read(arrays));
    if (piece.regular_count > 0) values.push_back(read_values(arrays));
    rows_before.push_back(rows_before.back() + piece.classes.size());
    whole.has_irregular |= piece.has_irregular;
    whole.regular_count += piece.regular_count;
  }

  Index merged;
  const auto merge_list = [&]<class T>(std::span<const T> Lists::*list, auto... moved) {
    Buffer<T>& all = merged.keep(Buffer<T>(call.memory));
    concatenate(
        all, pieces.size(), call, [&](size_t i) { return pieces[i].*list; }, moved...);
    whole.*list = all;
  };
  merge_list(&Lists::classes);
  merge_list(&Lists::hashes);
  merge_list(&Lists::distances);
  if (whole.regular_count < rows_before.back())
    merge_list(&Lists::regular, [&](size_t i, uint32_t row) { return rows_before[i] + row; });
  whole.add_to(merged);

  ValueBatch& batch = *merged.keep(search_.kind().make_batch(call.memory));
  batch.add_all(values, call);
  add_values(merged, batch.view());
  return merged;
}

void NodeSide::adopt(Index merged, SharedSide& shared, bool* marks) {
  begin_at(0);
  adopted_ = std::move(merged);
  Index::Reader arrays(adopted_);
  lists_ = Lists::read(arrays);
  adopted_values_ = read_values(arrays);
  shared_ = &shared;
  marks_ = marks;
}

}  // namespace vs::pg
