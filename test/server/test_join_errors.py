"""VibeSpatialJoin fails on the rows on which the usual plan fails, and on no others."""

from __future__ import annotations

import pytest

from node_checks import PARALLEL, check, nodes, same_rows, switch, usual_rows
from psql import Connection, SqlError

pytestmark = pytest.mark.usefixtures("join_tables")


@pytest.mark.parametrize(
    "bad",
    [
        "'LINESTRING(0 0,NaN 1)'",
        "'SRID=3857;LINESTRING(0 0,1 1)'",
        "'POLYHEDRALSURFACE(((0 0 0,6 0 0,0 6 0,0 0 0)))'",
        "ST_Segmentize('LINESTRING(0 0,1 0)'::geometry, 1e-5)",
    ],
)
@pytest.mark.parametrize("place", [-1, 1000], ids=["first", "last"])
def test_a_bad_row_fails_only_where_the_usual_plan_does(sql: Connection, bad: str, place: int) -> None:
    sql.run(f"""SET vibespatial.work_mem = '1MB';
                CREATE TEMP TABLE spoilt AS
                SELECT * FROM (SELECT id, geom FROM trips UNION ALL SELECT {place}, {bad}) s ORDER BY id;
                ANALYZE spoilt""")
    query = "SELECT a.id, b.id FROM spoilt a JOIN spoilt b ON VS_HausdorffWithin(a.geom, b.geom, 5)"
    assert check(sql, f"{query} AND (a.id <> {place} AND b.id <> {place} OR a.id + b.id IS NULL)")
    assert nodes(sql, query)
    with pytest.raises(SqlError) as with_node:
        sql.run(query)
    with pytest.raises(SqlError) as usual:
        usual_rows(sql, query)
    assert with_node.value.sqlstate == usual.value.sqlstate


@pytest.mark.parametrize("table", ["indexed", "indexed_part"])
@pytest.mark.parametrize(
    "function, bad",
    [
        ("ST_DWithin", "SRID=3857;POINT(-900 -900)"),
        ("VS_FrechetWithin", "SRID=3857;POINT(-900 -900)"),
        ("VS_HausdorffWithin", "POINT(1e200 1e200)"),
    ],
)
def test_a_bad_row_that_an_index_skips_does_not_fail(
    sql: Connection, table: str, function: str, bad: str
) -> None:
    sql.run(f"""CREATE TEMP TABLE indexed (id int, geom geometry(Point)) PARTITION BY RANGE (id);
                CREATE TEMP TABLE indexed_part PARTITION OF indexed FOR VALUES FROM (0) TO (2500);
                CREATE TEMP TABLE indexed_rest PARTITION OF indexed DEFAULT;
                INSERT INTO indexed SELECT * FROM many WHERE id < 3000 UNION ALL SELECT 0, '{bad}';
                CREATE INDEX ON indexed USING gist (geom); ANALYZE indexed""")
    on = f"{function}(a.geom, b.geom, 30)"
    assert check(sql, f"SELECT a.id, b.id FROM {table} b JOIN (TABLE many LIMIT 5000) a ON {on}")


def test_a_bad_option_fails_only_if_a_pair_reaches_it(sql: Connection) -> None:
    query = "SELECT a.id FROM trips a JOIN trips b ON VS_FrechetWithin(a.geom, b.geom, 5, 7)"
    assert check(sql, f"{query} AND a.id + b.id < 0") == []
    with pytest.raises(SqlError, match="densify"):
        sql.run(query)


@pytest.mark.parametrize("settings", ["", PARALLEL], ids=["plain", "parallel"])
@pytest.mark.parametrize(
    "on",
    [
        "a.id = b.id + 1 AND a.kind + b.kind > 0 AND ST_DWithin(a.geom, b.geom, 90.0 / (a.id - 1))",
        "a.id < b.id AND ST_DWithin(a.geom, b.geom, 900.0 / (220 - a.id))",
        "a.id < b.id AND VS_DWithin(a.geom, ST_Translate(b.geom, 1 / (b.id - 1), 0), 9)",
        "a.id < b.id AND VS_DWithin(a.geom, ST_Translate(b.geom, (SELECT 1) / (b.id - 1), 0), 9)",
    ],
)
def test_an_expression_does_not_fail_on_a_row_that_other_conditions_keep_from_it(
    sql: Connection, on: str, settings: str
) -> None:
    sql.run(settings)
    query = f"SELECT a.id, b.id FROM spots a JOIN spots b ON {on}"
    assert check(sql, query)
    assert not sql.messages
    [node] = nodes(sql, query, "ANALYZE")
    # Before 17 a parallel plan cannot survive the failure.
    assert node["Engine"] == "cpu" or (settings and "might fail" in node["Reason"])


