"""Joins of tracks with tracks, and of points with the nearest line."""

from dataclasses import replace

from scaling import Scaling
from tables import Table
from workload import Postgis, Workload, in_part

TRACKS = Table("tracks", lambda scale: 100_000 * scale, "track(id, scale) AS geom")
# Ten routes, each with a tenth of the tracks, so that no box or end point tells those of a route apart.
DENSE = Table(
    "dense_tracks",
    lambda scale: 20_000 * scale**0.5,
    "trip(id % 10, id, 64 + trunc(128 * draw(id, 'vertices'))::int, scale) AS geom",
)
ROADS = Table("roads", lambda scale: 10_000 * scale, "track(10 * id, scale) AS geom")
# Each crosses the whole square, so its box holds a good part of all the points.
DIAGONALS = Table(
    "diagonals",
    ROADS.size,
    "ST_MakeLine(ST_Point(400000 + 50000 * sqrt(scale) * draw(id, 'south end'), 5000000, 32633),"
    " ST_Point(400000 + 50000 * sqrt(scale) * draw(id, 'north end'), 5000000 + 50000 * sqrt(scale), 32633))"
    " AS geom",
)
FIXES = Table("fixes", lambda scale: 1_000_000 * scale, "dwelling(id, scale) AS geom")

_START = "ST_StartPoint({})"
# For each measure, a point of a curve that is no farther from that of a match, and one more cheap test.
# Only a single line has an end point.
_FILTERS = {
    "Frechet": (_START, "ST_DWithin(ST_EndPoint(geom), ST_EndPoint(probe), {0}) IS NOT FALSE"),
    "Hausdorff": (
        "ST_Point(ST_XMin({0}), ST_YMin({0}))",
        "geom @ ST_Expand(probe, {0}) AND probe @ ST_Expand(geom, {0})",
    ),
}

# Each search is in a function, because a LATERAL subquery that aggregates gets no parallel workers.
_FUNCTION = """
    CREATE INDEX IF NOT EXISTS {name}_index ON {table} USING gist ({key});
    ANALYZE {table};
    CREATE OR REPLACE FUNCTION {name}(own bigint, probe geometry) RETURNS float8[]
    LANGUAGE plpgsql STABLE PARALLEL SAFE COST 100000 SET max_parallel_workers_per_gather = 0
    SET plan_cache_mode = force_generic_plan AS $$ {body} $$"""

# OFFSET 0 keeps the distance from being computed before the cheap tests, or twice.
_WITHIN = """BEGIN RETURN ARRAY(
    SELECT gap FROM (SELECT ST_{measure}Distance(probe, geom) AS gap FROM {table}
                     WHERE {key} && ST_Expand({probe_key}, {distance}) AND {test} OFFSET 0) near
    WHERE gap <= {distance} ORDER BY gap); END"""

# Walks outward from the start, until starts are farther than the fifth best so far.
_FIVE_NEAREST = """
    DECLARE best float8[] = '{{}}'; other record;
    BEGIN
        FOR other IN SELECT geom, ST_StartPoint(geom) <-> ST_StartPoint(probe) AS at_start FROM {table}
                     WHERE id <> own ORDER BY 2 LOOP
            EXIT WHEN other.at_start > best[5];
            CONTINUE WHEN ST_Distance(ST_EndPoint(other.geom), ST_EndPoint(probe)) > best[5];
            best = ARRAY(SELECT unnest(best || ST_FrechetDistance(probe, other.geom)) ORDER BY 1 LIMIT 5);
        END LOOP;
        RETURN best;
    END"""


def _join(measure: str, a: Table, b: Table, arguments: str) -> str:
    return f"SELECT * FROM VS_{measure}JoinQuery({a.side}, {b.side}, {arguments})"


def _pairs(measure: str, a: Table, b: Table, distance: float) -> str:
    return _join(measure, a, b, str(distance)) + " WHERE a_id < b_id" * (a is b)


def _top_5(measure: str, table: Table) -> str:
    return _join(measure, table, table, "k => 5, exclude_same_id => true")


