#include "core/error.h"

#include <array>
#include <charconv>
#include <cmath>

namespace vs {

std::string in_message(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general).ptr};
}

}  // namespace vs