def test_an_expression_fails_on_a_row_that_reaches_it(sql: Connection) -> None:
    with pytest.raises(SqlError, match="division by zero"):
        sql.run(
            "SELECT 1 FROM spots a JOIN spots b"
            " ON a.id < b.id AND ST_DWithin(a.geom, b.geom, 9 / (a.id - 7)^2)"
        )


@pytest.mark.parametrize("settings", ["", PARALLEL], ids=["plain", "parallel"])
def test_a_cast_to_geography_is_taken_beside_other_conditions(sql: Connection, settings: str) -> None:
    sql.run(f"""DROP TABLE IF EXISTS places; {settings};
                CREATE TABLE places AS SELECT id, ST_SetSRID(geom, 4326) AS geom FROM spots
                UNION ALL SELECT 0, 'SRID=3857;POINT(1 1)'; ANALYZE places""")
    query = """SELECT a.id, b.id FROM places a JOIN places b
               ON VS_DWithin(a.geom::geography, b.geom::geography, 3e5) AND a.id * b.id > 0"""
    assert check(sql, query)
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Engine"] == "cpu"
    assert ("Gather" in sql.run(f"EXPLAIN {query}")) == bool(settings)
    assert node["Rechecks"] < 500


@pytest.mark.parametrize("type_", ["JOIN", "LEFT JOIN"])
def test_a_row_that_an_index_skips_meets_none_of_its_own_conditions(sql: Connection, type_: str) -> None:
    sql.run("""CREATE TEMP TABLE dirty AS SELECT id, id::text AS code, geom FROM many WHERE id < 9000
               UNION ALL SELECT 0, 'n/a', 'POINT(-900 -900)'::geometry(Point);
               CREATE INDEX ON dirty USING gist (geom); ANALYZE dirty""")
    query = f"""SELECT a.id, b.id FROM (SELECT * FROM many WHERE id < 400) a
                {type_} dirty b ON ST_DWithin(a.geom, b.geom, 200) AND b.code::int % 3 > 0 AND b.id <> 7"""
    assert check(sql, query)
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Engine"] != "none"
    assert "code" in node["Join Filter"]


@pytest.mark.parametrize(("divisor", "is_deferred"), [("4", False), ("b.id", True)])
def test_a_remainder_by_a_constant_is_tested_before_the_search(
    sql: Connection, divisor: str, *, is_deferred: bool
) -> None:
    sql.run("""CREATE TEMP TABLE sampled AS SELECT id, geom FROM many WHERE id BETWEEN 1 AND 9000
               UNION ALL SELECT 0, 'POINT(-900 -900)'::geometry(Point);
               CREATE INDEX ON sampled USING gist (geom); ANALYZE sampled; SET enable_material = off""")
    query = f"""SELECT a.id, b.id FROM (SELECT * FROM many WHERE id < 400) a
                LEFT JOIN sampled b ON ST_DWithin(a.geom, b.geom, 200) AND b.id % {divisor} = 0"""
    assert check(sql, query)
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Engine"] != "none"
    assert ("%" in node.get("Join Filter", "")) == is_deferred


@pytest.mark.parametrize("join", ["{long} JOIN short", "short LEFT JOIN {long}", "{long} FULL JOIN short"])
def test_a_row_that_a_merge_join_never_comes_to_does_not_fail(sql: Connection, join: str) -> None:
    sql.run("""CREATE TEMP TABLE long AS SELECT id, id / 50 AS key, ST_Point(id, 0) AS geom
               FROM generate_series(1, 2000) id;
               CREATE TEMP TABLE short AS SELECT * FROM long WHERE id < 500;
               CREATE INDEX ON long (key); CREATE INDEX ON short (key); ANALYZE long, short;
               SET enable_hashjoin = off; SET enable_nestloop = off; SET enable_sort = off""")
    query = f"""SELECT long.id, short.id FROM {join.format(long="(SELECT * FROM long WHERE {}) long")}
                ON long.key = short.key AND ST_DWithin(long.geom, short.geom, 0)"""
    assert check(sql, query.format("id <> 1500"))
    if "FULL" in join:
        assert len(check(sql, query.format("1 / id IS NOT NULL"))) == 2000
    else:
        assert len(same_rows(sql, query.format("1 / (id - 1500) IS NOT NULL"))) == 499


def test_a_distance_that_no_pair_needs_is_not_computed(sql: Connection) -> None:
    switch(sql, -1)
    on = "a.id + b.id < 0 AND ST_DWithin(a.geom, b.geom, (SELECT 1 / (count(*) - 220) FROM spots))"
    assert sql.run(f"SELECT count(*) FROM spots a JOIN spots_wide b ON {on}") == "0"
