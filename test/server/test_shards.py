"""The manual's page on shards, on a coordinator and two more servers, against one server's answers."""

import re
from collections.abc import Iterator
from contextlib import ExitStack

import pytest

from conftest import fresh_database
from manual import SHARDING, TABLES, examples
from other_server import other_server
from psql import Connection

NEAR_A_ROAD = "VS_FrechetWithin(geom, (SELECT geom FROM roads WHERE id = 1), 60{})"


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
                admin.run("CREATE DATABASE gis")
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
    ],
)
def test_functions_run_where_the_manual_says(
    coordinator: Connection, function: str, query: str, shards: int
) -> None:
    assert shards_running(function, query.format("zoned"), coordinator) == shards
    local = "(SELECT id, floor(ST_XMin(geom) / 5000) AS zone, geom FROM tracks) t"
    assert rows(query.format("zoned"), coordinator) == rows(query.format(local), coordinator)


def test_a_shard_runs_our_functions_only_with_the_extensions_option(coordinator: Connection) -> None:
    query = f"SELECT id FROM zoned WHERE {NEAR_A_ROAD.format('')}"
    coordinator.run("BEGIN; ALTER SERVER west OPTIONS (SET extensions 'postgis')")
    try:
        assert shards_running("VS_FrechetWithin", query, coordinator) == 1
    finally:
        coordinator.run("ROLLBACK")


def test_a_join_function_runs_in_a_view_on_the_shards(coordinator: Connection) -> None:
    side = "'SELECT id, geom, floor(ST_XMin(geom) / 5000)::int FROM tracks'"
    local = f"""SELECT a_id, b_id, distance
                FROM VS_FrechetJoinQuery({side}, {side}, k => 1, exclude_same_id => true)"""
    assert rows("TABLE likest_in_zone", coordinator) == rows(local, coordinator)


def test_the_join_across_borders_gives_the_pairs_of_postgis_on_one_server(coordinator: Connection) -> None:
    by_postgis = """SELECT a.id, b.id FROM tracks a JOIN tracks b ON a.id < b.id
                    WHERE ST_Expand(a.geom, 61) ~ b.geom AND ST_FrechetDistance(a.geom, b.geom) <= 60"""
    assert rows("TABLE alike", coordinator) == rows(by_postgis, coordinator)
    assert shards_running("VS_FrechetWithin", "TABLE alike", coordinator) == 2

    on_both = "(a_id IN (SELECT id FROM zoned_west)) <> (b_id IN (SELECT id FROM zoned_west))"
    assert coordinator.run(f"SELECT bool_or({on_both}) FROM alike") == "t"
