"""What each engine setting does when there is no card, and when the service dies."""

from __future__ import annotations

import os
import signal
import time

import pytest

from processes import cpu_seconds, service_pids
from psql import Connection, SqlError, wait_for, wait_until_running

SMALL_BATCH = "SELECT VS_FrechetPairwise('{POINT(0 0)}', '{POINT(3 4)}')"


@pytest.fixture
def tangled_matrix(sql: Connection) -> str:
    """A query that is worth a card, and that one core still answers in about a second."""
    sql.run("""
        SET vibespatial.max_threads = 1;
        CREATE TEMP TABLE tangles AS
        SELECT array_agg(scribble(i, 400) ORDER BY i) AS curves FROM generate_series(1, 90) i""")
    return "SELECT md5(array_send(VS_FrechetMatrix(curves, curves, partial => 'any'))) FROM tangles"


def start_service(sql: Connection) -> int:
    assert sql.run(f"SET vibespatial.engine = gpu; {SMALL_BATCH}") == "{5}"
    assert sql.last_engine() == "gpu"
    (pid,) = service_pids()
    return pid


def is_idle(pid: int) -> bool:
    before = cpu_seconds(pid)
    time.sleep(0.2)
    return cpu_seconds(pid) - before < 0.015


@pytest.mark.usefixtures("no_card")
def test_forcing_a_missing_gpu_says_why(sql: Connection) -> None:
    problem = sql.run("SELECT problem FROM VS_Devices() LIMIT 1")
    assert problem
    with pytest.raises(SqlError) as refusal:
        sql.run(f"SET vibespatial.engine = gpu; {SMALL_BATCH}")
    assert refusal.value.sqlstate != "XX000"
    assert problem in str(refusal.value)
    assert "HINT:" in str(refusal.value)


@pytest.mark.usefixtures("no_card")
def test_scalars_need_a_forced_gpu_from_a_million_cells(sql: Connection) -> None:
    query = "SELECT VS_FrechetDistance(track(1, 1024), track(1, {})) >= 0"
    assert sql.run(f"SET vibespatial.engine = gpu; {query.format(1023)}") == "t"
    with pytest.raises(SqlError, match="GPU"):
        sql.run(query.format(1024))


@pytest.mark.usefixtures("no_card")
def test_auto_quietly_uses_the_cpu_without_a_card(sql: Connection, tangled_matrix: str) -> None:
    expected = sql.run(f"SET vibespatial.engine = cpu; {tangled_matrix}")
    assert sql.run(f"SET vibespatial.engine = auto; {tangled_matrix}") == expected
    assert sql.messages == ""
    assert sql.last_engine() == "cpu"


@pytest.mark.usefixtures("gpu")
def test_connections_share_one_service(sql: Connection, observer: Connection) -> None:
    assert start_service(sql) == start_service(observer)


@pytest.mark.usefixtures("gpu")
def test_service_killed_between_calls_is_replaced(sql: Connection) -> None:
    killed = start_service(sql)
    os.kill(killed, signal.SIGKILL)
    wait_for(lambda: killed not in service_pids(), "the service to die")
    assert start_service(sql) != killed


@pytest.mark.usefixtures("gpu")
def test_service_killed_in_a_forced_job_fails_only_that_job(
    sql: Connection, observer: Connection, huge_pair: str
) -> None:
    killed = start_service(sql)
    sql.start(huge_pair.format("Frechet"))
    wait_until_running(sql, observer)
    os.kill(killed, signal.SIGKILL)
    with pytest.raises(SqlError, match="GPU") as failure:
        sql.finish()
    assert failure.value.sqlstate not in (None, "XX000")
    assert start_service(sql) != killed


@pytest.mark.usefixtures("gpu")
def test_auto_survives_a_service_killed_before_it_answers(
    sql: Connection, observer: Connection, tangled_matrix: str
) -> None:
    expected = sql.run(f"SET vibespatial.engine = cpu; {tangled_matrix}")
    killed = start_service(sql)
    os.kill(killed, signal.SIGSTOP)
    try:
        sql.start(f"SET vibespatial.engine = auto; {tangled_matrix}")
        wait_for(lambda: is_idle(sql.pid), "the backend to wait for the service")
        wait_until_running(sql, observer)
    finally:
        os.kill(killed, signal.SIGKILL)
    assert sql.finish() == expected
    assert start_service(sql) != killed


# A card would be done before the kill.
@pytest.mark.parametrize("gpu", ["stand_in"], indirect=True)
@pytest.mark.usefixtures("gpu")
def test_auto_finishes_on_the_cpu_when_the_service_is_killed_at_work(
    sql: Connection, tangled_matrix: str
) -> None:
    expected = sql.run(f"SET vibespatial.engine = cpu; {tangled_matrix}")
    killed = start_service(sql)
    spent = cpu_seconds(killed)
    sql.start(f"SET vibespatial.engine = auto; {tangled_matrix}")
    wait_for(lambda: cpu_seconds(killed) > spent + 0.03, "the service to compute")
    os.kill(killed, signal.SIGKILL)
    assert sql.finish() == expected
    assert sql.last_engine() == "cpu"
    assert start_service(sql) != killed


@pytest.mark.usefixtures("gpu")
def test_auto_sends_only_large_jobs_to_a_running_service(sql: Connection, tangled_matrix: str) -> None:
    start_service(sql)
    sql.run(f"SET vibespatial.engine = auto; {SMALL_BATCH}")
    assert sql.last_engine() == "cpu"
    sql.run(tangled_matrix)
    assert sql.last_engine() == "gpu"
