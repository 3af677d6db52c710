#include "pg/join/query_rows.h"

#include <utility>

#include "core/error.h"
#include "pg/join/keys.h"
#include "pg/types.h"

extern "C" {
#include <executor/executor.h>
#include <utils/snapmgr.h>
}

namespace vs::pg {

QueryRows::QueryRows(const SideQuery& query) : query_(query) {
  receiver_.base = {receive, None_Receiver->rStartup, None_Receiver->rShutdown, None_Receiver->rDestroy,
                    DestTuplestore};
  query_.call([&] {
    execution_ = CreateQueryDesc(query_.plan(), query_.text(), GetActiveSnapshot(), InvalidSnapshot,
                                 &receiver_.base, query_.params(), nullptr, 0);
    // A SELECT fires none, and the level that they would need cannot stay open between rows.
    ExecutorStart(execution_, EXEC_FLAG_SKIP_TRIGGERS);
  });
  check_columns();
}

void QueryRows::check_columns() {
  TupleDesc description = execution_->tupDesc;
  const auto refuse = [&](const std::string& fault, const char* hint) {
    throw Error(Cause::kWrongType, concat(query_.name(), " has the wrong columns in ", query_.function()),
                fault, hint);
  };
  if (description->natts != 2 && description->natts != 3) {
    refuse(concat("It has ", description->natts, "."), "Select an id, a value and, if you like, a group.");
  }
  const auto type_of = [&](int i) { return base_type(TupleDescAttr(description, i)->atttypid); };
  columns_ = {type_of(0), type_of(1), description->natts == 3 ? type_of(2) : InvalidOid};
  if (key_family(columns_.id) != KeyFamily::kInteger) {
    refuse(concat("Its first column, the id, is of type ", type_name(columns_.id), "."),
           "A query's id is an integer. For text or uuid ids use the array form, with array_agg.");
  }
  if (OidIsValid(columns_.group) && !key_family(columns_.group)) {
    refuse(concat("Its third column, the group, is of type ", type_name(columns_.group), "."),
           "A group is an integer, text or uuid. Cast it to one.");
  }
}

bool QueryRows::read(RowSink& sink) {
  receiver_.sink = &sink;
  receiver_.wants_more = true;
  // Any limit keeps the executor from taking this for the query's only run.
  const uint64 limit = query_.reading() == SideQuery::Reading::kAtOnce ? 0 : PG_UINT64_MAX;
  query_.call([&] {
    PushActiveSnapshot(execution_->snapshot);
#if PG_VERSION_NUM >= 180000
    ExecutorRun(execution_, ForwardScanDirection, limit);
#else
    ExecutorRun(execution_, ForwardScanDirection, limit, limit == 0);
#endif
    PopActiveSnapshot();
  });
  if (receiver_.wants_more) close();
  return !receiver_.wants_more;
}

bool QueryRows::receive(TupleTableSlot* slot, DestReceiver* self) {
  auto& receiver = *reinterpret_cast<Receiver*>(self);
  slot_getallattrs(slot);
  const auto column = [&](int i) {
    return i < slot->tts_nvalid ? NullableDatum{slot->tts_values[i], slot->tts_isnull[i]} : NullableDatum{};
  };
  called_by_server([&] { receiver.wants_more = receiver.sink->take({column(0), column(1), column(2)}); });
  return receiver.wants_more;
}

void QueryRows::close() {
  QueryDesc* const execution = std::exchange(execution_, nullptr);
  if (execution == nullptr) return;
  query_.call([&] {
    PushActiveSnapshot(execution->snapshot);
    ExecutorFinish(execution);
    ExecutorEnd(execution);
    PopActiveSnapshot();
    FreeQueryDesc(execution);
  });
}

}  // namespace vs::pg
