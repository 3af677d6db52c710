#pragma once

#include <array>

#include "pg/function.h"

extern "C" {
#include <funcapi.h>
#include <utils/tuplestore.h>
}

namespace vs::pg {

// The rows of a function that returns them all at once. PostgreSQL keeps them, on disk beyond its work_mem.
class ResultTable {
 public:
  explicit ResultTable(const Arguments& args)
      : result_(reinterpret_cast<ReturnSetInfo*>(args.info()->resultinfo)) {
    // Looking the columns up would leave some memory behind until the end of the query, at every call.
    call_server([&] { InitMaterializedSRF(args.info(), MAT_SRF_USE_EXPECTED_DESC); });
  }

  // Each field is a NullableDatum, and is copied.
  template <class... Fields>
  void add_row(Fields... fields) {
    std::array values{fields.value...};
    std::array nulls{fields.isnull...};
    call_server(
        [&] { tuplestore_putvalues(result_->setResult, result_->setDesc, values.data(), nulls.data()); });
  }

 private:
  ReturnSetInfo* result_;
};

inline NullableDatum non_null(Datum datum) { return {datum, false}; }

}  // namespace vs::pg
