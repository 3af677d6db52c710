#include "core/shared_side.h"

#include <array>
#include <ranges>

#include "core/protocol/messages.h"

namespace vs {
namespace {

template <class Visit>
void for_each_array(JoinValues& values, Visit visit) {
  const auto if_array = [&]<class Field>(Field& field) {
    if constexpr (std::ranges::range<Field>) visit(field);
  };
  std::visit([&](auto& kind) { std::apply([&](auto&... field) { (if_array(field), ...); }, fields(kind)); },
             values);
}

}  // namespace

// The first array is a copy of the JoinValues itself, and read_values() points its spans at the other arrays.
void add_values(Index& index, const JoinValues& values) {
  auto& header = index.keep(std::array{values});
  index.add(header);
  for_each_array(header.front(), [&](auto array) { index.add(array); });
}

JoinValues read_values(Index::Reader& index) {
  JoinValues values = index.next<JoinValues>().front();
  for_each_array(values, [&]<class T>(std::span<const T>& array) { array = index.next<T>(); });
  return values;
}

}  // namespace vs
