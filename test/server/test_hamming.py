"""Hamming joins on real descriptors, on `auto`, and when they are stopped."""

from __future__ import annotations

import pytest

from psql import Connection
from public_data import load_tables
from stopping import assert_cancel_stops

IMAGES = ", ".join(
    f"$$SELECT id, descr FROM orb_descriptors WHERE image = '{s}'$$" for s in ("left", "right")
)


def hashes(count: int) -> str:
    return f"'SELECT n, hashint8extended(n, 1) FROM (SELECT generate_series(1, {count}) AS n) numbers'"


@pytest.fixture(scope="module")
def _orb(database: str) -> None:
    files = {table: f"{table}.csv.gz" for table in ("orb_descriptors", "orb_expected")}
    load_tables(database, files, {"id": "int", "descr": "bytea", "best_dist": "int", "second_dist": "int"})


@pytest.mark.usefixtures("_orb")
def test_two_images_match_as_in_opencv(sql: Connection, engine: str) -> None:
    def check(options: str, rows_of_opencv: str, count: int) -> None:
        ours = sql.run(f"SELECT a_id, b_id, distance FROM VS_HammingJoinQuery({IMAGES}, {options})")
        assert sql.last_engine() == engine
        assert sorted(ours.split()) == sorted(sql.run(rows_of_opencv).split())
        assert len(ours.split()) == count

    best = "SELECT left_id, best_id, best_dist FROM orb_expected"
    distinct, mutual = "best_dist < 0.75 * second_dist", "crosscheck_id IS NOT NULL"
    check("k => 2", f"{best} UNION ALL SELECT left_id, second_id, second_dist FROM orb_expected", 10_000)
    check("ratio => 0.75", f"{best} WHERE {distinct}", 1304)
    check("cross_check => true", f"{best} WHERE {mutual}", 2311)
    check("ratio => 0.75, cross_check => true", f"{best} WHERE {distinct} AND {mutual}", 1218)


@pytest.mark.parametrize("options", ["k => 3", "cross_check => true"])
def test_cancel_stops_a_huge_join(sql: Connection, observer: Connection, engine: str, options: str) -> None:
    assert_cancel_stops(
        sql,
        observer,
        f"SELECT count(*) FROM VS_HammingJoinQuery({hashes(10**9)}, {hashes(500_000)}, {options})",
    )
    assert sql.run("SELECT distance FROM VS_HammingJoin(ARRAY[0], ARRAY[7])") == "3"
    assert sql.last_engine() == engine


@pytest.mark.usefixtures("gpu")
def test_auto_sends_only_a_large_join_to_the_gpu(sql: Connection) -> None:
    def engine_for(rows: int) -> str:
        join = f"VS_HammingJoinQuery({hashes(rows)}, {hashes(rows)})"
        assert sql.run(f"SELECT count(*) FROM {join} WHERE a_id = b_id") == str(rows)
        return sql.last_engine()

    sql.run("SET vibespatial.max_threads = 1; SET vibespatial.engine = gpu")
    assert engine_for(10) == "gpu"
    sql.run("SET vibespatial.engine = auto")
    assert engine_for(10) == "cpu"
    assert engine_for(50_000) == "gpu"
