// The formulas that hold in every space, written once for every engine. V is a double, a float or a Highway
// vector.
//
// There is no include guard and no namespace: Highway compiles vector code once for each instruction set,
// so this is included inside each namespace that needs it, after the one-lane functions of core/shapes.h
// have been declared for V, and with VS_LANES naming the concept that V meets.
// The order of the operations defines the results' last bits.

template <VS_LANES V, int kAxes>
VS_INLINE Point<V, kAxes> operator+(Point<V, kAxes> p, Point<V, kAxes> q) {
  VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) p[axis] = p[axis] + q[axis];
  return p;
}

template <VS_LANES V, int kAxes>
VS_INLINE Point<V, kAxes> operator-(Point<V, kAxes> p, Point<V, kAxes> q) {
  VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) p[axis] = p[axis] - q[axis];
  return p;
}

template <VS_LANES V, int kAxes>
VS_INLINE Point<V, kAxes> operator*(V factor, Point<V, kAxes> p) {
  VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) p[axis] = factor * p[axis];
  return p;
}

template <VS_LANES V, int kAxes>
VS_INLINE Point<V, kAxes> lesser(Point<V, kAxes> p, Point<V, kAxes> q) {
  VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) p[axis] = lesser(p[axis], q[axis]);
  return p;
}

template <VS_LANES V, int kAxes>
VS_INLINE Point<V, kAxes> greater(Point<V, kAxes> p, Point<V, kAxes> q) {
  VS_UNROLL for (int axis = 0; axis < kAxes; ++axis) p[axis] = greater(p[axis], q[axis]);
  return p;
}

template <VS_LANES V, int kAxes>
VS_INLINE V dot(Point<V, kAxes> p, Point<V, kAxes> q) {
  V sum = p.x * q.x;
  VS_UNROLL for (int axis = 1; axis < kAxes; ++axis) sum = sum + p[axis] * q[axis];
  return sum;
}

template <VS_LANES V, int kAxes>
VS_INLINE V squared_distance(Point<V, kAxes> p, Point<V, kAxes> q) {
  return dot(p - q, p - q);
}

// Never above the rounded distance to any point in the box, because rounding is monotonic. In the plane, the
// foot on a segment stays in the box of its ends.
template <VS_LANES V, int kAxes>
VS_INLINE V squared_distance(Point<V, kAxes> p, Box<V, kAxes> box) {
  return squared_distance(p, lesser(greater(p, box.low), box.high));
}

// The Fréchet recurrence. `latest` is the neighbour that was computed last, which the others need not wait
// for.
template <VS_LANES V>
VS_INLINE V coupling_cell(V distance, V diagonal, V earlier, V latest) {
  return greater(distance, lesser(lesser(diagonal, earlier), latest));
}
