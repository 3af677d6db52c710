// The searches among shapes, written once for both engines. As with core/shapes-inl.h there is no include
// guard and no namespace. Include core/shapes/searches.h first, and this where Vector, Mask, kLanes and the
// loads of cpu/lanes-inl.h or core/shapes/one_lane_searches.h are declared.

// Each builds on those before it, so they stand apart and are not sorted.
#include "core/shapes/bounds-inl.h"

#include "core/shapes/near_walk-inl.h"

#include "core/shapes/ring_walk-inl.h"

#include "core/shapes/containment-inl.h"

#include "core/shapes/nearest_points-inl.h"

#include "core/shapes/candidate_walk-inl.h"
