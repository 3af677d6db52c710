#pragma once

#include <cstdint>
#include <exception>
#include <sstream>
#include <string>
#include <utility>

namespace vs {

// Each has its SQLSTATE in pg/guard.cpp.
enum class Cause : uint32_t {
  kInvalidParameter,
  kNullValue,
  kOutOfRange,
  kArrayShape,
  kWrongType,
  kReadOnly,
  kUnsupported,
  kCorruptData,
  kLimit,
  kOutOfMemory,
  kNoGpu,      // no card, driver or service to be had
  kGpuFailed,  // the card or the service failed under way
};

// A failure in PostgreSQL's three parts: a short lower-case message, and sentences in detail and hint.
struct Error : std::exception {
  Error(Cause why, std::string summary, std::string facts = {}, std::string advice = {})
      : cause(why), message(std::move(summary)), detail(std::move(facts)), hint(std::move(advice)) {}

  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

  Cause cause;
  std::string message;
  std::string detail;
  std::string hint;
};

// A fault in one input value, found by code that does not know which. Its detail lacks the subject: "is cut
// short."
struct BadValue : Error {
  using Error::Error;

  [[nodiscard]] Error about(const std::string& subject) const {
    return {cause, message, subject + " " + detail, hint};
  }
};

// With the fewest digits that tell it from every other number, and PostgreSQL's words for what is not finite.
std::string in_message(double number);

template <class Piece>
const Piece& in_message(const Piece& piece) {
  return piece;
}

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::ostringstream text;
  (text << ... << in_message(pieces));
  return text.str();
}

}  // namespace vs
