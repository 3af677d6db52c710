#include "pg/search_box.h"

#include "core/coordinate.h"
#include "core/curve_batch.h"
#include "core/curve_sketches.h"
#include "pg/detoasted.h"
#include "pg/function.h"
#include "pg/sql_call.h"

extern "C" {
#include <lib/stringinfo.h>
#include <libpq/pqformat.h>
#include <utils/lsyscache.h>
}

namespace vs::pg {
namespace {

constexpr double kBeyondAll = 4 * kMaxCoordinate;
constexpr Box<double> kWholePlane{{-kBeyondAll, -kBeyondAll}, {kBeyondAll, kBeyondAll}};

// The margin is for the rounding of distances, of densified samples and of stroked arcs, and for underflow.
Box<double> expanded(Box<double> box, double distance) {
  const double reach = distance + 0x1p-30 * (distance + magnitude(box)) + 1e-150;
  return {{box.low.x - reach, box.low.y - reach}, {box.high.x + reach, box.high.y + reach}};
}

// The diagonal has the same box, and is the shortest geometry that does.
Datum diagonal_of(Box<double> box, Oid geometry_type) {
  return call_server([&] {
    constexpr uint8 kBigEndian = 0;
    constexpr uint32 kLineString = 2;
    StringInfoData wkb;
    initStringInfo(&wkb);
    pq_sendint8(&wkb, kBigEndian);
    pq_sendint32(&wkb, kLineString);
    pq_sendint32(&wkb, 2);
    for (const double value : {box.low.x, box.low.y, box.high.x, box.high.y}) pq_sendfloat8(&wkb, value);
    Oid receive = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeBinaryInputInfo(geometry_type, &receive, &parameter);
    return OidReceiveFunctionCall(receive, &wkb, parameter, -1);
  });
}

}  // namespace

std::optional<Box<double>> search_box(Datum geometry, double distance) {
  if (!(distance >= 0 && distance < kBeyondAll)) return kWholePlane;
  const Detoasted value(geometry);
  SqlCall sql("_vs_search_box");
  CurveBatch curve(sql.memory());
  try {
    curve.add(SerializedGeometry(value.bytes()), sql.pulse());
  } catch (const BadValue&) {
    return kWholePlane;
  }
  if (curve.view().total_samples() == 0) return std::nullopt;
  const Extent<2> box = sketch_probe<2>(curve.view(), 0, sql.pulse()).box;
  return expanded({{box.low[0], box.low[1]}, {box.high[0], box.high[1]}}, distance);
}

VS_FUNCTION(vs_search_box, "_vs_search_box") {
  const auto box = search_box(args.datum(0), args.float8(1, "max_distance"));
  if (!box) return args.null_result();
  return diagonal_of(*box, call_server([&] { return get_func_rettype(args.info()->flinfo->fn_oid); }));
}

}  // namespace vs::pg
