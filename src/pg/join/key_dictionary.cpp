#include "pg/join/key_dictionary.h"

#include <algorithm>
#include <cstring>

#include "core/join.h"
#include "pg/detoasted.h"
#include "pg/join/keys.h"
#include "pg/owned_by_context.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <catalog/pg_type.h>
#include <common/hashfn.h>
#include <parser/parse_coerce.h>
#include <utils/datum.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/typcache.h>
}

namespace vs::pg {
namespace {

constexpr uint32_t kFreeSlot = kForeignGroup;

// The type cache cannot vouch for the fields of a ROW(), whose hash function checks them itself.
Oid hash_function(Oid type) {
  return type == RECORDOID ? F_HASH_RECORD : lookup_type_cache(type, TYPECACHE_HASH_PROC)->hash_proc;
}

// The type of the = operator that the parser would pick.
Oid common_type(Oid a, Oid b) {
  if (is_integer_type(a) && is_integer_type(b)) return INT8OID;
  if (a == b) return a;
  const auto becomes = [](Oid from, Oid to) { return can_coerce_type(1, &from, &to, COERCION_IMPLICIT); };
  const auto either_is = [&](Oid type) { return a == type || b == type; };
  const bool a_becomes_b = becomes(a, b);
  const bool b_becomes_a = becomes(b, a);
  if (!a_becomes_b && !b_becomes_a) return InvalidOid;
  if (either_is(FLOAT4OID)) return FLOAT8OID;
  if (a_becomes_b != b_becomes_a) return a_becomes_b ? b : a;
  return either_is(TEXTOID) ? TEXTOID : either_is(BPCHAROID) ? BPCHAROID : a;
}

bool is_deterministic(Oid collation) { return get_collation_isdeterministic(collation); }

// As in an expression, any other collation overrides the default.
Oid common_collation(Oid a, Oid b) {
  const auto is_default = [](Oid given) { return !OidIsValid(given) || given == DEFAULT_COLLATION_OID; };
  if (is_default(a)) return is_default(b) ? DEFAULT_COLLATION_OID : b;
  if (is_default(b) || a == b || (is_deterministic(a) && is_deterministic(b))) return a;
  ereport(
      ERROR, errcode(ERRCODE_COLLATION_MISMATCH), errmsg("the sides have unlike collations"),
      errdetail("Side a has \"%s\", and side b has \"%s\".", get_collation_name(a), get_collation_name(b)),
      errhint("Give both columns the same COLLATE clause."));
}

}  // namespace

bool is_hashable(Oid type) {
  return OidIsValid(call_server([&] { return hash_function(type); }));
}

std::optional<KeyColumn> compared_as(KeyColumn a, KeyColumn b) {
  const Oid type = call_server([&] { return common_type(a.type, b.type); });
  if (!OidIsValid(type)) return std::nullopt;
  return KeyColumn{type, call_server([&] { return common_collation(a.collation, b.collation); })};
}

bool is_equality_bytewise(KeyColumn a, KeyColumn b) {
  if (key_family(a.type) != KeyFamily::kText) return true;
  const KeyColumn column = compared_as(a, b).value_or(a);
  // Beside char(n), a varchar loses its trailing spaces too.
  if (column.type == BPCHAROID && a.type != b.type) return false;
  return call_server([&] { return is_deterministic(column.collation); });
}

KeyDictionary::KeyDictionary(KeyColumn a, KeyColumn b, const Call& call)
    : column_(compared_as(a, b).value_or(a)),
      from_a_(a.type, column_.type),
      from_b_(b.type, column_.type),
      interrupts_(call.monitor),
      memory_(call.memory) {
  call_server([&] {
    get_typlenbyval(column_.type, &length_, &is_by_value_);
    fmgr_info(hash_function(column_.type), &hash_);
    fmgr_info(get_opcode(lookup_type_cache(column_.type, TYPECACHE_EQ_OPR)->eq_opr), &equal_);
    scratch_ = AllocSetContextCreate(CurrentMemoryContext, "vibespatial key", ALLOCSET_SMALL_SIZES);
  });
  double_slots();
}

uint32_t KeyDictionary::add(Datum b_key) {
  if (2 * entries_.size() == slots_.size()) double_slots();
  Entry entry = hashed(from_b_(b_key));
  uint32_t& slot = slot_of(entry);
  if (slot != kFreeSlot) return slot;
  if (!is_by_value_) {
    const size_t offset = stored_.size();
    const size_t size = datumGetSize(entry.key, false, length_);
    stored_.resize(offset + MAXALIGN(size));
    std::memcpy(&stored_[offset], DatumGetPointer(entry.key), size);
    entry.key = offset;
  }
  entries_.push_back(entry);
  return slot = entries_.size() - 1;
}

uint32_t KeyDictionary::find(Datum a_key) { return slot_of(hashed(from_a_(a_key))); }

// The server's hash of a bigint folds its halves together, so keys such as (x << 32) + y would collide.
KeyDictionary::Entry KeyDictionary::hashed(Datum key) {
  if (column_.type == INT8OID) return {key, murmurhash32(key ^ murmurhash32(key >> 32))};
  const InContext in_scratch(scratch_);
  const Entry entry = call_server([&] {
    MemoryContextReset(scratch_);
    if (length_ == -1) key = PointerGetDatum(detoast(varlena_of(key)));
    return Entry{key, DatumGetUInt32(FunctionCall1Coll(&hash_, column_.collation, key))};
  });
  interrupts_.spend(datumGetSize(key, is_by_value_, length_));
  return entry;
}

uint32_t& KeyDictionary::slot_of(const Entry& wanted) {
  const auto is_wanted = [&](const Entry& entry) {
    if (entry.hash != wanted.hash) return false;
    if (column_.type == INT8OID) return entry.key == wanted.key;
    const Datum key = is_by_value_ ? entry.key : PointerGetDatum(&stored_[entry.key]);
    const InContext in_scratch(scratch_);
    return call_server(
        [&] { return DatumGetBool(FunctionCall2Coll(&equal_, column_.collation, key, wanted.key)); });
  };
  for (size_t i = wanted.hash;; ++i) {
    interrupts_.spend(32);
    uint32_t& slot = slots_[i & (slots_.size() - 1)];
    if (slot == kFreeSlot || is_wanted(entries_[slot])) return slot;
  }
}

void KeyDictionary::double_slots() {
  slots_.resize(std::max<size_t>(2 * slots_.size(), 16));
  for (uint32_t& slot : slots_) {
    interrupts_.spend(1);
    slot = kFreeSlot;
  }
  for (uint32_t number = 0; number < entries_.size(); ++number) {
    interrupts_.spend(32);
    size_t i = entries_[number].hash;
    while (slots_[i & (slots_.size() - 1)] != kFreeSlot) ++i;
    slots_[i & (slots_.size() - 1)] = number;
  }
}

}  // namespace vs::pg
