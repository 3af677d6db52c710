"""Under a hash join, our nodes read no further than PostgreSQL until its other side is known to have rows."""

from __future__ import annotations

import re

import pytest

from node_checks import nodes
from psql import Connection

ROWS = 6000

# The sequence counts the outer rows that were read. The first ones give no row.
OUTER = "(SELECT id, geom, nextval('counter') FROM posts OFFSET 0) a"
SEARCHES = {
    "join": f"FROM {OUTER} JOIN posts b ON ST_DWithin(a.geom, b.geom, 0) AND a.id + b.id >= 40",
    "left join": f"""FROM {OUTER} LEFT JOIN posts b ON ST_DWithin(a.geom, b.geom, 0)
                     WHERE coalesce(b.id, 0) >= 20""",
    "nearest": f"""FROM {OUTER}, LATERAL (SELECT id FROM posts ORDER BY geom <-> a.geom LIMIT 1) b
                   WHERE b.id >= 20""",
}


@pytest.fixture(autouse=True)
def posts(sql: Connection) -> None:
    sql.run(f"""LOAD 'vibespatial'; SET jit = off; SET enable_mergejoin = off; CREATE TEMP SEQUENCE counter;
        CREATE TEMP TABLE posts AS SELECT id, ST_Point(id, 0) AS geom FROM generate_series(1, {ROWS}) id;
        ANALYZE posts""")


def assert_hash_join_is_on_top(sql: Connection, query: str) -> None:
    assert re.match(
        r"Aggregate.*\n *->  Hash (Semi )?Join.*\n.*\n *->  (Custom|Project|Subq)",
        sql.run(f"EXPLAIN {query}"),
    )


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_a_hash_join_may_stop_after_one_row(sql: Connection, search: str) -> None:
    # The planner expects many rows of the series, and a high cost of the hashed side.
    query = f"""SELECT count(*) FROM (SELECT generate_series(b.id, b.id) AS id {search} OFFSET 0) found
                WHERE id IN (SELECT id FROM posts WHERE ST_Distance(geom, 'POINT(0 0)')::int <= {{}})"""
    assert_hash_join_is_on_top(sql, query.format(0))
    assert sql.run(query.format(0)) == "0"
    assert int(sql.run("SELECT currval('counter')")) <= 24

    assert sql.run(query.format(ROWS)) == str(ROWS - 19)
    [node] = nodes(sql, query.format(ROWS), "ANALYZE")
    assert 0 < node["Batches"] < 30


def test_a_right_join_is_left_alone_while_a_hash_join_may_stop(sql: Connection) -> None:
    sql.run("CREATE TEMP TABLE few AS SELECT * FROM posts WHERE id <= 500; ANALYZE few")
    query = """SELECT count(*)
        FROM (SELECT * FROM posts WHERE 1 / (id - 300) IS NOT NULL) a
        FULL JOIN few b ON a.id % 2 = b.id % 2 AND ST_DWithin(a.geom, b.geom, 0)
        WHERE coalesce(a.id, b.id) IN (SELECT id FROM posts WHERE ST_Distance(geom, 'POINT(0 0)') < 0)"""
    assert_hash_join_is_on_top(sql, query)
    assert sql.run(query) == "0"
    assert "might have stopped" in nodes(sql, query, "ANALYZE")[0]["Reason"]


def test_each_hash_join_above_must_have_its_table(sql: Connection) -> None:
    # The upper one gets its first row from the other branch.
    kept = "id IN (SELECT id FROM posts WHERE ST_Distance(geom, 'POINT(0 0)') {} 0)"
    sql.run("CREATE TEMP TABLE few AS SELECT * FROM posts WHERE id <= 500; ANALYZE few")
    query = f"""SELECT count(*) FROM (
        SELECT id FROM posts UNION ALL
        SELECT id FROM (SELECT coalesce(a.id, b.id) AS id
                        FROM (SELECT * FROM posts WHERE 1 / (id - 100) IS NOT NULL) a
                        FULL JOIN few b ON a.id % 2 = b.id % 2 AND ST_DWithin(a.geom, b.geom, 0)) joined
        WHERE {kept.format("<")}) branches WHERE {kept.format(">")}"""
    assert sql.run(query) == str(ROWS)
    assert "might have stopped" in nodes(sql, query, "ANALYZE")[0]["Reason"]
