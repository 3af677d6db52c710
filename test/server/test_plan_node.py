"""VibeSpatialJoin gives the rows of the usual plan, whatever the query around it."""

from __future__ import annotations

import os
import random
from collections import Counter

import pytest

import join_generator
from join_forms import CONDITIONS, METHODS, SIDES, random_predicate
from node_checks import PARALLEL, check, nodes, same_rows, switch, usual_rows
from psql import Connection, SqlError
from stopping import assert_cancel_stops

pytestmark = pytest.mark.usefixtures("join_tables")

SHAPES = [
    "SELECT a.id, b.id, md5(a.label || b.label), b.price FROM {a} a JOIN {b} b ON {on}",
    "SELECT a.kind, count(*), sum(b.id) FROM {a} a, {b} b WHERE {on} GROUP BY 1",
    "SELECT md5(a::text), ST_AsText(b.geom) FROM {a} a JOIN {b} b ON {on}",
    "SELECT m.id, s.one, s.other FROM many m LEFT JOIN (SELECT 1 AS one,"
    " coalesce(a.id, b.id) AS other FROM {a} a JOIN {b} b ON {on}) s"
    " ON s.other = m.id WHERE m.id < 300",
    "WITH pairs AS MATERIALIZED (SELECT a.id, b.id AS other FROM {a} a JOIN {b} b ON {on})"
    " SELECT pairs.*, ST_X(m.geom) FROM pairs JOIN many m ON m.id = pairs.other",
]


@pytest.mark.parametrize(
    "settings", ["", "SET vibespatial.work_mem = '1MB'", PARALLEL], ids=["plain", "tiny_memory", "parallel"]
)
def test_random_queries_give_the_usual_rows(sql: Connection, engine: str, settings: str) -> None:
    rng = random.Random(f"{engine} {settings}")
    sql.run(settings)
    rows = taken = 0
    for _ in range(8):
        table, predicate = random_predicate(rng, rng.choice(["0", "3", "5", "(SELECT 4.5)"]))
        a, b = (rng.choice(SIDES).format(table) for _ in "ab")
        query = rng.choice(SHAPES).format(a=a, b=b, on=f"{predicate} AND {rng.choice(CONDITIONS)}")
        rows += len(same_rows(sql, query))
        taken += any(node["Engine"] == engine for node in nodes(sql, query, "ANALYZE"))
    assert rows > 400
    assert taken >= 6


def test_generated_joins_give_the_usual_rows(sql: Connection, engine: str) -> None:
    seen: Counter[str] = Counter()
    for seed in range(int(os.environ.get("VS_JOINS", "100"))) if engine == "cpu" else range(-20, 0):
        join = join_generator.generate(seed, 240)
        sql.run(join.setup)
        same_rows(sql, join.query)
        switch(sql, 7)
        for node in nodes(sql, join.query, "ANALYZE"):
            seen[node["Plans"][0]["Node Type"]] += node["Retreats"] > 0
    assert seen["Nested Loop"] > 0
    assert engine != "cpu" or (seen["Hash Join"] > 0 and seen["Merge Join"] > 0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "settings", ["", PARALLEL, "SET work_mem = '64kB'"], ids=["plain", "parallel", "spilling"]
)
def test_equalities_narrow_the_search(sql: Connection, method: str, settings: str) -> None:
    sql.run(f"{METHODS[method]}; {settings}")
    query = """SELECT a.id, b.id, length(b.label) FROM spots_wide a JOIN spots_wide b
               ON a.kind = b.kind AND a.price = b.price AND ST_DWithin(a.geom, b.geom, 40)"""
    pairs = len(check(sql, query))
    near = int(
        usual_rows(sql, "SELECT count(*) FROM spots a, spots b WHERE ST_DWithin(a.geom, b.geom, 40)")[0]
    )
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Plans"][0]["Node Type"] == method
    # Other keys may share a hash group.
    assert pairs <= node["Candidates"] < near / 10


@pytest.mark.parametrize("method", METHODS)
def test_keys_are_equal_as_their_operator_says(sql: Connection, method: str) -> None:
    sql.run(f"""{METHODS[method]};
                CREATE COLLATION pg_temp.blind
                    (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
                CREATE TEMP TABLE keyed AS
                SELECT id, geom, nullif(kind, 3)::int2 AS small, kind::int8 AS large,
                       round(price, id % 3 + 1) AS price,
                       ('{{bus,BUS,Tram,tram}}'::text[])[id % 4 + 1] COLLATE pg_temp.blind AS mode
                FROM spots;
                ANALYZE keyed""")
    for on in ("a.small = b.large", "a.price = b.price", "a.mode = b.mode"):
        assert check(
            sql, f"SELECT a.id, b.id FROM keyed a JOIN keyed b ON {on} AND ST_DWithin(a.geom, b.geom, 9)"
        )


