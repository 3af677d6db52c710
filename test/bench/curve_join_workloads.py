"""Joins of tracks with tracks, and of points with the nearest line."""

from against_postgis import Workload
from rows_against_cpu import RowsWorkload
from scaling import Scaling
from tables import Table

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
_CORNER = "ST_Point(ST_XMin({0}), ST_YMin({0}))"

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
                     WHERE {key} && ST_Expand({probe_key}, {distance}) AND id > own AND {test} OFFSET 0) near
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
    sides = f"'SELECT id, geom FROM {a.name}', 'SELECT id, geom FROM {b.name}'"
    return f"SELECT * FROM VS_{measure}JoinQuery({sides}, {arguments})"


def _floor(a: Table, b: Table) -> str:
    return " UNION ALL ".join(f"SELECT sum(ST_NPoints(geom)) FROM {side.name}" for side in (a, b))


def _self_join(
    name: str, table: Table, ours: str, key: str, body: str, every: int, targets: dict[str, float]
) -> Workload:
    """Compares each track's distances, in order."""
    part = f"SELECT id, {name}(id, geom) AS gaps FROM {table.name} WHERE id % {every} = 0 OFFSET 0"
    return Workload(
        name=name,
        tables=(table,),
        setup=_FUNCTION.format(name=name, table=table.name, key=key.format("geom"), body=body),
        ours=f"SELECT a_id, array_agg(distance ORDER BY rank) FROM ({ours}) r GROUP BY a_id",
        ours_timed=f"SELECT count(*), sum(distance) FROM ({ours}) r",
        postgis=f"SELECT * FROM ({part}) r WHERE gaps <> '{{}}'",
        floor=_floor(table, table),
        targets=targets,
        postgis_does_part=True,
        is_batch=True,
    )


def _pairs(measure: str, table: Table, distance: float) -> str:
    return f"{_join(measure, table, table, str(distance))} WHERE a_id < b_id"


def _within(measure: str, distance: float, key: str, test: str, targets: dict[str, float]) -> Workload:
    body = _WITHIN.format(
        measure=measure,
        table=TRACKS.name,
        key=key.format("geom"),
        probe_key=key.format("probe"),
        distance=distance,
        test=test.format(distance),
    )
    # A step that is prime to ten takes each place in a route's ten tracks equally often.
    ours = _pairs(measure, TRACKS, distance)
    return _self_join(f"{measure.lower()}_join", TRACKS, ours, key, body, 3, targets)


def _top_5(measure: str, table: Table) -> str:
    return _join(measure, table, table, "k => 5, exclude_same_id => true")


def _five_nearest(name: str, table: Table, every: int) -> Workload:
    body = _FIVE_NEAREST.format(table=table.name)
    return _self_join(name, table, _top_5("Frechet", table), _START, body, every, {})


def _nearest_lines(lines: Table) -> str:
    return _join("Hausdorff", FIXES, lines, "k => 1, directed => true")


def _nearest_line(lines: Table, every: int) -> Workload:
    """Compares the lines' ids: ST_Distance rounds in another way than ST_HausdorffDistance."""
    name = f"nearest_of_{lines.name}"
    body = f"BEGIN RETURN ARRAY(SELECT id::float8 FROM {lines.name} ORDER BY geom <-> probe LIMIT 1); END"
    return Workload(
        name=name,
        tables=(FIXES, lines),
        setup=_FUNCTION.format(name=name, table=lines.name, key="geom", body=body),
        ours=f"SELECT a_id, b_id::float8 FROM ({_nearest_lines(lines)}) r",
        postgis=f"SELECT id, ({name}(id, geom))[1] FROM {FIXES.name} WHERE id % {every} = 0",
        floor=_floor(FIXES, lines),
        targets={},
        postgis_does_part=True,
        is_batch=True,
    )


def _on_gpu(name: str, a: Table, b: Table, query: str, target: float | None = None) -> RowsWorkload:
    return RowsWorkload(name, (a, b), query, "count(*), sum(distance)", _floor(a, b), target)


AGAINST_POSTGIS = [
    _within("Frechet", 60, _START, "ST_DWithin(ST_EndPoint(geom), ST_EndPoint(probe), {})", {"3.3": 400}),
    _within("Hausdorff", 30, _CORNER, "geom @ ST_Expand(probe, {0}) AND probe @ ST_Expand(geom, {0})", {}),
    _five_nearest("frechet_top_5", TRACKS, every=11),
    _five_nearest("frechet_dense_top_5", DENSE, every=331),
    _nearest_line(ROADS, every=23),
    _nearest_line(DIAGONALS, every=23),
]

ON_THE_GPU = [
    _on_gpu("frechet_dense_top_5", DENSE, DENSE, _top_5("Frechet", DENSE), target=3),
    _on_gpu("hausdorff_dense_top_5", DENSE, DENSE, _top_5("Hausdorff", DENSE), target=3),
    _on_gpu("frechet_join", TRACKS, TRACKS, _pairs("Frechet", TRACKS, 60)),
    _on_gpu("nearest_of_roads", FIXES, ROADS, _nearest_lines(ROADS)),
]

# Of the same density, whatever the scale of the run.
_FEW = Table("few_tracks", lambda _: 5_000, "track(id, 0.05) AS geom")
_MANY = Table("many_tracks", lambda _: 50_000, "track(id, 0.5) AS geom")

SCALING = [
    Scaling("scaling/frechet_join", (_FEW, _MANY), lambda table: _pairs("Frechet", table, 60), 15),
    Scaling("scaling/hausdorff_top_5", (_FEW, _MANY), lambda table: _top_5("Hausdorff", table), 15),
]
