"""VibeSpatialNearest finds the rows nearest to one value through the table's GiST index."""

from __future__ import annotations

import pytest

from node_checks import check, nodes, searches, switch
from psql import Connection, SqlError

pytestmark = pytest.mark.usefixtures("nearest_tables")

METRICS = [
    "l2",
    "dtw",
    "dtw squared",
    "dtw partial",
    "frechet any_direction",
    "frechet partial",
    "hausdorff",
    "hausdorff quantile=0.5",
    "hausdorff continuous",
    "mean_hausdorff",
]

LINE = "'LINESTRING(9 9,11 10,12 14)'"

ROUTE = "'SRID=4326;LINESTRING(0.009 0.009,0.011 0.01,0.012 0.014)'::geography"


@pytest.mark.parametrize(
    "distance",
    [
        *(f"VS_Distance(track, {LINE}, '{metric}')" for metric in METRICS),
        f"VS_Distance({LINE}, track, 'dtw partial')",
        f"VS_Distance({LINE}, track, 'hausdorff quantile=0.5')",
        f"VS_Distance(track, {LINE}, 'hausdorff continuous')",
        f"VS_Distance(route, {ROUTE}, 'mean_hausdorff')",
        f"VS_HausdorffDistance(track, {LINE}::geometry, directed => true)",
        "VS_FrechetDistance('POINT(-900 4000)'::geometry, track)",
        f"VS_Distance(route, {ROUTE}, 'dtw')",
        f"VS_Distance(route, {ROUTE})",
        f"VS_FrechetDistance(route, {ROUTE})",
        f"VS_Distance({LINE}, track, 'hausdorff directed')",
        "VS_Distance(track, 'COMPOUNDCURVE((0 0,9 9),CIRCULARSTRING(9 9,11 10,12 14))', 'dtw')",
    ],
)
def test_one_value_goes_through_the_index(sql: Connection, distance: str) -> None:
    for table in ("indexed", "parts") if "track" in distance else ("indexed",):
        for rest in (
            "ORDER BY {}, id LIMIT 7",
            "WHERE kind = 2 AND id > 9 ORDER BY {}, name DESC LIMIT 2 OFFSET 1",
        ):
            query = f"SELECT ARRAY(SELECT (id, name)::text FROM {table} {rest.format(distance)})"
            check(sql, query)
            assert searches(sql, query) == {"index": 1}
        # Rows without a distance count towards the limit.
        assert len(check(sql, f"SELECT id FROM {table} WHERE kind = 6 ORDER BY {distance}, id LIMIT 9")) == 9


STRAY_HOLE = "POLYGON((0 0,1 0,1 1,0 0),(50 50,51 50,51 51,50 50))"

BESIDE_IT = "MULTILINESTRING((0 0,1 0,1 1,0 0),(50 53,51 53,51 54,50 53))"


@pytest.mark.parametrize(
    ("column", "metric", "first", "second", "probe"),
    [
        *(("geometry", metric, STRAY_HOLE, BESIDE_IT, STRAY_HOLE) for metric in ("hausdorff", "frechet")),
        ("geometry", "dtw", STRAY_HOLE, BESIDE_IT, STRAY_HOLE),
        (
            "geometry(LineString)",
            "hausdorff continuous",
            "LINESTRING(100 0,1e-15 0)",
            *["LINESTRING(100 0,0 0)"] * 2,
        ),
    ],
)
def test_the_index_finds_a_row_whose_box_falls_short(
    sql: Connection, column: str, metric: str, first: str, second: str, probe: str
) -> None:
    sql.run(f"""CREATE TEMP TABLE odd (id int, geom {column});
        INSERT INTO odd VALUES (1, '{first}'), (2, '{second}');
        INSERT INTO odd
        SELECT i, ST_MakeLine(ST_Point(i, 0), ST_Point(i, 5)) FROM generate_series(1000, 3000) i;
        CREATE INDEX ON odd USING gist (geom); ANALYZE odd""")
    query = f"SELECT id FROM odd ORDER BY VS_Distance(geom, '{probe}', '{metric}'), id LIMIT 1"
    assert sql.run(query) == "1"
    assert searches(sql, query) == {"index": 1}


