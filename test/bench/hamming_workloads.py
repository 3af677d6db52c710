"""The best match of each of many 256-bit descriptors."""

from dataclasses import replace

from point_workloads import on_both_releases
from tables import Table
from workload import Postgis, Workload, in_part

_BITS = " || ".join(f"hashint8extended(id, {seed})::bit(64)" for seed in range(15, 19))
_COLUMNS = f"({_BITS})::bit(256) AS bits"

DESCRIPTORS = Table("descriptors", lambda scale: 1_000_000 * scale, _COLUMNS)
# The first of the descriptors, so each has to be kept from matching itself.
QUERIES = Table("queries", lambda _: 20_000, _COLUMNS, fillfactor=10)
MANY_QUERIES = Table("many_queries", lambda scale: 100_000 * scale, _COLUMNS, fillfactor=10)

# In a function, because a subquery with an aggregate gets no parallel workers.
_BEST_FUNCTION = """
    CREATE OR REPLACE FUNCTION least_difference(query_id int8, query bit) RETURNS int8
    LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1000000
    SET max_parallel_workers_per_gather = 0 SET plan_cache_mode = force_generic_plan AS $$ BEGIN
        RETURN (SELECT min(bit_count(query # bits)) FROM descriptors WHERE id <> query_id);
    END $$"""


def _match(queries: Table) -> Workload:
    sides = ", ".join(f"'SELECT id, bits FROM {side.name}'" for side in (queries, DESCRIPTORS))
    query = f"SELECT * FROM VS_HammingJoinQuery({sides}, exclude_same_id => true)"
    postgis = Postgis(
        query=f"SELECT id, least_difference(id, bits) FROM {queries.name} WHERE {in_part('id')}",
        ours=f"SELECT a_id, distance FROM ({query}) r",
        keys=queries.count,
        setup=_BEST_FUNCTION,
        targets=on_both_releases(200),
    )
    floor = f"SELECT count(bits) + (SELECT count(bits) FROM descriptors) FROM {queries.name}"
    work = "{0} against {1} of 256 bits; the peer is `bit_count`"
    return Workload(
        "hamming_match", work, (queries, DESCRIPTORS), query, "sum(distance)", floor, postgis=postgis
    )


ON_THE_CPU = [_match(QUERIES)]
ON_THE_GPU = [replace(_match(MANY_QUERIES), over_cpu=5)]
