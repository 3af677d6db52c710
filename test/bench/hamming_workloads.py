"""The best match of each of many 256-bit descriptors."""

from against_postgis import Workload
from rows_against_cpu import RowsWorkload
from tables import Table

_BITS = " || ".join(f"hashint8extended(id, {seed})::bit(64)" for seed in range(15, 19))
_COLUMNS = f"({_BITS})::bit(256) AS bits"

DESCRIPTORS = Table("descriptors", lambda scale: 1_000_000 * scale, _COLUMNS)
# The first of the descriptors, so each has to be kept from matching itself.
QUERIES = Table("queries", lambda _: 20_000, _COLUMNS, fillfactor=10)
MANY_QUERIES = Table("many_queries", lambda scale: 100_000 * scale, _COLUMNS)

# In a function, because a subquery with an aggregate gets no parallel workers.
_BEST_FUNCTION = """
    CREATE OR REPLACE FUNCTION least_difference(query_id int8, query bit) RETURNS int8
    LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1000000
    SET max_parallel_workers_per_gather = 0 SET plan_cache_mode = force_generic_plan AS $$ BEGIN
        RETURN (SELECT min(bit_count(query # bits)) FROM descriptors WHERE id <> query_id);
    END $$"""


def _matches(queries: Table) -> str:
    sides = ", ".join(f"'SELECT id, bits FROM {side.name}'" for side in (queries, DESCRIPTORS))
    return f"VS_HammingJoinQuery({sides}, exclude_same_id => true)"


def _floor(queries: Table) -> str:
    return f"SELECT count(bits) + (SELECT count(bits) FROM descriptors) FROM {queries.name}"


AGAINST_POSTGIS = [
    Workload(
        name="hamming_match",
        tables=(QUERIES, DESCRIPTORS),
        setup=_BEST_FUNCTION,
        ours=f"SELECT a_id, distance FROM {_matches(QUERIES)}",
        postgis="SELECT id, least_difference(id, bits) FROM queries WHERE id % 100 = 0",
        floor=_floor(QUERIES),
        targets={"3.3": 200, "3.6": 200},
        postgis_does_part=True,
        is_batch=True,
    )
]

ON_THE_GPU = [
    RowsWorkload(
        name="hamming_match",
        tables=(MANY_QUERIES, DESCRIPTORS),
        query=f"SELECT * FROM {_matches(MANY_QUERIES)}",
        summary="sum(distance)",
        floor=_floor(MANY_QUERIES),
        target=5,
    )
]
