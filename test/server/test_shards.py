"""The manual's page on shards, on a coordinator and two more servers, against one server's answers."""

import re
from collections.abc import Iterator
from contextlib import ExitStack

import pytest

from conftest import fresh_database
from manual import SHARDING, TABLES, examples
from node_checks import usual_rows
from other_server import other_server
from psql import Connection

NEAR_A_ROAD = "VS_FrechetWithin(geom, (SELECT geom FROM roads WHERE id = 1), 60{})"
LOCAL = "(SELECT *, floor(ST_XMin(geom) / 5000) AS zone FROM tracks)"


@pytest.fixture(scope="module")
def coordinator() -> Iterator[Connection]:
    """Has all rows in tracks, and the same rows on the shards in zoned."""
    with ExitStack() as stack:
        sql = stack.enter_context(Connection(stack.enter_context(fresh_database("vibespatial_coordinator"))))
        sql.run(f"CREATE EXTENSION vibespatial CASCADE; {TABLES.read_text()}")
        shards = []
        for name in ("west", "east"):
            host = stack.enter_context(other_server())
            with Connection(f"host={host}") as admin:
                # The engine takes all of a join, whatever the times are.
                admin.run("CREATE DATABASE gis; ALTER DATABASE gis SET vibespatial.debug_join_switch = 0")
            shards.append(stack.enter_context(Connection(f"host={host} dbname=gis")))
            sql.run(rf"\set {name} '{host}'")
        for example in examples(SHARDING):
            for server in shards if example.sql.startswith("-- On each shard") else [sql]:
                server.run(example.sql)
        yield sql


def shards_running(function: str, query: str, coordinator: Connection) -> int:
    return len(
        re.findall(rf"Remote SQL: .*\.{function.lower()}\(", coordinator.run(f"EXPLAIN VERBOSE {query}"))
    )


def rows(query: str, coordinator: Connection) -> list[str]:
    found = sorted(coordinator.run(query).splitlines())
    assert found
    return found


@pytest.mark.parametrize(
    ("function", "query", "shards"),
    [
        ("VS_FrechetWithin", f"SELECT id FROM {{}} WHERE {NEAR_A_ROAD.format('')}", 2),
        ("VS_FrechetWithin", f"SELECT id FROM {{}} WHERE {NEAR_A_ROAD.format(', any_direction => true')}", 2),
        ("VS_FrechetWithin", f"SELECT id FROM {{}} WHERE {NEAR_A_ROAD.format(', partial => $$any$$')}", 0),
        (
            "VS_HausdorffDistance",
            "SELECT id FROM {} WHERE VS_HausdorffDistance(geom, ST_Envelope(geom)) > 300",
            2,
        ),
        (
            "VS_FrechetDistance",
            "SELECT max(VS_FrechetDistance(geom, ST_Reverse(geom))) FROM {} GROUP BY zone",
            2,
        ),
        ("VS_FrechetDistance", "SELECT VS_FrechetDistance(geom, ST_Reverse(geom)) FROM {}", 0),
        ("_VS_DWithin", "SELECT id FROM {} WHERE VS_DWithin(geom, ST_Centroid(geom), 20)", 0),
    ],
)
def test_functions_run_where_the_manual_says(
    coordinator: Connection, function: str, query: str, shards: int
) -> None:
    assert shards_running(function, query.format("zoned"), coordinator) == shards
    assert rows(query.format("zoned"), coordinator) == rows(query.format(f"{LOCAL} t"), coordinator)


def test_a_shard_runs_our_functions_only_with_the_extensions_option(coordinator: Connection) -> None:
    query = f"SELECT id FROM zoned WHERE {NEAR_A_ROAD.format('')}"
    coordinator.run("BEGIN; ALTER SERVER west OPTIONS (SET extensions 'postgis')")
    try:
        assert shards_running("VS_FrechetWithin", query, coordinator) == 1
    finally:
        coordinator.run("ROLLBACK")


def shards_on_the_engine(node: str, query: str, coordinator: Connection) -> tuple[list[str], list[int]]:
    """The query's rows, and how many each shard's node gave, on connections that have called nothing else."""
    coordinator.run("SELECT postgres_fdw_disconnect_all()")
    found = rows(query, coordinator)
    last_call = f"SELECT result_rows FROM {{}}.vs_last_call WHERE function_name = '{node}' AND engine = 'cpu'"
    return found, [int(coordinator.run(last_call.format(shard)) or 0) for shard in ("west", "east")]


def by_postgis(query: str, coordinator: Connection) -> list[str]:
    """On one server, where `zoned` stands for its own tracks."""
    return usual_rows(coordinator, f"WITH zoned AS {LOCAL} {query}")


@pytest.mark.parametrize(
    "condition",
    [
        "ST_Intersects(a.geom, b.geom)",
        "ST_DWithin(a.geom, b.geom, 30)",
        "a.geom && b.geom AND ST_HausdorffDistance(a.geom, b.geom) < 40",
    ],
)
def test_an_unchanged_join_within_zones_runs_on_each_shards_engine(
    coordinator: Connection, condition: str
) -> None:
    query = f"SELECT a.id, b.id FROM zoned a JOIN zoned b ON a.zone = b.zone AND {condition}"
    found, shares = shards_on_the_engine("VibeSpatialJoin", query, coordinator)
    assert found == by_postgis(query, coordinator)
    assert min(shares) > 0
    assert sum(shares) == len(found)


def test_a_join_with_a_copied_table_runs_on_each_shards_engine(coordinator: Connection) -> None:
    found, shares = shards_on_the_engine("VibeSpatialJoin", "TABLE through_parks", coordinator)
    query = "SELECT t.id, p.id FROM tracks t JOIN parks p ON ST_Intersects(t.geom, p.geom)"
    assert found == by_postgis(query, coordinator)
    assert min(shares) > 0
    assert sum(shares) == len(found)


def test_the_nearest_rows_are_found_by_each_shards_engine(coordinator: Connection) -> None:
    found, shares = shards_on_the_engine("VibeSpatialNearest", "TABLE most_alike_in_zone", coordinator)
    # Trips along one road are within 57 m. Only one that is alone in its zone is measured against all.
    query = """SELECT DISTINCT ON (a.id) a.id, b.id, ST_FrechetDistance(a.geom, b.geom) AS distance
               FROM zoned a JOIN zoned b ON a.zone = b.zone AND a.id <> b.id
               WHERE ST_Expand(a.geom, 60) ~ b.geom
                  OR (a.zone, a.road) IN (SELECT zone, road FROM zoned GROUP BY 1, 2 HAVING count(*) = 1)
               ORDER BY a.id, distance, b.id"""
    assert found == by_postgis(query, coordinator)
    assert min(shares) > 0


def test_the_join_across_borders_gives_the_pairs_of_postgis_on_one_server(coordinator: Connection) -> None:
    query = """SELECT a.id, b.id FROM tracks a JOIN tracks b ON a.id < b.id
               WHERE ST_Expand(a.geom, 61) ~ b.geom AND ST_FrechetDistance(a.geom, b.geom) <= 60"""
    assert rows("TABLE alike", coordinator) == by_postgis(query, coordinator)
    assert shards_running("VS_FrechetWithin", "TABLE alike", coordinator) == 2

    on_both = "(a_id IN (SELECT id FROM zoned_west)) <> (b_id IN (SELECT id FROM zoned_west))"
    assert coordinator.run(f"SELECT bool_or({on_both}) FROM alike") == "t"