def test_an_ordered_join_stays_in_order(sql: Connection, engine: str) -> None:
    query = "SELECT a.id FROM many a JOIN many b ON ST_DWithin(a.geom, b.geom, 60) ORDER BY a.id LIMIT 2000"
    assert "Sort" not in sql.run(f"EXPLAIN {query}")
    for turn in (0, 1, 50):
        switch(sql, turn)
        ids = [int(row) for row in sql.run(query).splitlines()]
        assert ids == sorted(int(row) for row in usual_rows(sql, query))


def test_only_a_query_that_takes_all_rows_is_read_far_ahead(sql: Connection) -> None:
    """The outer side's sequence counts the rows that were read."""
    switch(sql, 1000)
    join = """FROM (SELECT geom, nextval('counter') FROM many OFFSET 0) a
              JOIN many b ON ST_DWithin(a.geom, b.geom, 0)"""
    sql.run("CREATE TEMP SEQUENCE counter; BEGIN")

    def rows_read(statement: str) -> int:
        sql.run(f"SELECT setval('counter', 1); {statement}")
        return int(sql.run("SELECT currval('counter')")) - 1

    assert rows_read(f"SELECT b.id {join} LIMIT 10") == 10
    assert rows_read(f"DECLARE c NO SCROLL CURSOR FOR SELECT b.id {join}; FETCH 10 FROM c") == 10
    assert rows_read(f"DO $$ DECLARE n int; BEGIN SELECT b.id INTO n {join}; END $$") == 1
    assert rows_read(f"SELECT EXISTS (SELECT {join})") == 1
    assert rows_read(f"WITH m AS MATERIALIZED (SELECT b.id {join}) SELECT EXISTS (TABLE m)") == 1
    with pytest.raises(SqlError, match="division by zero"):
        sql.run(f"SAVEPOINT s; SELECT setval('counter', 1); SELECT 1 / (b.id - 10) {join}")
    assert int(sql.run("ROLLBACK TO s; SELECT currval('counter')")) > 100


def test_a_large_inner_side_goes_through_in_blocks(sql: Connection, engine: str) -> None:
    sql.run("SET vibespatial.work_mem = '1MB'")
    # The outer side would give other rows if it were run again.
    sql.run("CREATE TEMP SEQUENCE counter")
    query = """SELECT count(*), sum(a.n % 30000), sum(b.id)
               FROM (SELECT geom, nextval('counter') AS n FROM many OFFSET 0) a
               JOIN many b ON ST_DWithin(a.geom, b.geom, 30)"""
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Inner Blocks"] > 3
    assert node["Peak Memory"] <= 1024
    assert sql.run("SELECT currval('counter')") == "30000"
    check(sql, query)


@pytest.mark.parametrize("mode", ["force_generic_plan", "force_custom_plan"])
def test_the_distance_may_be_a_parameter(sql: Connection, mode: str) -> None:
    query = (
        "SELECT a.id, b.id FROM trips a, trips b WHERE VS_FrechetWithin(a.geom, b.geom, {}) AND a.id < b.id"
    )
    sql.run(f"SET plan_cache_mode = {mode}; PREPARE near(int) AS {query.format('$1')}")
    assert nodes(sql, "EXECUTE near(4)")
    for distance in ["4", "0", "NULL", "9"]:
        assert sorted(sql.run(f"EXECUTE near({distance})").splitlines()) == usual_rows(
            sql, query.format(distance)
        )


def test_cursors_fetch_in_pieces_and_backwards(sql: Connection, engine: str) -> None:
    query = "SELECT a.id, b.id FROM spots a JOIN spots b ON ST_DWithin(a.geom, b.geom, 5)"
    sql.run("BEGIN")
    assert nodes(sql, f"DECLARE c SCROLL CURSOR FOR {query}")
    sql.run(f"DECLARE c SCROLL CURSOR FOR {query}; DECLARE other CURSOR FOR {query}")
    first = sql.run("FETCH 7 FROM c").splitlines()
    sql.run("FETCH 100 FROM other")
    assert sql.run("FETCH BACKWARD 3 FROM c").splitlines() == first[-2:2:-1]
    rest = sql.run("MOVE 3 FROM c; FETCH ALL FROM c").splitlines()
    sql.run("COMMIT")
    assert sorted(first + rest) == usual_rows(sql, query)


@pytest.mark.parametrize("memory", ["1MB", "1GB"])
@pytest.mark.parametrize(
    "on",
    [
        "ST_DWithin(a.geom, b.geom, n)",
        "ST_DWithin(a.geom, b.geom, 5) AND a.kind <> n",
        "ST_DWithin(a.geom, b.geom, 5) AND b.kind <> n",
        "ST_DWithin(a.geom, b.geom, 5) AND a.id + b.id > 100 * n",
        "ST_DWithin(a.geom, b.geom, 9) AND a.kind = b.kind AND a.id % 3 < n",
        "ST_DWithin(a.geom, b.geom, 9) AND a.kind = b.kind AND b.id % 3 < n",
        "ST_DWithin(a.geom, b.geom, 9) AND a.kind = b.kind + n",
        "ST_DWithin(a.geom, b.geom, 5) AND n <> 2",
    ],
)
def test_rescans_follow_their_parameters(sql: Connection, on: str, memory: str) -> None:
    sql.run(f"SET vibespatial.work_mem = '{memory}'")
    query = f"""SELECT n, (SELECT sum(a.id * length(a.label || b.label))
                           FROM spots_wide a JOIN spots_wide b ON {on})
                FROM generate_series(1, 3) n"""
    assert same_rows(sql, query)
    # A join that has a condition on neither side keeps its usual plan.
    assert nodes(sql, query) or "n <> 2" in on


