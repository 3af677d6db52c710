#include "pg/window_partition.h"

#include <array>
#include <new>

#include "core/buffer.h"
#include "core/join.h"

extern "C" {
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>
#include <utils/datum.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <windowapi.h>
}

namespace vs::pg {
namespace {

struct ArgumentTraits {
  bool depends_on_row;
  bool is_by_value;
  int16 length;
};

WindowObject window_of(const Arguments& args) { return reinterpret_cast<WindowObject>(args.info()->context); }

}  // namespace

// What the partitions of one call in a statement share. It lies in the statement's memory.
struct WindowPartition::Statement {
  std::array<ArgumentTraits, FUNC_MAX_ARGS> traits;
  int row_arguments;  // those from here on are the same for all rows
  FunctionCallInfo row;
  MemoryContext row_memory;  // for what the arguments' expressions allocate
  CallSummary total;
  const Results* results;  // of the current partition
};

WindowPartition::Statement& WindowPartition::statement_of(const Arguments& args) {
  FmgrInfo* const function = args.info()->flinfo;
  if (function->fn_extra != nullptr) return *static_cast<Statement*>(function->fn_extra);
  return *call_server([&] {
    auto* statement = new (MemoryContextAlloc(function->fn_mcxt, sizeof(Statement))) Statement{};
    statement->total.function = args.function();
    statement->row_memory =
        AllocSetContextCreateInternal(function->fn_mcxt, "vibespatial row", ALLOCSET_SMALL_SIZES);
    statement->row = static_cast<FunctionCallInfo>(
        MemoryContextAlloc(function->fn_mcxt, SizeForFunctionCallInfo(args.size())));
    *statement->row = *args.info();
    // The planner has put named arguments in order and filled in the defaults.
    const List* expressions = reinterpret_cast<WindowFunc*>(function->fn_expr)->args;
    for (int i = 0; i < args.size(); ++i) {
      auto* expression = static_cast<Node*>(list_nth(expressions, i));
      ArgumentTraits& traits = statement->traits[i];
      traits.depends_on_row = contain_var_clause(expression) || contain_volatile_functions(expression);
      if (traits.depends_on_row) statement->row_arguments = i + 1;
      get_typlenbyval(exprType(expression), &traits.length, &traits.is_by_value);
    }
    function->fn_extra = statement;
    return statement;
  });
}

const WindowPartition::Results& WindowPartition::results_of(const Arguments& args, WindowSignature signature,
                                                            Compute compute) {
  Statement& statement = statement_of(args);
  if (position(args) > 0 && statement.results != nullptr) return *statement.results;
  auto* const results = static_cast<Results*>(
      call_server([&] { return WinGetPartitionLocalMemory(window_of(args), sizeof(Results)); }));
  WindowPartition partition(args, signature, *results);
  compute(partition);
  partition.publish();
  return *(statement.results = results);
}

int64_t WindowPartition::position(const Arguments& args) { return WinGetCurrentPosition(window_of(args)); }

WindowPartition::WindowPartition(const Arguments& args, WindowSignature signature, Results& results)
    : signature_(signature),
      statement_(statement_of(args)),
      results_(results),
      row_(statement_.row, args.function()),
      sql_(args.function()) {
  sql_.summary() = statement_.total;
  const Stopwatch stopwatch(sql_.summary().gathering);
  const int64_t rows = call_server([&] {
    for (int i = 0; i < args.size(); ++i) {
      const ArgumentTraits& traits = statement_.traits[i];
      if (signature[i] == kEachRow && traits.depends_on_row) continue;
      NullableDatum& argument = statement_.row->args[i];
      argument.value = WinGetFuncArgCurrent(window_of(args), i, &argument.isnull);
      // A subquery frees its value when it runs for the next row.
      if (traits.depends_on_row && !argument.isnull) {
        argument.value = datumCopy(argument.value, traits.is_by_value, traits.length);
      }
    }
    return WinGetPartitionRowCount(window_of(args));
  });
  if (static_cast<uint64_t>(rows) > kMaxJoinRows) {
    throw Error(Cause::kLimit, concat("partition has too many rows in ", args.function()),
                concat("It has ", rows, ", and the limit is ", kMaxJoinRows, "."),
                "Split it with PARTITION BY, between rows that need not see each other.");
  }
  size_ = rows;
  results.slots = static_cast<uint32_t*>(allocate(size_ * sizeof(uint32_t)));
}

// Each fetch frees the tuple of the one before, so the first argument comes last.
void WindowPartition::fetch(uint32_t row) {
  constexpr uint64_t kCostOfRow = 100;
  sql_.interrupts().spend(kCostOfRow);
  const char* const varying = call_server([&]() -> const char* {
    MemoryContextReset(statement_.row_memory);
    MemoryContext outer = MemoryContextSwitchTo(statement_.row_memory);
    const char* name = nullptr;
    for (int i = statement_.row_arguments - 1; i >= 0 && name == nullptr; --i) {
      const ArgumentTraits& traits = statement_.traits[i];
      if (!traits.depends_on_row) continue;
      NullableDatum given{};
      given.value = WinGetFuncArgInPartition(window_of(row_), i, static_cast<int>(row), WINDOW_SEEK_HEAD,
                                             false, &given.isnull, nullptr);
      NullableDatum& argument = statement_.row->args[i];
      if (signature_[i] == kEachRow) {
        argument = given;
      } else if (given.isnull != argument.isnull ||
                 (!given.isnull &&
                  !datum_image_eq(given.value, argument.value, traits.is_by_value, traits.length))) {
        name = signature_[i];
      }
    }
    MemoryContextSwitchTo(outer);
    return name;
  });
  if (varying != nullptr) {
    throw BadValue(
        Cause::kInvalidParameter, concat(varying, " must be constant in a partition in ", row_.function()),
        "has a different value.",
        "Give a constant. If rows with different values need not see each other, add it to PARTITION BY.");
  }
}

// The budget ends before the partition does, so nothing is given back to it.
void* WindowPartition::allocate(size_t bytes) {
  sql_.memory().take(bytes);
  void* const block =
      call_server([&] { return MemoryContextAllocHuge(GetMemoryChunkContext(&results_), bytes); });
  prefer_huge_pages(block, bytes);
  return block;
}

void WindowPartition::publish() {
  CallSummary& summary = sql_.summary();
  summary.a_rows += size_;
  summary.b_rows += taken_;
  summary.result_rows += size_;
  sql_.publish();
  statement_.total = summary;
}

}  // namespace vs::pg