def _workload(name: str, work: str, a: Table, b: Table, query: str) -> Workload:
    floor = " UNION ALL ".join(f"SELECT sum(ST_NPoints(geom)) FROM {side.name}" for side in (a, b))
    return Workload(name, work, (a, b), query, "count(*), sum(distance)", floor)


def _with_search(workload: Workload, key: str, body: str, column: str = "distance") -> Workload:
    """PostGIS's function gives a column of the matches of one row, in order."""
    a, b = workload.tables
    name = workload.name.replace("/", "_")
    postgis = Postgis(
        query=f"SELECT id, nullif({name}(id, geom), '{{}}') FROM {a.name} WHERE {in_part('id')}",
        ours=f"SELECT a_id, array_agg({column} ORDER BY rank) FROM ({workload.query}) r GROUP BY a_id",
        keys=a.count,
        setup=_FUNCTION.format(name=name, table=b.name, key=key.format("geom"), body=body),
        targets={"3.3": 400} if name == "frechet_join" else {},
    )
    return replace(workload, postgis=postgis)


def within(measure: str, name: str, work: str, a: Table, b: Table, distance: float) -> Workload:
    key, test = _FILTERS[measure]
    body = _WITHIN.format(
        measure=measure,
        table=b.name,
        key=key.format("geom"),
        probe_key=key.format("probe"),
        distance=distance,
        test="id > own AND " * (a is b) + test.format(distance),
    )
    return _with_search(_workload(name, work, a, b, _pairs(measure, a, b, distance)), key, body)


def five_nearest(name: str, work: str, table: Table) -> Workload:
    ours = _workload(name, work, table, table, _top_5("Frechet", table))
    return _with_search(ours, _START, _FIVE_NEAREST.format(table=table.name))


def _nearest_line(lines: Table, work: str) -> Workload:
    """Compares the lines' ids: ST_Distance rounds in another way than ST_HausdorffDistance."""
    query = _join("Hausdorff", FIXES, lines, "k => 1, directed => true")
    body = f"BEGIN RETURN ARRAY(SELECT id::float8 FROM {lines.name} ORDER BY geom <-> probe LIMIT 1); END"
    ours = _workload(f"nearest_of_{lines.name}", work, FIXES, lines, query)
    return _with_search(ours, "geom", body, "b_id::float8")


_DENSE_WORK = "the five most alike for each of {0} tracks on ten routes"
_FRECHET_JOIN = within(
    "Frechet", "frechet_join", "{0} tracks with each other, within 60 m", TRACKS, TRACKS, 60
)
_FRECHET_DENSE = five_nearest("frechet_dense_top_5", _DENSE_WORK, DENSE)
_ROADS = _nearest_line(ROADS, "the nearest of {1} tracks for {0} points")

ON_THE_CPU = [
    _FRECHET_JOIN,
    within("Hausdorff", "hausdorff_join", "{0} tracks with each other, within 30 m", TRACKS, TRACKS, 30),
    five_nearest("frechet_top_5", "the five most alike for each of {0} tracks", TRACKS),
    _FRECHET_DENSE,
    _ROADS,
    _nearest_line(DIAGONALS, "the nearest of {1} long diagonals for {0} points"),
]

_HAUSDORFF_DENSE = _workload("hausdorff_dense_top_5", _DENSE_WORK, DENSE, DENSE, _top_5("Hausdorff", DENSE))

ON_THE_GPU = [
    *(replace(dense, postgis=None, over_cpu=3) for dense in (_FRECHET_DENSE, _HAUSDORFF_DENSE)),
    _FRECHET_JOIN,
    _ROADS,
]

# Of the same density, whatever the scale of the run.
_FEW = Table("few_tracks", lambda _: 5_000, "track(id, 0.05) AS geom")
_MANY = Table("many_tracks", lambda _: 50_000, "track(id, 0.5) AS geom")

SCALING = [
    Scaling("scaling/frechet_join", (_FEW, _MANY), lambda table: _pairs("Frechet", table, table, 60), 15),
    Scaling("scaling/hausdorff_top_5", (_FEW, _MANY), lambda table: _top_5("Hausdorff", table), 15),
]
