"""A nested loop over a whole inner side is taken over by the rows that exist, whatever the estimates say."""

from __future__ import annotations

import pytest

from node_checks import PARALLEL, nodes
from psql import Connection

WIDTH, HEIGHT = 150, 100
NEAR = "ST_DWithin(a.geom, b.geom, 0.8)"

ONE_WORKER = f"""{PARALLEL}; SET parallel_tuple_cost = 1; SET max_parallel_workers_per_gather = 1;
                 SET parallel_leader_participation = off"""

# A pause of the machine can make the node give an attempt up.
TRIES = 5


@pytest.fixture
def lattices(sql: Connection):
    """Each point of `shifted` is near the one of its own x and y, and near the next in x."""
    sql.run(f"""LOAD 'vibespatial'; SET jit = off;
        CREATE TABLE lattice AS
        SELECT x, y, ST_Point(x, y) AS geom
        FROM generate_series(1, {WIDTH}) x, generate_series(1, {HEIGHT}) y;
        CREATE TABLE shifted AS SELECT x, y, ST_Point(x + 0.25, y) AS geom FROM lattice;
        ANALYZE lattice, shifted""")
    yield
    sql.run("DROP TABLE lattice, shifted")


@pytest.mark.usefixtures("lattices")
@pytest.mark.parametrize(
    "settings",
    ["", "SET enable_material = off", PARALLEL, ONE_WORKER],
    ids=["stored", "scanned", "gathered", "parallel"],
)
def test_the_usual_join_need_not_begin(sql: Connection, settings: str) -> None:
    sql.run(settings)
    query = f"SELECT count(*), sum(b.x - a.x) FROM shifted a LEFT JOIN lattice b ON {NEAR}"
    assert sql.run(query) == f"{(2 * WIDTH - 1) * HEIGHT}|{(WIDTH - 1) * HEIGHT}"
    assert any(nodes(sql, query, "ANALYZE")[0]["Outer Rows"] == WIDTH * HEIGHT for _ in range(TRIES))


@pytest.mark.usefixtures("lattices")
@pytest.mark.parametrize("material", ["on", "off"])
def test_later_scans_follow_their_inner_side(sql: Connection, material: str) -> None:
    sql.run(f"SET enable_material = {material}")
    heights = (HEIGHT, 0, 1, 40)
    pairs = f"SELECT count(b.x) FROM shifted a LEFT JOIN lattice b ON {NEAR} AND b.y <= height"
    rows = sql.run(f"SELECT ({pairs}) FROM unnest(ARRAY{list(heights)}) height")
    assert rows.split() == [str((2 * WIDTH - 1) * height) for height in heights]


def test_rows_that_are_only_expected_do_not_keep_a_slower_engine_at_work(sql: Connection) -> None:
    """A table of wide rows that was never analysed is taken to have far more of them."""
    sql.run("""LOAD 'vibespatial'; SET jit = off;
        CREATE TEMP TABLE events AS
        SELECT t, ST_Point(t % 71, t % 67) AS geom FROM generate_series(1, 5000) t;
        CREATE TEMP TABLE areas AS
        SELECT 25 * i AS t, ST_Buffer(ST_Point(i % 13, i % 17), 1, 29) AS geom FROM generate_series(1, 200) i;
        ANALYZE events""")
    query = """SELECT count(b.t), sum(b.t - a.t) FROM (SELECT * FROM events ORDER BY md5(t::text) OFFSET 0) a
               LEFT JOIN areas b ON b.t BETWEEN a.t AND a.t + 5 AND ST_DWithin(a.geom, b.geom, 800)"""
    sql.run("SET enable_material = off")
    assert sql.run(query) == f"{200 * 6}|{200 * 15}"
    assert any(nodes(sql, query, "ANALYZE")[0]["Outer Rows"] < 1000 for _ in range(TRIES))


@pytest.mark.usefixtures("lattices")
def test_a_process_leaves_the_others_their_part_of_a_table_that_seems_large(sql: Connection) -> None:
    """The table was never analysed, so a process's share is taken to be more than all its rows."""
    sql.run(f"""CREATE TABLE roomy WITH (fillfactor = 10, autovacuum_enabled = off) AS
                SELECT *, repeat('x', 500) FROM shifted WHERE x <= 2;
                CREATE FUNCTION pause_at(int, int) RETURNS bool LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1
                AS 'BEGIN IF $1 = $2 THEN PERFORM pg_sleep(0.005); END IF; RETURN true; END';
                {PARALLEL}; SET parallel_tuple_cost = 1""")
    query = f"""SELECT count(b.x) FROM roomy a
                LEFT JOIN lattice b ON {NEAR} AND pause_at(1000 * a.x + a.y, 1000 * b.x + b.y)"""
    runs = (nodes(sql, query, "ANALYZE, VERBOSE")[0] for _ in range(TRIES))
    assert any(worker["Actual Rows"] > 0 for node in runs for worker in node["Workers"])
    sql.run("DROP TABLE roomy; DROP FUNCTION pause_at")
