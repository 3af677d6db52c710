// Geometries as the tests see them: lists of parts, with none of the extension's buffers.
#pragma once

#include <vector>

namespace vs::test {

struct Vertex {
  double x = 0;
  double y = 0;

  bool operator==(const Vertex&) const = default;
};

// A point, a line or a ring. Never without vertices.
using Part = std::vector<Vertex>;

// One without parts stands for NULL or EMPTY.
using Shape = std::vector<Part>;

}  // namespace vs::test
