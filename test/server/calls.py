"""A call of every function in every form, and of the plan nodes, on the tables of call_data.sql."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from long_version import IS_LONG
from psql import Connection

MEASURES = ("Hausdorff", "Frechet")

# For each column of places, about the distance between neighbours. Like every number that is marked with
# `one`, it can be made to depend on an outer query, or to be bad.
NEAR = {
    "geom": "0.001 * one",
    "geog": "111 * one",
    "vector": "0.001 * one",
    "solid": "0.001 * one",
    "trip": "0.001 * one",
}


@dataclass(frozen=True)
class Call:
    name: str
    template: str
    is_long: bool = True  # Its work grows with the tables.
    shows_share: bool = True  # Much of its time is after gathering and indexing, which count as 0%.
    sends_notices: bool = True  # Its time is in an engine, and not in the server's scans.
    reads_bad_row: bool = True  # It fails on the faulty tables.
    node: str | None = None  # The one of ours that its plan has.

    def statement(self, one: str = "1") -> str:
        """Gives one row of one number."""
        return self.template.replace("* one", f"* {one}")


def _scalars() -> Iterator[Call]:
    for measure, column in product(MEASURES, ("geom", "geog")):
        pair = f"knot_{column}, tangle_{column}"
        limit = f"(SELECT {measure}_{column} FROM knot_distances) * one"
        for form, rest in (("Distance", "1.0 * one"), ("Within", limit), ("Line", "1.0 * one")):
            call = f"VS_{measure}{form}({pair}, {rest})"
            yield Call(f"{measure}{form}-{column}", f"SELECT count({call}) FROM curves")
    for column in ("geom", "geog"):
        call = f"VS_MatchPath(knot_{column}, tangle_{column}, 'frechet densify=' || 1.0 * one)"
        yield Call(f"MatchPath-{column}", f"SELECT count(*) FROM curves, {call}", shows_share=False)
    for name, call in (
        ("long-geom", "VS_HausdorffDistance(long_geom, twin_geom, 1.0 * one)"),
        ("long-geog", "VS_HausdorffLine(long_geog, twin_geog, 1.0 * one)"),
        ("long-shapes", "VS_DWithin(long_geom, twin_geom, 1e-9 * one)"),
        ("long-shapes-geog", "VS_DWithin(long_geog, twin_geog, 0 * one)"),
        ("long-metric", "VS_Distance(long_geom, twin_geom, 'hausdorff densify=' || 1.0 * one)"),
        ("long-mean", "VS_Distance(long_geom, twin_geom, 'mean_hausdorff densify=' || 1.0 * one)"),
        ("long-segments", "VS_Distance(long_geom, twin_geom, 'hausdorff continuous densify=' || 1 * one)"),
        (
            "long-walk",
            "VS_Distance(ST_StartPoint(short), long_geom, 'frechet continuous densify=' || 1 * one)",
        ),
        ("long-approach", "VS_Distance(long_trip, twin_trip, 'approach max_gap=' || 1 * one)"),
        ("long-encounters", "VS_Encounters(long_trip, twin_trip, 5e-6 * one)"),
        ("long-encounters-geog", "VS_Encounters(long_voyage, twin_voyage, 0.5 * one)"),
        ("long-vertices", "VS_HausdorffDistance(long_geom, twin_geom, 1.0 * one, vertices_only => true)"),
        ("long-arcs", "VS_HausdorffDistance(arcs, twin_geom, 1.0 * one)"),
        ("long-densified", "VS_FrechetDistance(long_geom, ST_StartPoint(short), 0.25 * one)"),
        ("long-partial", "VS_FrechetLine(short, long_geom, 1.0 * one, true, 'any')"),
        ("long-join", "VS_FrechetJoin(ARRAY[short], ARRAY[long_geom], 999 * one, partial => 'any')"),
        (
            "long-pieces",
            "VS_HausdorffJoin(ARRAY[ST_EndPoint(short)], ARRAY[long_geom], 9 * one, directed => true)",
        ),
    ):
        yield Call(name, f"SELECT count(v) FROM curves, {call} v", shows_share=False)


def _batches() -> Iterator[Call]:
    for measure, column in product(MEASURES, ("geom", "geog")):
        for form, sides in (
            ("Pairwise", f"{column}, {column}, 0.5 * one"),
            ("Matrix", f"{column}, ARRAY(SELECT {column} FROM tracks LIMIT 3) || '{{NULL}}', 1.0 * one"),
        ):
            call = f"cardinality(VS_{measure}{form}({sides}))"
            yield Call(f"{measure}{form}-{column}", f"SELECT sum({call}) FROM tracks_arrays")
    for column in ("geom", "geog"):
        metric = "CASE WHEN 1 * one = 1 THEN 'l2' END"
        for form, b in (("Pairwise", column), ("Matrix", f"{column}[:3]")):
            call = f"cardinality(VS_Distance{form}({column}, {b}, {metric}))"
            yield Call(f"Distance{form}-{column}", f"SELECT sum({call}) FROM points_arrays")


def _join(name: str, call: str, tables: str = "", *, shows_share: bool = True) -> Call:
    return Call(name, f"SELECT count(*) FROM {tables}{', ' if tables else ''}{call}", shows_share=shows_share)


def _joins() -> Iterator[Call]:
    for measure, table in (("Hausdorff", "tracks"), ("Frechet", "tracks"), ("Distance", "points")):
        function = f"VS_{measure}Join"
        for column in ("geom", "geog"):
            near = NEAR[column]
            with_ids = f"{function}(label, {column}, label, {column}, {near}, exclude_same_id => true)"
            yield _join(f"{measure}Join-ids-{column}", with_ids, f"{table}_arrays")
            alone = f"{function}({column}, {column}, 9 * {near}, k => 2)"
            yield _join(f"{measure}Join-{column}", alone, f"{table}_arrays")
        side = f"'SELECT id, geom, kind FROM {table}'"
        yield _join(f"{measure}JoinQuery", f"{function}Query({side}, {side}, 2 * {NEAR['geom']})")
    for column in ("geom", "geog"):
        sides = f"'SELECT id, {column} FROM points', 'SELECT id, {column} FROM tracks'"
        yield _join(f"DistanceJoinQuery-shapes-{column}", f"VS_DistanceJoinQuery({sides}, {NEAR[column]}, 2)")
    side = "'SELECT id, trip FROM tracks'"
    yield _join(
        "DistanceJoinQuery-approach",
        f"VS_DistanceJoinQuery({side}, {side}, 2 * {NEAR['geom']}, metric => 'approach')",
    )
    side = "'SELECT id, vector, label FROM points WHERE 1 / divisor > 0'"
    options = "9.0 * one, 1, exclude_same_group => true"
    yield _join("DistanceJoinQuery-vector", f"VS_DistanceJoinQuery({side}, {side}, {options})")
    for column, (name, k) in product(
        ("geom", "geog"), (("all", "NULL"), ("half", "(SELECT max(id) / 2 FROM points)"))
    ):
        sides = f"'SELECT id, {column} FROM points LIMIT 1', 'SELECT id, {column} FROM points'"
        yield _join(
            f"{name}_for_one-{column}", f"VS_DistanceJoinQuery({sides}, 1e9 * one, {k})", shows_share=False
        )

    tables = "points_arrays many, few_points_arrays few"
    for column in ("hash", "bytes", "bits"):
        sides = f"many.id, many.{column}, few.label, few.{column}"
        yield _join(f"HammingJoin-ids-{column}", f"VS_HammingJoin({sides}, 99 * one, ratio => 0.9)", tables)
        sides = f"few.{column}, many.{column}"
        statement = f"SELECT count(*) FROM {tables}, VS_HammingJoin({sides}, 99 * one, k => 2)"
        yield Call(f"HammingJoin-{column}", statement, reads_bad_row=column != "hash")
    sides = "'SELECT id, hash, kind FROM few_points'", "'SELECT id, hash, kind FROM points'"
    for name, (a, b) in (("few", sides), ("many", sides[::-1])):
        call = f"VS_HammingJoinQuery({a}, {b}, 99 * one, exclude_same_id => true, cross_check => true)"
        yield _join(f"HammingJoinQuery-{name}", call)


def _windows() -> Iterator[Call]:
    for column in ("geom", "geog", "vector"):
        for function, rest in (
            ("NeighborCount", "kind"),
            ("ClusterCLUE", "2"),
            ("ClusterDBSCAN", "4"),
            ("CLUEDetails", "2, weight => kind, kernel => 'gaussian', kernel_args => '{1,1}'"),
        ):
            call = f"VS_{function}({column}, {NEAR[column]}, {rest}) OVER ()"
            yield Call(f"{function}-{column}", f"SELECT count(v) FROM (SELECT {call} AS v FROM points) rows")
    for function in ("ClusterDBSCAN", "ClusterCLUE"):
        call = f"VS_{function}(geom, 2 * {NEAR['geom']}, 2, metric => 'frechet') OVER ()"
        yield Call(f"{function}-tracks", f"SELECT count(v) FROM (SELECT {call} AS v FROM tracks) rows")


def _aggregates() -> Iterator[Call]:
    for column in ("geom", "geog"):
        metric = "'frechet densify=' || 1.0 * one"
        medoids = f"SELECT VS_Medoid({column}, {metric}) AS v FROM tracks GROUP BY (id - 1) / 24"
        yield Call(f"Medoid-tracks-{column}", f"SELECT count(v) FROM ({medoids}) rows", is_long=False)
        medoids = f"SELECT VS_Medoid({column}) AS v FROM points GROUP BY (coalesce(id, 0) - 1) / (48 * one)"
        yield Call(f"Medoid-{column}", f"SELECT count(v) FROM ({medoids}) rows", is_long=False)


def _node_join(name: str, a: str, b: str, on: str, *, reads_bad_row: bool = True) -> Call:
    statement = f"SELECT count(b.label) FROM {a} a JOIN {b} b ON {on}"
    return Call(f"node-{name}", statement, reads_bad_row=reads_bad_row, node="VibeSpatialJoin")


def _nearest(name: str, a: str, b: str, distance: str, condition: str = "true") -> Call:
    nearest = f"SELECT b.label FROM {b} b WHERE {condition} ORDER BY {distance} LIMIT 2 * one"
    statement = f"SELECT count(label) FROM (SELECT n.label FROM {a} a, LATERAL ({nearest}) n) found"
    return Call(f"nearest-{name}", statement, shows_share=False, node="VibeSpatialNearest")


def _plan_nodes() -> Iterator[Call]:
    joins = [(f"VS_{m}Within", "tracks", c) for m, c in product(MEASURES, ("geom", "geog"))]
    for predicate, table, column in (
        *joins,
        ("VS_DWithin", "points", "geog"),
        ("ST_DWithin", "points", "geom"),
        ("ST_3DDWithin", "points", "solid"),
        ("ST_CPAWithin", "tracks", "trip"),
    ):
        on = f"{predicate}(a.{column}, b.{column}, {NEAR[column]})"
        # ST_CPAWithin does not mind a row in another SRID.
        yield _node_join(f"{predicate}-{column}", table, table, on, reads_bad_row=predicate != "ST_CPAWithin")
    yield _node_join(
        "ST_Intersects", "points", "zones", "ST_Intersects(a.geom, b.geom) AND a.id <> b.id * one"
    )
    yield _nearest("geom", "points", "points", "b.geom <-> a.geom")
    distance = "VS_Distance(geom, ST_Point(0, 0, 4326), 'hausdorff')"
    nearest = f"SELECT label FROM zones ORDER BY {distance} LIMIT (SELECT max(id) FROM zones) * one"
    yield Call(
        "nearest-by-index",
        f"SELECT count(label) FROM ({nearest}) found",
        shows_share=False,
        sends_notices=False,
        node="VibeSpatialNearest",
    )


def _variants() -> Iterator[Call]:
    """Other loops behind the functions and nodes above, which only the long version has time for."""
    for name, a, b, on in (
        ("ST_Contains", "zones", "points", "ST_Contains(a.geom, b.geom)"),
        ("ST_Within", "tracks", "zones", "ST_Within(a.geom, b.geom)"),
        ("ST_Intersects-zones", "zones", "zones", "ST_Intersects(a.geom, b.geom)"),
        ("ST_Covers-geog", "zones", "points", "ST_Covers(a.geog, b.geog)"),
        ("ST_Distance", "tracks", "zones", "ST_Distance(a.geom, b.geom) < 1e-4"),
        ("ST_DWithin-shapes-geog", "points", "tracks", "ST_DWithin(a.geog, b.geog, 11)"),
        ("ST_HausdorffDistance", "tracks", "tracks", "ST_HausdorffDistance(a.geom, b.geom) < 0.001"),
    ):
        # The index keeps the bad row from the first, and the second does not mind its SRID.
        fails = name not in ("ST_Within", "ST_HausdorffDistance")
        yield _node_join(name, a, b, f"{on} AND a.id <> b.id * one", reads_bad_row=fails)
    # The cache of ST_Distance on geography grows within a query, with the node or without.
    yield _nearest("geog", "tracks", "points", "b.geog <-> a.geog")
    yield _nearest("shapes", "points", "zones", "ST_Distance(b.geom, a.geom)", "b.id % 4 = a.kind % 4")
    yield _nearest("dtw", "tracks", "tracks", "VS_Distance(a.geom, b.geom, 'dtw')", "b.id <> a.id")

    side = "'SELECT id, geom FROM tracks'"
    for metric in (
        "dtw",
        "mean_hausdorff",
        "hausdorff quantile=0.9",
        "hausdorff continuous",
        "frechet continuous",
    ):
        call = f"VS_DistanceJoinQuery({side}, {side}, k => 2 * one, metric => '{metric}')"
        yield _join(f"Join-{metric.replace(' ', '-')}", call)
    side = "'SELECT id, trip::geography FROM tracks'"
    yield _join(
        "Join-approach-geog", f"VS_DistanceJoinQuery({side}, {side}, k => 2 * one, metric => 'approach')"
    )

    one = "densify=' || 1 * one"
    loop = "ST_AddPoint(ST_LineSubstring(tangle_geom, 0, 0.01), ST_StartPoint(tangle_geom))"
    for name, call in (
        ("dtw", f"VS_Distance(knot_geom, tangle_geom, 'dtw any_direction {one})"),
        ("dtw-geog", f"VS_Distance(knot_geog, tangle_geog, 'dtw band=999 {one})"),
        ("continuous-frechet", f"VS_Distance(knot_geom, {loop}, 'frechet continuous {one})"),
        ("continuous-hausdorff", f"VS_Distance(knot_geom, tangle_geom, 'hausdorff continuous {one})"),
        ("long-band", f"VS_Distance(long_geom, twin_geom, 'dtw band=3 {one})"),
        ("long-quantile", f"VS_Distance(long_geom, twin_geom, 'hausdorff quantile=0.5 {one})"),
        ("long-path", f"VS_MatchPath(long_geom, ST_StartPoint(short), 'dtw {one})"),
        ("long-area", "VS_DWithin(area_geom, twin_geom, 0 * one)"),
        ("long-area-geog", "VS_DWithin(area_geog, twin_geog, 0 * one)"),
    ):
        yield Call(name, f"SELECT count(v) FROM curves, {call} v", shows_share=False)

    for name, call, table in (
        ("ClusterDBSCAN-dense", f"VS_ClusterDBSCAN(geog, 9 * {NEAR['geog']}, 4)", "points"),
        ("ClusterDBSCAN-zones", f"VS_ClusterDBSCAN(geom, 3 * {NEAR['geom']}, 4)", "zones"),
        ("NeighborCount-zones", f"VS_NeighborCount(geog, {NEAR['geog']})", "zones"),
    ):
        yield Call(name, f"SELECT count(v) FROM (SELECT {call} OVER () AS v FROM {table}) rows")
    # All pairs are measured, so the group is of the root of the table's size, and has its last row.
    group = "id > (SELECT max(id) - 3 * sqrt(max(id)) FROM tracks) * one"
    yield Call(
        "Medoid-one-group",
        f"SELECT count(v) FROM (SELECT VS_Medoid(geom, 'dtw') AS v FROM tracks WHERE {group}) rows",
    )


def _short_calls() -> Iterator[Call]:
    """Descriptors have a limit, and text goes through PostGIS's parser to one of the forms above."""
    texts = "(SELECT ST_AsEWKT(knot_geom) AS a, ST_AsEWKT(tangle_geom)::varchar AS b FROM curves) texts"
    arrays = "(SELECT id[:3], (geom[:2] || geom[cardinality(geom)])::text AS a FROM tracks_arrays) texts"
    trips = (
        "(SELECT ST_AsEWKT(ST_AddMeasure(knot_geom, 0, 1)) AS a,"
        " ST_AsEWKT(ST_AddMeasure(tangle_geom, 0, 1))::varchar AS b FROM curves) texts"
    )
    calls = [
        *(
            (f"{m}{form}", "{}(a, b, 1.0 * one)", texts)
            for m in MEASURES
            for form in ("Distance", "Within", "Line")
        ),
        *((f"{m}{form}", "{}(a, a, 1.0 * one)", arrays) for m in MEASURES for form in ("Pairwise", "Matrix")),
    ]
    calls += [
        ("Distance", "{}(a, b, 'frechet densify=' || 1.0 * one)", texts),
        ("MatchPath", "{}(a, b, 'dtw band=0 densify=' || 1.0 * one)", texts),
        ("Encounters", "{}(a, b, 1.0 * one)", trips),
        ("DWithin", "{}(a, b, 1.0 * one, 'frechet')", texts),
        ("DistancePairwise", "{}(a, a, 'frechet densify=' || 1.0 * one)", arrays),
        ("DistanceMatrix", "{}(a, a, 'frechet densify=' || 1.0 * one)", arrays),
    ]
    for function, call, tables in calls:
        statement = f"SELECT count(v) FROM {tables}, {call.format(f'VS_{function}')} v"
        yield Call(f"{function}-text", statement, is_long=False)
    for measure in (*MEASURES, "Distance"):
        table = "points" if measure == "Distance" else "tracks"
        for name, sides in (("ids-text", "id, a, id, a"), ("text", "a, a")):
            tables = f"{arrays.replace('tracks', table)}, VS_{measure}Join({sides}, 1.0 * one)"
            yield Call(f"{measure}Join-{name}", f"SELECT count(*) FROM {tables}", is_long=False)
    for name, column, rest in (("geom", "geom", ""), ("geog", "geog", ""), ("sphere", "geog", ", false")):
        pair = f"{column}, (SELECT {column} FROM points LIMIT 1)"
        distance = f"VS_Distance({pair}{rest})"
        statement = f"SELECT sum({distance} + VS_DWithin({pair}, 9.0 * one{rest})::int) FROM points"
        yield Call(f"Distance-{name}", statement, is_long=False)
    for column in ("hash", "bytes", "bits"):
        call = f"VS_HammingDistance({column}, (SELECT {column} FROM points LIMIT 1))"
        statement = f"SELECT sum({call} * one) FROM points"
        yield Call(f"HammingDistance-{column}", statement, is_long=False, reads_bad_row=column != "hash")
    for name, source in (
        ("Version", "VS_Version()"),
        ("Devices", "VS_Devices()"),
        ("Metrics", "VS_Metrics()"),
        ("last_call", "vs_last_call"),
    ):
        statement = (
            f"SELECT count(*) FROM generate_series(1, 1 * one) i, LATERAL (SELECT i, * FROM {source}) state"
        )
        yield Call(name, statement, is_long=False, reads_bad_row=False)


CALLS = [*_scalars(), *_batches(), *_joins(), *_windows(), *_aggregates(), *_plan_nodes(), *_short_calls()]
CALLS += _variants() if IS_LONG else ()
LONG_CALLS = [call for call in CALLS if call.is_long]


def use_tables(sql: Connection, size: int, *, faulty: bool = False) -> None:
    """Points the connection at tables of this size, which are made once."""
    schema = f"calls_{size}{'_faulty' if faulty else ''}"
    sql.run(f"SET search_path = {schema}, public; SET max_parallel_workers_per_gather = 0")
    if sql.run("SELECT current_schema") != schema:
        script = Path(__file__).with_name("call_data.sql").read_text()
        sql.run(f"CREATE SCHEMA {schema};\n\\set size {size}\n\\set faulty {faulty}\n{script}")
