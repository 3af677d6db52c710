// The distance to a great-circle arc. Included as core/shapes-inl.h is, and after it.

// The sum and the difference of the ends are at right angles, and so a well-conditioned basis of the arc's
// plane at any length. In it, the arc is where the second weight is smaller in size than the first.
template <VS_LANES V>
VS_INLINE auto foot_on(Point<V, kSphere> p, Segment<V, kSphere> s) {
  const Point<V, kSphere> middle = s.from + s.to;
  const Point<V, kSphere> step = s.to - s.from;
  const V outward = dot(p + p, middle) * dot(step, step);
  // From the ends, because their rounding tilts a short step out of the sphere.
  const V along = dot((p - s.from) + (p - s.to), step) * dot(middle, middle);
  // The margin keeps the direction's square from underflowing.
  const auto is_beside = greater(along, zero_like(along) - along) + constant_like(along, 1e-100) < outward;
  using Result = Foot<V, kSphere, decltype(is_beside)>;
  if (!any(is_beside)) return Result{p, is_beside};
  const Point<V, kSphere> direction = outward * middle + along * step;
  return Result{(constant_like(along, 1) / square_root(dot(direction, direction))) * direction, is_beside};
}

// Never above the distance to an end, however ill-defined a nearly antipodal arc is.
template <VS_LANES V>
VS_INLINE V squared_distance(Point<V, kSphere> p, Segment<V, kSphere> s) {
  const V to_ends = lesser(squared_distance(p, s.from), squared_distance(p, s.to));
  const auto foot = foot_on(p, s);
  if (!any(foot.exists)) return to_ends;
  return choose(foot.exists, lesser(squared_distance(p, foot.point), to_ends), to_ends);
}
