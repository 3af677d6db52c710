// What the planner tells the executor about a VibeSpatialJoin.
//
// The node stands on top of the join that the planner chose, which is called the usual join, and takes over
// from it when that pays. It reads the outer side through a feed, which lies under the usual join.
//
//   VibeSpatialJoin                its scan tuple is the outer side's columns and then the inner side's
//     -> the usual join            gives such tuples too
//          -> VibeSpatialOuter     the feed
//               -> the outer side
//          -> the usual way to the inner side
//     -> all of the inner side     only if the usual way cannot give it
//     -> a share of the inner side only in a parallel plan
#pragma once

#include "pg/plan_node/node_predicate.h"

extern "C" {
#include <nodes/extensible.h>
}

namespace vs::pg {

constexpr const char* kNodeName = "VibeSpatialJoin";

enum Side { kOuterSide, kInnerSide, kNeitherSide };

// The elements of custom_private, each an Integer.
enum NodeFact {
  kPredicate,
  kJoinType,
  kOuterArgument,  // 0 or 1: which of the predicate's values is of the outer side
  kDistanceSide,   // the side by whose rows the distance varies
  kIndexedSide,    // the side that must be the index; neither if the node may choose
  kIsOrdered,      // the rows must keep the outer side's order
  kIsNarrowed,     // the usual join finds its pairs by some other condition's index
  kIsGuarded,      // a value or the distance may fail on a row that the usual join keeps from it
  kHasInnerShare,  // the last child gives this process's share of the inner side
  // See node_counting.h.
  kIsCounted,
  kGroupedSide,
  kCountedOuterColumns,  // a ColumnMask, as is the next
  kCountedInnerColumns,
  kNodeFacts,
};

inline int fact_of(const CustomScan& node, NodeFact which) {
  return intVal(list_nth(node.custom_private, which));
}
inline void set_fact(CustomScan& node, NodeFact which, int value) {
  intVal(list_nth(node.custom_private, which)) = value;
}

// The elements of custom_exprs, each a list of expressions.
enum NodeExpressions {
  kConditionsBefore,  // those that a nested loop would test before the predicate
  kIndexTests,
  kPredicateCondition,
  kPredicateArguments,
  kConditionsAfter,
  kRowFilters,   // of an outer join: tested on its rows, once they are filled up with NULLs
  kOuterHashes,  // one for each equality between the sides
  kInnerHashes,
};

// When a row of one side is a row of the result by itself.
enum class Alone { kNever, kIfMatched, kIfUnmatched };

// What a type of join gives.
struct JoinOutput {
  bool has_pairs;
  Alone outer;
  Alone inner;

  // Nothing for a type that no plan has.
  static constexpr std::optional<JoinOutput> of(JoinType type) {
    using enum Alone;
    if (type == JOIN_INNER) return JoinOutput{true, kNever, kNever};
    if (type == JOIN_LEFT) return JoinOutput{true, kIfUnmatched, kNever};
    if (type == JOIN_RIGHT) return JoinOutput{true, kNever, kIfUnmatched};
    if (type == JOIN_FULL) return JoinOutput{true, kIfUnmatched, kIfUnmatched};
    if (type == JOIN_SEMI) return JoinOutput{false, kIfMatched, kNever};
    if (type == JOIN_ANTI) return JoinOutput{false, kIfUnmatched, kNever};
#if PG_VERSION_NUM >= 160000
    if (type == JOIN_RIGHT_ANTI) return JoinOutput{false, kNever, kIfUnmatched};
#endif
#if PG_VERSION_NUM >= 180000
    if (type == JOIN_RIGHT_SEMI) return JoinOutput{false, kNever, kIfMatched};
#endif
    return std::nullopt;
  }

  // Which inner rows a hash or merge join has matched is known only to itself, so such a join cannot change
  // hands.
  [[nodiscard]] bool marks_inner() const { return inner != Alone::kNever; }
  [[nodiscard]] bool needs_one_match() const { return !has_pairs && !marks_inner(); }
};

inline bool is_given(Alone when, bool is_matched) {
  return when == (is_matched ? Alone::kIfMatched : Alone::kIfUnmatched);
}

const CustomScanMethods& node_scan_methods();

// From now on, joins get the node.
void install_node();

}  // namespace vs::pg
