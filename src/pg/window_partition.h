// Window functions that read a whole partition at its first row, and then hand out one result a row.
#pragma once

#include <cstdint>
#include <span>

#include "core/error.h"
#include "pg/function.h"
#include "pg/sql_call.h"

namespace vs::pg {

// In a signature, an argument that may differ from row to row. Only the first argument of a function may be
// such a one and also be passed by reference.
constexpr const char* kEachRow = nullptr;

// For each argument, kEachRow or its name.
using WindowSignature = std::span<const char* const>;

// A partition while its results are computed.
class WindowPartition {
 public:
  using Compute = void (*)(WindowPartition& partition);

  // The current row's result, or null if the row has none. The first row of a partition calls `compute`.
  template <class Result>
  static const Result* result(const Arguments& args, WindowSignature signature, Compute compute) {
    const Results& results = results_of(args, signature, compute);
    const uint32_t slot = results.slots[position(args)];
    return slot == kNoSlot ? nullptr : static_cast<const Result*>(results.values) + slot;
  }

  // The constant arguments; within read_rows(), the row's own too.
  [[nodiscard]] const Arguments& args() const { return row_; }
  SqlCall& sql() { return sql_; }

  // Calls `take` for each row. It says whether the row is to get a result, and may throw BadValue. Another
  // call starts over.
  template <class Take>
  void read_rows(Take take) {
    const Stopwatch stopwatch(sql_.summary().gathering);
    taken_ = 0;
    for (uint32_t row = 0; row < size_; ++row) {
      try {
        fetch(row);
        results_.slots[row] = take() ? taken_++ : kNoSlot;
      } catch (const BadValue& fault) {
        throw fault.about(concat("Row ", row + 1, " of the partition"));
      }
    }
  }

  // Room for the results of the rows that were taken, in their order. It lasts as long as the partition.
  template <class Result>
  std::span<Result> allocate_results() {
    results_.values = allocate(taken_ * sizeof(Result));
    return {static_cast<Result*>(results_.values), taken_};
  }

 private:
  static constexpr uint32_t kNoSlot = 0xFFFFFFFF;

  struct Results {
    uint32_t* slots;  // for each row
    void* values;
  };
  struct Statement;

  static const Results& results_of(const Arguments& args, WindowSignature signature, Compute compute);
  static Statement& statement_of(const Arguments& args);
  static int64_t position(const Arguments& args);

  WindowPartition(const Arguments& args, WindowSignature signature, Results& results);
  void fetch(uint32_t row);
  void* allocate(size_t bytes);
  void publish();

  const WindowSignature signature_;
  Statement& statement_;
  Results& results_;
  Arguments row_;
  SqlCall sql_;
  uint32_t size_ = 0;
  uint32_t taken_ = 0;
};

}  // namespace vs::pg
