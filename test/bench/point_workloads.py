"""Neighbour counts and nearest neighbours among points."""

from dataclasses import replace

from tables import Table
from workload import KdTree, Postgis, Workload, in_part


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
    LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 SET max_parallel_workers_per_gather = 0
    SET plan_cache_mode = force_generic_plan AS $$ BEGIN
        RETURN ARRAY(SELECT gap FROM ({search} ORDER BY gap LIMIT 8) best WHERE gap <= {radius});
    END $$"""
_SEARCHES = {
    2: "SELECT geom <-> probe AS gap FROM {table}",
    3: "SELECT ST_3DDistance(geom, probe) AS gap FROM {table} WHERE geom && ST_Expand(probe, {radius})",
}
# Ground is nearly flat, so in three dimensions too the index of two is the faster one.
_NEAR = {
    2: "ST_DWithin(a.geom, b.geom, {radius})",
    3: "b.geom && ST_Expand(a.geom, {radius}) AND ST_3DDistance(a.geom, b.geom) <= {radius}",
}
_SPACE = {2: "", 3: ", dims => 3"}


def gist_index(table: Table) -> str:
    """The buffered build gives a tree that searches faster than the default's."""
    name = table.name
    return f"CREATE INDEX IF NOT EXISTS {name}_gist ON {name} USING gist (geom) WITH (buffering = on)"


def on_both_releases(target: float) -> dict[str, float]:
    return {"3.3": target, "3.6": target}


def window_floor(table: Table, window: str = "") -> str:
    return f"SELECT sum(n) FROM (SELECT count(geom) OVER ({window}) AS n FROM {table.name}) r"


def count(name: str, work: str, table: Table, radius: float, dims: int = 2, target: float = 1) -> Workload:
    query = f"SELECT id, VS_NeighborCount(geom, {radius}{_SPACE[dims]}) OVER () AS n FROM {table.name}"
    pairs = (
        f"{table.name} a JOIN {table.name} b ON {_NEAR[dims].format(radius=radius)} WHERE {in_part('a.id')}"
    )
    postgis = Postgis(
        query=f"SELECT a.id, count(*) - 1 FROM {pairs} GROUP BY a.id",
        ours=query,
        keys=table.count,
        timed=f"SELECT count(*) FROM {pairs} AND a.id <> b.id",
        setup=gist_index(table),
        targets=on_both_releases(target),
    )
    return Workload(name, work, (table,), query, "sum(n)", window_floor(table), postgis=postgis)


def nearest_8(
    name: str, work: str, probes: Table, table: Table, radius: float, dims: int = 2, target: float = 1
) -> Workload:
    query = f"SELECT * FROM VS_DistanceJoinQuery({probes.side}, {table.side}, {radius}, 8{_SPACE[dims]})"
    function = _NEAREST_FUNCTION.replace("{search}", _SEARCHES[dims]).format(table=table.name, radius=radius)
    postgis = Postgis(
        query=f"SELECT id, nullif(nearest_in_{table.name}(geom), '{{}}')"
        f" FROM {probes.name} WHERE {in_part('id')}",
        ours=f"SELECT a_id, array_agg(distance ORDER BY rank) FROM ({query}) r"
        f" WHERE {in_part('a_id')} GROUP BY a_id",
        keys=probes.count,
        setup=f"{gist_index(table)}; {function}",
        targets=on_both_releases(target),
    )
    # Seven rows a probe are a little fewer than the join gives.
    floor = (
        f"SELECT count(*) + (SELECT count(geom) FROM {table.name})"
        f" FROM (SELECT generate_series(1, 7) FROM {probes.name} WHERE geom IS NOT NULL) r"
    )
    return Workload(name, work, (probes, table), query, "sum(distance)", floor, postgis=postgis)


_COUNT = count("neighbor_count", "{0} points, others within 100 m", POINTS, 100, target=60)
_NEAREST = nearest_8("nearest_8_within", "{0} probes, 8 nearest within 100 m", PROBES, POINTS, 100, target=10)
_WIDE_COUNT = count("neighbor_count_1000", "{0} points, others within 1,000 m", POINTS, 1000)

ON_THE_CPU = [
    replace(_COUNT, kd_tree=KdTree(100)),
    replace(_NEAREST, kd_tree=KdTree(100, k=8)),
    count("skewed_count/far_outlier", "{0} points, one of them far away", WITH_OUTLIER, 100),
    count("skewed_count/one_place", "{0} points, 20,000 in one place", WITH_PILE, 100),
    count("skewed_count/radius_0", "{0} points, a radius of 0", POINTS, 0),
    count("skewed_count/all_in_reach", "{0} points, all in reach", POINTS, 1e6),
    nearest_8("skewed_nearest/far_outlier", "{1} points, one of them far away", PROBES, WITH_OUTLIER, 100),
    nearest_8("skewed_nearest/one_place", "{1} points, 20,000 in one place", WITH_PILE, WITH_PILE, 100),
    count("globe_count/200_km", "{0} points on the spheroid, within 200 km", ON_GLOBE, 200e3),
    count("globe_count/10000_km", "{0} points on the spheroid, within 10,000 km", ON_GLOBE, 10_000e3),
]

# PostGIS's index alone takes longer to build than all of these.
ON_THE_GPU = [
    replace(_COUNT, postgis=None, kd_tree=KdTree(100, target=1)),
    replace(_WIDE_COUNT, postgis=None, kd_tree=KdTree(1000, target=5), over_cpu=2),
    replace(_NEAREST, postgis=None, kd_tree=KdTree(100, k=8, target=1)),
]
