#include "pg/guard.h"

#include <array>
#include <exception>
#include <new>

#include "core/error.h"

namespace vs::pg {
namespace {

int sqlstate_of(Cause cause) {
  switch (cause) {
    case Cause::kInvalidParameter:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case Cause::kNullValue:
      return ERRCODE_NULL_VALUE_NOT_ALLOWED;
    case Cause::kOutOfRange:
      return ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE;
    case Cause::kArrayShape:
      return ERRCODE_ARRAY_SUBSCRIPT_ERROR;
    case Cause::kWrongType:
      return ERRCODE_DATATYPE_MISMATCH;
    case Cause::kReadOnly:
      return ERRCODE_READ_ONLY_SQL_TRANSACTION;
    case Cause::kUnsupported:
      return ERRCODE_FEATURE_NOT_SUPPORTED;
    case Cause::kCorruptData:
      return ERRCODE_INVALID_BINARY_REPRESENTATION;
    case Cause::kLimit:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case Cause::kOutOfMemory:
      return ERRCODE_OUT_OF_MEMORY;
    case Cause::kNoGpu:
      return ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;
    case Cause::kGpuFailed:
      return ERRCODE_SYSTEM_ERROR;
  }
  return ERRCODE_INTERNAL_ERROR;
}

// An exception's content, in memory that needs neither allocating nor freeing.
class Failure {
 public:
  // Call from a catch block.
  void take_current_exception() noexcept {
    try {
      throw;
    } catch (const ServerError& error) {
      report_ = error.report;
    } catch (const Error& error) {
      take(sqlstate_of(error.cause), error.message.c_str(), error.detail.c_str(), error.hint.c_str());
    } catch (const std::bad_alloc&) {
      take(ERRCODE_OUT_OF_MEMORY, "out of memory", "The system refused vibespatial an allocation.",
           "Lower vibespatial.work_mem, or make the input smaller.");
    } catch (const std::exception& error) {
      take(ERRCODE_INTERNAL_ERROR, "unexpected failure in vibespatial", error.what(), "");
    } catch (...) {
      take(ERRCODE_INTERNAL_ERROR, "unexpected failure in vibespatial", "", "");
    }
  }

  [[noreturn]] void raise() const {
    if (report_ != nullptr) ReThrowError(report_);
    ereport(ERROR, errcode(sqlstate_), errmsg_internal("%s", message_.data()),
            detail_[0] != '\0' ? errdetail_internal("%s", detail_.data()) : 0,
            hint_[0] != '\0' ? errhint("%s", hint_.data()) : 0);
  }

 private:
  using Text = std::array<char, 1024>;

  void take(int sqlstate, const char* message, const char* detail, const char* hint) {
    report_ = nullptr;
    sqlstate_ = sqlstate;
    strlcpy(message_.data(), message, message_.size());
    strlcpy(detail_.data(), detail, detail_.size());
    strlcpy(hint_.data(), hint, hint_.size());
  }

  ErrorData* report_;
  int sqlstate_;
  Text message_;
  Text detail_;
  Text hint_;
};

}  // namespace

void guard_server_call(void (*function)(void*), void* argument) {
  MemoryContext context = CurrentMemoryContext;
  ErrorData* volatile report = nullptr;
  PG_TRY();
  { function(argument); }
  PG_CATCH();
  {
    // Copying may itself run out of memory, and that must not jump over the caller's frames either.
    MemoryContextSwitchTo(context);
    guard_server_call([](void* copy) { *static_cast<ErrorData**>(copy) = CopyErrorData(); },
                      const_cast<ErrorData**>(&report));
    FlushErrorState();
  }
  PG_END_TRY();
  if (report != nullptr) throw ServerError{report};
}

void guard_entry(void (*function)(void*), void* argument) {
  Failure failure;
  try {
    return function(argument);
  } catch (...) {
    failure.take_current_exception();
  }
  failure.raise();
}

}  // namespace vs::pg
