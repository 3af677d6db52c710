"""Stopping a long call, and hearing from it."""

from __future__ import annotations

import re

import pytest

from processes import exists, thread_count
from psql import Connection, wait_for
from service_state import SMALL_BATCH
from sqlstates import ADMIN_SHUTDOWN, QUERY_CANCELED
from stopping import assert_cancel_stops, assert_stops

each_measure = pytest.mark.parametrize("measure", ["Hausdorff", "Frechet"])


def assert_goes_on(sql: Connection, engine: str) -> None:
    assert sql.run(SMALL_BATCH) == "{5}"
    assert sql.last_engine() == engine


@each_measure
def test_statement_timeout_stops_one_huge_pair(
    sql: Connection, engine: str, huge_pair: str, measure: str
) -> None:
    sql.start(f"SET statement_timeout = 400; {huge_pair.format(measure)}; RESET statement_timeout")
    assert_stops(sql, QUERY_CANCELED)
    assert_goes_on(sql, engine)


@each_measure
def test_cancel_stops_one_huge_pair(
    sql: Connection, observer: Connection, engine: str, huge_pair: str, measure: str
) -> None:
    assert_cancel_stops(sql, observer, huge_pair.format(measure))
    assert thread_count(sql.pid) == 1
    assert_goes_on(sql, engine)


@pytest.mark.usefixtures("huge_pair")
def test_terminating_a_threaded_call_leaves_the_server_running(sql: Connection, observer: Connection) -> None:
    sql.run("SET vibespatial.engine = cpu; SET vibespatial.max_threads = 4")
    sql.start("SELECT VS_FrechetMatrix(ARRAY[a, a, a], ARRAY[b, b, b]) FROM huge_pair")
    wait_for(lambda: thread_count(sql.pid) == 4, "the threads")
    observer.run(f"SELECT pg_terminate_backend({sql.pid})")
    assert_stops(sql, ADMIN_SHUTDOWN)
    wait_for(lambda: not exists(sql.pid), "the backend to exit")
    # After a crash the postmaster would end this connection too, though not at once.
    assert observer.run("SELECT pg_sleep(0.3); SELECT pg_backend_pid()") == str(observer.pid)


@pytest.mark.usefixtures("engine")
def test_progress_is_reported_only_on_request(sql: Connection, huge_pair: str) -> None:
    def shares_reported() -> list[float]:
        sql.start(f"SET statement_timeout = 700; {huge_pair.format('Frechet')}; RESET statement_timeout")
        assert_stops(sql, QUERY_CANCELED)
        return [float(share) for share in re.findall(r"NOTICE: .*?([\d.]+) ?%", sql.messages)]

    assert shares_reported() == []
    sql.run("SET vibespatial.progress_interval = '50ms'")
    shares = shares_reported()
    assert len(shares) >= 2
    assert shares == sorted(shares)
    assert shares[-1] < 100


@pytest.fixture(scope="module")
def many_points(database: str) -> None:
    vector = ", ".join(f"noise({axis}, i)" for axis in range(8))
    place = "ST_Point(180 * noise(1, i), 90 * noise(2, i))::geography"
    with Connection(database) as sql:
        for table, point in (("vectors", f"ARRAY[{vector}]"), ("places", place)):
            sql.run(f"CREATE TABLE {table} AS SELECT i, {point} AS point FROM generate_series(1, 200000) i")


@pytest.mark.parametrize(
    "call",
    [
        "SELECT VS_NeighborCount(point, 1.5) OVER () FROM vectors, generate_series(1, 10)",
        "SELECT VS_NeighborCount(point, 1e7) OVER () FROM places, generate_series(1, 4)",
        "SELECT count(*) FROM VS_DistanceJoinQuery('TABLE vectors', 'TABLE vectors', 'Infinity')",
        "SELECT count(*) FROM VS_DistanceJoinQuery('TABLE places', 'TABLE places', k => 100000)",
        "SELECT VS_ClusterCLUE(point, 9, 5, kernel => 'gaussian', kernel_args => '{1,1}') OVER ()"
        " FROM vectors, generate_series(1, 4)",
    ],
    ids=["count", "count_on_globe", "join", "join_on_globe", "clue"],
)
@pytest.mark.usefixtures("many_points")
def test_cancel_stops_a_point_search(sql: Connection, observer: Connection, engine: str, call: str) -> None:
    assert_cancel_stops(sql, observer, call, 0.6)
    assert thread_count(sql.pid) == 1
    assert_goes_on(sql, engine)
