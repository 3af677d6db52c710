"""Whatever befalls one process of a parallel join, none hangs, and nothing is left behind."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from conftest import GPU
from node_checks import check, nodes, shared_node, usual_rows
from processes import limit_address_space, memory_bytes, postmaster_pid
from psql import Connection, SqlError, wait_for
from service_state import arenas, start_service

pytestmark = pytest.mark.usefixtures("parallel_tables")

PAIRS = "SELECT a.id, b.id FROM slow_visitors a LEFT JOIN crowd b ON ST_DWithin(a.geom, {}, 5)"
# One process stops in the middle of the inner side, and the others come to wait for it.
STUCK = PAIRS.format("CASE WHEN dawdle(b.id, 20000, 1000) THEN b.geom END")


def processes_in(observer: Connection, leader: int, wait_event: str) -> list[int]:
    found = observer.run(f"""SELECT pid FROM pg_stat_activity
                             WHERE {leader} IN (pid, leader_pid) AND wait_event = '{wait_event}'""")
    return [int(pid) for pid in found.split()]


def segments_made_by(pids: list[int]) -> int:
    """How many System V segments."""
    lines = Path("/proc/sysvipc/shm").read_text().splitlines()[1:]
    return sum(int(line.split()[4]) in pids for line in lines)


def all_but_one_waiting(sql: Connection, observer: Connection, processes: int) -> list[int]:
    """Starts the query that gets stuck, and returns its processes."""
    sql.start(STUCK)
    wait_for(lambda: len(processes_in(observer, sql.pid, "Extension")) == processes - 1, "the others to wait")
    sleeper = wait_for(lambda: processes_in(observer, sql.pid, "PgSleep"), "the reader to sleep")
    pids = sleeper + processes_in(observer, sql.pid, "Extension")
    assert segments_made_by(pids) == 1
    return pids


def assert_nothing_is_left(sql: Connection, pids: list[int]) -> None:
    wait_for(lambda: segments_made_by(pids) == 0, "the segment to go")
    assert sql.run("SELECT count(*) FROM pg_ls_tmpdir()") == "0"
    shared_node(sql, PAIRS.format("b.geom"))


@pytest.mark.parametrize("memory", ["2MB", "1GB"])
@pytest.mark.parametrize("victim", [0, 1], ids=["the_reader", "one_that_waits"])
@pytest.mark.parametrize("action, sqlstate", [("cancel", "57014"), ("terminate", "57P01")])
def test_stopping_a_worker_ends_the_query(
    sql: Connection, observer: Connection, memory: str, victim: int, action: str, sqlstate: str
) -> None:
    sql.run(f"SET parallel_leader_participation = off; SET vibespatial.work_mem = '{memory}'")
    pids = all_but_one_waiting(sql, observer, 3)
    observer.run(f"SELECT pg_{action}_backend({pids[victim]})")
    with pytest.raises(SqlError) as stopped:
        sql.finish()
    assert stopped.value.sqlstate == sqlstate
    assert_nothing_is_left(sql, pids)


def test_cancelling_the_leader_ends_the_wait(sql: Connection, observer: Connection) -> None:
    pids = all_but_one_waiting(sql, observer, 4)
    observer.run(f"SELECT pg_cancel_backend({sql.pid})")
    with pytest.raises(SqlError, match="canceling statement"):
        sql.finish()
    assert_nothing_is_left(sql, pids)


@pytest.mark.parametrize("leader", ["on", "off"])
def test_an_error_in_one_share_is_the_query_s(sql: Connection, leader: str) -> None:
    sql.run(f"SET parallel_leader_participation = {leader}")
    with pytest.raises(SqlError, match="division by zero"):
        sql.run("""SELECT a.id, b.id FROM slow_visitors a LEFT JOIN slow_sites b
                   ON ST_DWithin(a.geom, b.geom, 5) AND 1 / (b.id - 2000) <> 5""")
    assert_nothing_is_left(sql, [sql.pid])


@contextmanager
def little_address_space(*pids: int) -> Iterator[None]:
    """Enough for a query, but not for the segment. Workers inherit it from the postmaster."""
    limit = memory_bytes(pids[0], "VmSize") + (128 << 20)
    for pid in pids:
        limit_address_space(pid, limit)
    try:
        yield
    finally:
        for pid in pids:
            limit_address_space(pid, -1)


def test_files_stand_in_for_shared_memory(sql: Connection) -> None:
    sql.run("SET vibespatial.max_threads = 1")
    query = PAIRS.format("b.geom")
    usual_rows(sql, query)
    with little_address_space(sql.pid, postmaster_pid()):
        assert check(sql, query)
        node = shared_node(sql, query)
        assert node["Shared Memory"] == 0
        sql.run("SET temp_file_limit = 0")
        assert check(sql, query)
        assert nodes(sql, query, "ANALYZE")[0]["Engine"] == "cpu"


@pytest.mark.parametrize("right", ["", "a.kind = b.kind AND"])
def test_one_process_may_be_unable_to_attach(sql: Connection, right: str) -> None:
    sql.run(f"SET vibespatial.max_threads = 1; SET enable_nestloop = {'off' if right else 'on'}")
    query = f"""SELECT a.id, b.id
                FROM slow_visitors a LEFT JOIN sites b ON {right} ST_DWithin(a.geom, b.geom, 9)"""
    usual_rows(sql, query)
    with little_address_space(sql.pid):
        assert check(sql, query)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("setting", ["gpu", "auto"])
def test_the_service_is_killed_under_all_workers(sql: Connection, setting: str) -> None:
    workers = 15 if GPU == "real_card" else 3
    if int(sql.run("SHOW max_worker_processes")) <= workers:
        workers = 6
    values = int(sql.run("SELECT count(line) FROM sites"))
    service = start_service(sql)
    sql.run(f"""SET vibespatial.engine = {setting}; SET max_parallel_workers = {workers};
                SET max_parallel_workers_per_gather = {workers};
                ALTER TABLE sites SET (parallel_workers = {workers})""")
    # All pairs match, and the processes stop now and then with their runs open.
    sql.start("""SELECT count(*) FILTER (WHERE dawdle(a.id * 2400 + b.id, 99991, 0.05))
                 FROM sites a JOIN sites b ON VS_DWithin(a.line, b.line, 1e6, 'dtw densify=0.25')""")
    wait_for(lambda: len(arenas(service)) > workers, "all processes to use the service")
    os.kill(service, signal.SIGKILL)
    if setting == "auto":
        assert int(sql.finish()) == values**2
    else:
        with pytest.raises(SqlError, match="GPU service"):
            sql.finish()
    sql.run("ALTER TABLE sites RESET (parallel_workers)")
    start_service(sql)
    assert shared_node(sql, PAIRS.format("b.geom"))["Engine"] == "gpu"
