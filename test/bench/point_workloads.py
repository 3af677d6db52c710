"""Neighbour counts and nearest neighbours among points."""

from functools import partial

import against_scipy
from against_postgis import Workload
from rows_against_cpu import RowsWorkload
from tables import Table


def _points(name: str, geom: str) -> Table:
    return Table(name, lambda scale: 2_000_000 * scale, f"{geom} AS geom", order="geom")


# Coordinates are in the millions, as in any UTM zone.
POINTS = _points("points", "dwelling(id, scale)::geometry(Point, 32633)")
PROBES = Table("probes", POINTS.size, "dwelling(id + 1000000000, scale)::geometry(Point, 32633) AS geom")
WITH_OUTLIER = _points(
    "with_outlier", "CASE id WHEN 1 THEN ST_Point(1e12, -1e12, 32633) ELSE dwelling(id, scale) END"
)
WITH_PILE = _points("with_pile", "dwelling(CASE WHEN id < 20000 THEN 1 ELSE id END, scale)")
ON_GLOBE = _points(
    "on_globe", "ST_Point(360 * draw(id, 'east') - 180, asind(2 * draw(id, 'north') - 1), 4326)::geography"
)

# In a function, because a LATERAL subquery with a LIMIT gets no parallel workers.
_NEAREST_FUNCTION = """
    CREATE OR REPLACE FUNCTION nearest_in_{table}(probe geometry) RETURNS float8[]
    LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 AS $$ BEGIN
        RETURN ARRAY(SELECT gap FROM (SELECT geom <-> probe AS gap FROM {table} ORDER BY gap LIMIT 8) best
                     WHERE gap <= 100);
    END $$"""


def gist_index(table: Table) -> str:
    """The buffered build gives a tree that searches faster than the default's."""
    name = table.name
    return f"CREATE INDEX IF NOT EXISTS {name}_gist ON {name} USING gist (geom) WITH (buffering = on)"


def _counts(table: Table, radius: float) -> str:
    return f"SELECT id, VS_NeighborCount(geom, {radius}) OVER () AS n FROM {table.name}"


def _counts_floor(table: Table) -> str:
    return f"SELECT sum(n) FROM (SELECT count(geom) OVER () AS n FROM {table.name}) r"


def _nearest(probes: Table, table: Table) -> str:
    sides = ", ".join(f"'SELECT id, geom FROM {side.name}'" for side in (probes, table))
    return f"SELECT * FROM VS_DistanceJoinQuery({sides}, max_distance => 100, k => 8)"


def _nearest_floor(probes: Table, table: Table) -> str:
    """Seven rows a probe are a little fewer than the join gives."""
    return (
        f"SELECT count(*) + (SELECT count(geom) FROM {table.name})"
        f" FROM (SELECT generate_series(1, 7) FROM {probes.name} WHERE geom IS NOT NULL) r"
    )


def _count_workload(
    name: str, table: Table, radius: float, every: int, target: float | None = None
) -> Workload:
    pairs = (
        f"{table.name} a JOIN {table.name} b ON ST_DWithin(a.geom, b.geom, {radius}) WHERE a.id % {every} = 2"
    )
    return Workload(
        name=name,
        tables=(table,),
        setup=gist_index(table),
        ours=_counts(table, radius),
        postgis=f"SELECT a.id, count(*) - 1 FROM {pairs} GROUP BY a.id",
        postgis_timed=f"SELECT count(*) FROM {pairs} AND a.id <> b.id",
        floor=_counts_floor(table),
        targets={"3.3": target, "3.6": target} if target else {},
        postgis_does_part=True,
        is_batch=True,
    )


def _nearest_workload(
    name: str, probes: Table, table: Table, every: int, target: float | None = None
) -> Workload:
    part = f"FROM {probes.name} WHERE id % {every} = 2"
    rows, gaps = _nearest(probes, table), f"nearest_in_{table.name}(geom)"
    return Workload(
        name=name,
        tables=(probes, table),
        setup=f"{gist_index(table)}; {_NEAREST_FUNCTION.format(table=table.name)}",
        ours=f"SELECT a_id, array_agg(distance ORDER BY rank) FROM ({rows}) r GROUP BY a_id",
        ours_timed=f"SELECT sum(distance) FROM ({rows}) r",
        postgis=f"SELECT * FROM (SELECT id, {gaps} gaps {part} OFFSET 0) r WHERE gaps <> '{{}}'",
        postgis_timed=f"SELECT sum(cardinality({gaps})) {part}",
        floor=_nearest_floor(probes, table),
        targets={"3.3": target, "3.6": target} if target else {},
        postgis_does_part=True,
        is_batch=True,
    )


def _gpu_count(name: str, radius: float, over_cpu: float | None, over_scipy: float) -> RowsWorkload:
    query = _counts(POINTS, radius)
    return RowsWorkload(
        name=name,
        tables=(POINTS,),
        query=query,
        summary="sum(n)",
        floor=_counts_floor(POINTS),
        target=over_cpu,
        outsider=partial(against_scipy.count, table=POINTS, radius=radius, ours=query, target=over_scipy),
    )


# Every tenth id is a point in the countryside, so a fair part takes a step that is prime to ten.
AGAINST_POSTGIS = [
    _count_workload("neighbor_count", POINTS, 100, every=7, target=60),
    _nearest_workload("nearest_8_within", PROBES, POINTS, every=7, target=10),
    _count_workload("skewed_count/far_outlier", WITH_OUTLIER, 100, every=23),
    _count_workload("skewed_count/one_place", WITH_PILE, 100, every=499),
    _count_workload("skewed_count/radius_0", POINTS, 0, every=7),
    _count_workload("skewed_count/all_in_reach", POINTS, 1e6, every=9973),
    _nearest_workload("skewed_nearest/far_outlier", PROBES, WITH_OUTLIER, every=23),
    _nearest_workload("skewed_nearest/one_place", WITH_PILE, WITH_PILE, every=499),
    _count_workload("globe_count/200_km", ON_GLOBE, 200e3, every=47),
    _count_workload("globe_count/10000_km", ON_GLOBE, 10_000e3, every=19_997),
]

ON_THE_GPU = [
    _gpu_count("neighbor_count", 100, over_cpu=None, over_scipy=1),
    _gpu_count("neighbor_count_1000", 1000, over_cpu=2, over_scipy=5),
    RowsWorkload(
        name="nearest_8_within",
        tables=(PROBES, POINTS),
        query=_nearest(PROBES, POINTS),
        summary="sum(distance)",
        floor=_nearest_floor(PROBES, POINTS),
        target=None,
        outsider=partial(
            against_scipy.nearest, probes=PROBES, table=POINTS, k=8, radius=100, ours=_nearest(PROBES, POINTS)
        ),
    ),
]
