"""What each engine setting does when there is no card, and when the service dies, stops or is crowded."""

from __future__ import annotations

import os
import signal
import time
from contextlib import ExitStack

import pytest

from conftest import GPU
from long_version import long_only
from processes import cpu_seconds, service_pids
from psql import Connection, SqlError, wait_for
from service_state import (
    SMALL_BATCH,
    arenas,
    server_setting,
    start_service,
    stopped,
    waiting_for_service,
)
from sqlstates import GPU_FAILED, NO_GPU, OUT_OF_MEMORY


@pytest.fixture
def tangled_matrix(sql: Connection) -> str:
    """A query that is worth a card, and that one core still answers in about a second."""
    sql.run("""
        SET vibespatial.max_threads = 1;
        CREATE TEMP TABLE tangles AS
        SELECT array_agg(scribble(i, 400) ORDER BY i) AS curves FROM generate_series(1, 90) i""")
    return "SELECT md5(array_send(VS_FrechetMatrix(curves, curves, partial => 'any'))) FROM tangles"


def wait_until_open(sql: Connection, observer: Connection) -> None:
    """A job that is still being opened would just go to the next service. A card's huge pair is 320 MB."""
    wait_for(lambda: sql.pid in waiting_for_service(observer), "the job to reach the service")
    (service,) = service_pids()
    spent = cpu_seconds(service)
    if GPU == "real_card":
        time.sleep(1.5)
    else:
        wait_for(lambda: cpu_seconds(service) > spent + 0.1, "the service to compute")


@pytest.mark.usefixtures("no_card")
def test_forcing_a_missing_gpu_says_why(sql: Connection) -> None:
    problem = sql.run("SELECT problem FROM VS_Devices() LIMIT 1")
    assert problem
    with pytest.raises(SqlError) as refusal:
        sql.run(f"SET vibespatial.engine = gpu; {SMALL_BATCH}")
    assert refusal.value.sqlstate == NO_GPU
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
    wait_until_open(sql, observer)
    os.kill(killed, signal.SIGKILL)
    with pytest.raises(SqlError, match="GPU") as failure:
        sql.finish()
    assert failure.value.sqlstate == GPU_FAILED
    assert start_service(sql) != killed


@pytest.mark.usefixtures("gpu")
def test_auto_survives_a_service_killed_before_it_answers(
    sql: Connection, observer: Connection, tangled_matrix: str
) -> None:
    expected = sql.run(f"SET vibespatial.engine = cpu; {tangled_matrix}")
    killed = start_service(sql)
    with stopped(killed):
        sql.start(f"SET vibespatial.engine = auto; {tangled_matrix}")
        wait_for(lambda: sql.pid in waiting_for_service(observer), "the backend to wait for the service")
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


@pytest.mark.usefixtures("gpu")
def test_auto_gives_a_stopped_service_up_and_then_leaves_it_alone(
    sql: Connection, observer: Connection, tangled_matrix: str
) -> None:
    def waits_for_service() -> bool:
        # On its own, so that the query before is not taken for this one.
        sql.run("SET vibespatial.engine = auto")
        sql.start(tangled_matrix)
        is_idle = f"SELECT state = 'idle' AND query ~ 'tangles' FROM pg_stat_activity WHERE pid = {sql.pid}"
        waited = False
        while observer.run(is_idle) != "t":
            waited |= sql.pid in waiting_for_service(observer)
            time.sleep(0.02)
        assert sql.finish() == expected
        assert sql.last_engine() == "cpu"
        return waited

    expected = sql.run(f"SET vibespatial.engine = cpu; {tangled_matrix}")
    with stopped(start_service(sql)):
        assert waits_for_service()
        assert not waits_for_service()


@long_only
@pytest.mark.usefixtures("gpu")
def test_forced_calls_give_a_stopped_service_up(sql: Connection, observer: Connection) -> None:
    service = start_service(sql)
    with stopped(service):
        for connection in (sql, observer):
            connection.start(f"SET vibespatial.engine = gpu; {SMALL_BATCH}")
        with pytest.raises(SqlError, match=f"{GPU_FAILED}.*\n.*has not answered for 20 seconds"):
            sql.finish()
        with pytest.raises(SqlError, match=f"{NO_GPU}.*\n.*did not answer within 30 seconds"):
            observer.finish()
    assert start_service(sql) == start_service(observer) == service


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("ending", ["cancel", "terminate"])
def test_small_jobs_pass_a_huge_one_which_leaves_nothing_when_it_is_ended(
    sql: Connection, observer: Connection, huge_pair: str, ending: str
) -> None:
    service = start_service(sql)
    sql.start(huge_pair.format("Frechet"))
    wait_until_open(sql, observer)
    start_service(observer)
    start = time.monotonic()
    for _ in range(20):
        assert observer.run(SMALL_BATCH) == "{5}"
    print(f"A small job took {(time.monotonic() - start) / 20 * 1000:.1f} ms beside the huge one.")
    assert len(arenas(service)) == 2

    observer.run(f"SELECT pg_{ending}_backend({sql.pid})")
    start = time.monotonic()
    with pytest.raises(SqlError, match="57014|57P01"):
        sql.finish()
    wait_for(lambda: arenas(service) == arenas(observer.pid), "the service to drop the job")
    print(f"The huge one was dropped within {(time.monotonic() - start) * 1000:.0f} ms.")
    assert service_pids() == [service]


