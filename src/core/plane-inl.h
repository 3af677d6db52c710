// The planar formulas, written once for every engine. V is a double, a float or a Highway vector.
//
// There is no include guard and no namespace: Highway compiles vector code once for each instruction set,
// so this is included inside each namespace that needs it, after `lesser`, `greater`, `choose`, `both`,
// `any` and `zero_like` have been declared for V, and with VS_LANES naming the concept that V meets.
// The order of the operations defines the results' last bits.

template <VS_LANES V>
VS_INLINE V squared_distance(Point<V> p, Point<V> q) {
  const V dx = p.x - q.x;
  const V dy = p.y - q.y;
  return dx * dx + dy * dy;
}

template <VS_LANES V>
VS_INLINE V squared_distance(Point<V> p, Segment<V> s) {
  const V dx = s.to.x - s.from.x;
  const V dy = s.to.y - s.from.y;
  const V length2 = dx * dx + dy * dy;
  const V along = (p.x - s.from.x) * dx + (p.y - s.from.y) * dy;
  const V to_ends = lesser(squared_distance(p, s.from), squared_distance(p, s.to));
  const V zero = zero_like(along);
  // A quotient of two such numbers never rounds up to 1, but it can underflow to 0.
  const auto is_beside = both(zero < along, along < length2);
  if (!any(is_beside)) return to_ends;
  const V t = along / length2;
  const Point<V> foot{s.from.x + t * dx, s.from.y + t * dy};
  return choose(both(is_beside, zero < t), squared_distance(p, foot), to_ends);
}

// Never above the rounded distance to any point or segment in the box, because rounding is monotonic and
// the foot on a segment stays between its ends.
template <VS_LANES V>
VS_INLINE V squared_distance(Point<V> p, Box<V> box) {
  const Point<V> nearest{lesser(greater(p.x, box.low.x), box.high.x),
                         lesser(greater(p.y, box.low.y), box.high.y)};
  return squared_distance(p, nearest);
}

// The Fréchet recurrence. `latest` is the neighbour that was computed last, which the others need not wait
// for.
template <VS_LANES V>
VS_INLINE V coupling_cell(V distance, V diagonal, V earlier, V latest) {
  return greater(distance, lesser(lesser(diagonal, earlier), latest));
}