ODD_POINTS = [
    "POINT(NaN 1)",
    "POINT(NaN NaN)",
    "POINT(1e200 0)",
    "POINT(1e200 3)",
    "POINT(-1e308 1e308)",
    "POINT(1e150 1)",
    "POINT(1e-200 0)",
    "POINT(0 0)",
    "POINT(0.8 1.5)",
]


@pytest.mark.parametrize("distance", ["0", "1.7", "5", "1e39", "'Infinity'", "'NaN'"])
def test_postgis_keeps_its_results_for_odd_points(sql: Connection, distance: str) -> None:
    sql.run(f"""CREATE TEMP TABLE odd AS SELECT id, geom FROM spots WHERE id < 120
                UNION ALL SELECT -n, g::geometry(Point) FROM unnest(ARRAY{ODD_POINTS}) WITH ORDINALITY u(g, n)
                UNION ALL SELECT 0, ST_Point('Infinity', 0)::geometry(Point); ANALYZE odd""")
    query = f"SELECT a.id, b.id FROM odd a JOIN odd b ON ST_DWithin(a.geom, b.geom, {distance})"
    check(sql, query)


def test_partitions_are_joined_in_pairs(sql: Connection) -> None:
    sql.run("""CREATE TEMP TABLE zones (LIKE many, zone int) PARTITION BY LIST (zone);
               CREATE TEMP TABLE even PARTITION OF zones FOR VALUES IN (0);
               CREATE TEMP TABLE odd (zone int, geom geometry(Point), id int);
               ALTER TABLE zones ATTACH PARTITION odd FOR VALUES IN (1);
               INSERT INTO zones SELECT *, id % 2 FROM many WHERE id < 3000;
               CREATE INDEX ON zones USING gist (geom); ANALYZE zones;
               SET enable_partitionwise_join = on; SET enable_partitionwise_aggregate = on""")
    query = """SELECT a.zone, count(*), sum(a.id * b.id) FROM zones a JOIN zones b
               ON a.zone = b.zone AND ST_DWithin(a.geom, b.geom, 90) GROUP BY 1"""
    assert len(nodes(sql, query)) == 2
    assert check(sql, query)


def test_a_subquery_in_a_condition_follows_its_outer_query(sql: Connection) -> None:
    for side in ("b.kind + a.kind", "b.kind"):
        on = f"ST_DWithin(a.geom, b.geom, 20 + n) AND {side} NOT IN (SELECT generate_series(0, n))"
        assert same_rows(
            sql, f"SELECT (SELECT count(*) FROM spots a JOIN spots b ON {on}) FROM generate_series(1, 6) n"
        )


def test_one_huge_distance_does_not_widen_the_search_of_other_rows(sql: Connection, engine: str) -> None:
    query = """SELECT count(*) FROM many a JOIN many b
               ON ST_DWithin(a.geom, b.geom, CASE a.id WHEN 2000 THEN 1e5 ELSE 0 END) WHERE a.id < 3000"""
    assert sql.run(query) == str(30000 + 2998)
    assert sql.run("SELECT result_rows FROM vs_last_call") == str(30000 + 2998)


def test_an_engine_that_has_retreated_at_once_stays_back(sql: Connection) -> None:
    switch(sql, -1)
    sql.run("""CREATE TEMP TABLE plots AS SELECT id, ST_Buffer(geom, 5) AS geom FROM many WHERE id <= 2000;
               ANALYZE plots""")
    query = (
        "SELECT sum(b.id) FROM plots a JOIN plots b ON a.id > b.id + 1990 AND ST_DWithin(a.geom, b.geom, 1e5)"
    )
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Outer Rows"] < 1000


def test_a_cancel_frees_everything(sql: Connection, observer: Connection, engine: str) -> None:
    query = "SELECT sum(b.id) FROM many a JOIN many b ON ST_DWithin(a.geom, b.geom, (SELECT 9000))"
    assert nodes(sql, query)
    assert_cancel_stops(sql, observer, query)
    assert sql.run("SELECT count(*) FROM pg_backend_memory_contexts WHERE name ILIKE '%vibespatial%'") == "0"
    assert check(sql, "SELECT a.id FROM spots a JOIN spots b ON ST_DWithin(a.geom, b.geom, 5)")