def test_the_index_spares_nearly_all_rows(sql: Connection) -> None:
    sql.run("SET plan_cache_mode = force_generic_plan")
    sql.run(
        "PREPARE alike (geometry, text, int) AS"
        " SELECT id FROM crowd ORDER BY VS_Distance(geom, $1, $2) LIMIT $3"
    )
    [node] = nodes(sql, "EXECUTE alike('POINT(5000 5000)', 'frechet', 10)", "ANALYZE")
    assert node["Index"] == ["crowd_geom_idx"] and 10 <= node["Candidates"] < 400
    assert sql.run("EXECUTE alike('POINT(5000 5000)', 'l2', 10)") == sql.run(
        "SELECT id FROM crowd ORDER BY geom <-> 'POINT(5000 5000)' LIMIT 10"
    )
    assert len(sql.run("EXECUTE alike('POINT EMPTY', 'dtw', 3)").splitlines()) == 3
    with pytest.raises(SqlError, match="22023"):
        sql.run("EXECUTE alike('POINT(0 0)', 'dwt', 3)")


@pytest.mark.parametrize("metric", ["dtw", "mean_hausdorff", "frechet continuous"])
def test_rows_beyond_the_best_are_not_measured_in_full(sql: Connection, metric: str) -> None:
    sql.run("""CREATE TEMP TABLE strokes AS
        SELECT id, ST_Segmentize(ST_MakeLine(geom, ST_Rotate(geom, id % 7 - 3, 5000, 5000)), 500) AS geom
        FROM crowd WHERE id <= 6000;
        CREATE INDEX ON strokes USING gist (geom); ANALYZE strokes""")
    distance = f"VS_Distance(geom, 'LINESTRING(1000 1000,5000 6000,9000 9000)', '{metric}')"
    query = f"SELECT id, {distance} FROM strokes ORDER BY 2, 1 LIMIT 5"
    check(sql, query)
    switch(sql, 0)
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Candidates"] > 300 and node["Rechecks"] < node["Candidates"] / 4

    sql.run("INSERT INTO strokes VALUES (0, 'SRID=3857;LINESTRING(1500 1000,9000 9000)')")
    with pytest.raises(SqlError, match="mixed SRIDs in VS_Distance"):
        sql.run(query)


def test_one_value_may_select_anything(sql: Connection) -> None:
    query = f"""SELECT t, row_to_json(t), ctid, (SELECT name FROM sites WHERE id = t.id + 1) FROM indexed t
                WHERE id NOT IN (SELECT 2 * id FROM sites) ORDER BY VS_Distance(track, {LINE}), id LIMIT 5"""
    check(sql, query)
    assert searches(sql, query) == {"index": 1}


def test_a_period_takes_no_index(sql: Connection) -> None:
    query = "SELECT id FROM crowd ORDER BY VS_Distance(geom, 'POINT(0 0)', period => '{1e4,1e4}') LIMIT 9"
    check(sql, query)
    assert searches(sql, query) == {"none": 0}


def test_the_index_sees_the_rows_of_its_snapshot(sql: Connection) -> None:
    query = f"SELECT id, name FROM indexed ORDER BY VS_Distance(track, {LINE}, 'dtw'), id LIMIT 4"
    first, second, *_ = (row.split("|")[0] for row in sql.run(query).splitlines())
    sql.run(
        f"BEGIN; DELETE FROM indexed WHERE id = {first}; UPDATE indexed SET name = 'new' WHERE id = {second}"
    )
    assert f"{second}|new" in check(sql, query)
    sql.run("ROLLBACK")


def test_a_cursor_goes_backwards(sql: Connection) -> None:
    query = f"SELECT id FROM indexed ORDER BY VS_Distance(track, {LINE}, 'dtw'), id LIMIT 4 OFFSET 1"
    steps = f"""BEGIN; DECLARE c CURSOR FOR {query};
                FETCH 2 c; FETCH BACKWARD 5 c; FETCH ALL c; FETCH PRIOR c; FETCH ABSOLUTE 2 c; COMMIT"""
    ours = sql.run(steps)
    sql.run("SET vibespatial.enable_join = off")
    assert sql.run(steps) == ours and len(ours.splitlines()) == 9