# Side b takes a quarter of the card's share before any index, so at most three of them fit.
CARD_SHARE = "4MB"
WIDE_JOIN = "SELECT VS_HammingJoin(probes, hashes, k => 3) FROM hashes"


@pytest.fixture(scope="module")
def hashes(database: str) -> None:
    with Connection(database) as sql:
        sql.run("""
            CREATE TABLE hashes AS
            SELECT array_agg(hash ORDER BY i) AS hashes,
                   array_agg(hash ORDER BY i) FILTER (WHERE i <= 20) AS probes
            FROM generate_series(1, 16384) i, sha512(int4send(i)) hash""")


@pytest.mark.usefixtures("gpu", "hashes")
@pytest.mark.parametrize("ending", ["finish", "cancel", "terminate"])
def test_jobs_that_do_not_fit_together_take_turns(
    sql: Connection, observer: Connection, database: str, ending: str
) -> None:
    def holders() -> set[int]:
        blocked = sql.run("SELECT pid FROM pg_stat_activity WHERE wait_event = 'advisory'")
        return {int(pid) for pid in blocked.split()}

    expected = sql.run(f"SET vibespatial.engine = cpu; {WIDE_JOIN}")
    with server_setting(observer, "gpu_memory", CARD_SHARE), ExitStack() as stack:
        clients = [stack.enter_context(Connection(database)) for _ in range(6)]
        start_service(clients[0])
        sql.run("SELECT pg_advisory_lock(1)")
        for client in clients:
            client.start(f"""
                SET vibespatial.engine = gpu; BEGIN;
                DECLARE matches NO SCROLL CURSOR FOR {WIDE_JOIN}; FETCH 1 matches;
                DO 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); END'; FETCH ALL matches; COMMIT""")
        wait_for(lambda: holders() and len(holders() | waiting_for_service(sql)) == len(clients), "a queue")
        time.sleep(0.2)
        first = holders()
        assert len(first) <= 3
        if ending != "finish":
            sql.run(f"SELECT pg_{ending}_backend(pid) FROM unnest(ARRAY{list(first)}) pid")
            wait_for(lambda: holders() - first, "the next in line to get the memory")
        sql.run("SELECT pg_advisory_unlock(1)")
        for client in clients:
            if ending == "finish" or client.pid not in first:
                assert client.finish() == expected


@pytest.mark.usefixtures("gpu", "hashes")
def test_auto_resumes_a_join_at_the_row_where_the_service_died(sql: Connection) -> None:
    join = "SELECT VS_HammingJoin(hashes[:1000], hashes, k => 60) FROM hashes"
    expected = sql.run(f"SET vibespatial.engine = cpu; {join}")
    killed = start_service(sql)
    # Little memory makes the pieces small.
    first = sql.run(f"""
        SET vibespatial.engine = auto; SET vibespatial.max_threads = 1; SET vibespatial.work_mem = '4MB';
        BEGIN; DECLARE matches NO SCROLL CURSOR FOR {join}; FETCH 20000 matches""")
    os.kill(killed, signal.SIGKILL)
    wait_for(lambda: killed not in service_pids(), "the service to die")
    assert f"{first}\n{sql.run('FETCH ALL matches; COMMIT')}".split() == expected.split()
    assert sql.last_engine() == "gpu"


@pytest.mark.usefixtures("gpu", "hashes")
def test_a_job_too_large_for_the_card_fails_alone(sql: Connection, observer: Connection) -> None:
    with server_setting(observer, "gpu_memory", "512kB"):
        service = start_service(sql)
        with pytest.raises(SqlError, match=f"{OUT_OF_MEMORY}: vibespatial.gpu_memory is too small"):
            sql.run(WIDE_JOIN)
        assert start_service(sql) == service
