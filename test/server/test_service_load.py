"""32 clients run every kind of job while the service is killed, stopped and left short of memory.

VS_SECONDS and VS_SEED choose how long the faults go on, and the order of faults and jobs.
"""

from __future__ import annotations

import os
import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from long_version import IS_LONG
from processes import (
    children,
    descriptors,
    limit_address_space,
    memory_bytes,
    parent,
    thread_count,
    worker_pids,
)
from psql import Connection, SqlError, wait_for
from service_state import (
    arenas,
    server_setting,
    start_service,
    stopped,
    waiting_for_service,
)
from sqlstates import GPU_FAILED, NO_GPU, OUT_OF_MEMORY

CLIENTS = 32
INPUTS = 8 if IS_LONG else 2
SECONDS = float(os.environ.get("VS_SECONDS", 300 if IS_LONG else 0))
SEED = int(os.environ.get("VS_SEED", 1))

# Each takes one core long enough for `auto` to move it.
JOBS = {
    "pairwise": "SELECT unnest(VS_FrechetPairwise(a, b, 0.25, partial => 'any')) FROM load_curves_{0}",
    "matrix": "SELECT VS_HausdorffMatrix(a[:40], b[:40]) FROM load_curves_{0}",
    "curve join": "SELECT VS_FrechetJoin(a[:40], b, k => 3, partial => 'any') FROM load_curves_{0}",
    "point join": "SELECT * FROM VS_DistanceJoinQuery("
    "'TABLE load_vectors_{0}', 'TABLE load_vectors_{0}', 0.9)",
    "count": "SELECT i, VS_NeighborCount(vector, 1.2) OVER (ORDER BY i) FROM load_vectors_{0}",
    "CLUE": "SELECT i, VS_CLUEDetails(vector, 1.2, 40) OVER (ORDER BY i) FROM load_vectors_{0}",
    "Hamming": "SELECT VS_HammingJoin(a, b, cross_check => true) FROM load_hashes_{0}",
    # Its reader dawdles, so that faults find the join with a part of its batch handed out.
    "slow reader": "SELECT m FROM (SELECT VS_HammingJoin(a[:1000], b, k => 30) m FROM load_hashes_{0}) j"
    " WHERE (m).rank > 1 OR (m).a_id % 50 > 0 OR pg_sleep(0.05) IS NOT NULL",
    "plan node": "SELECT a.i, b.i FROM load_lines_{0} a JOIN load_lines_{0} b"
    " ON VS_HausdorffWithin(a.line, b.line, 22) AND a.i < b.i",
    "dtw": "SELECT VS_DistanceMatrix(a[:40], b[:40], 'dtw') FROM load_curves_{0}",
    "mean join": "SELECT VS_DistanceJoin(a[:8], b, k => 3, metric => 'mean_hausdorff') FROM load_curves_{0}",
    "shape join": "SELECT * FROM VS_DistanceJoinQuery('SELECT i, ST_Point(vector[1], vector[2])"
    " FROM load_vectors_{0} LIMIT 200', 'TABLE load_lines_{0}', k => 3)",
    "track join": "SELECT * FROM VS_DistanceJoinQuery('SELECT i, ST_AddMeasure(line, 0, 1)"
    " FROM load_lines_{0}',"
    " 'SELECT i, ST_AddMeasure(line, 0, 2) FROM load_lines_{0}', k => 3, metric => 'approach')",
    "DBSCAN": "SELECT i, VS_ClusterDBSCAN(vector, 0.8, 4) OVER (ORDER BY i) FROM load_vectors_{0}",
    "medoid": "SELECT VS_Medoid(line, 'frechet' ORDER BY i) FROM load_lines_{0} WHERE i <= 50",
    "nearest node": "SELECT a.i, n.i FROM load_lines_{0} a, LATERAL (SELECT b.i FROM load_lines_{0} b"
    " ORDER BY VS_FrechetDistance(a.line, b.line), b.i LIMIT 3) n",
}

TABLES = """
    CREATE TABLE load_lines_{0} AS
    SELECT i, scribble(1000 * {0} + i, 100) AS line FROM generate_series(1, 100) i;
    CREATE TABLE load_curves_{0} AS
    SELECT array_agg(line ORDER BY i) AS a, array_agg(ST_Reverse(line) ORDER BY -i) AS b FROM load_lines_{0};
    CREATE TABLE load_vectors_{0} AS
    SELECT i, ARRAY(SELECT noise(8 * {0} + axis, i) FROM generate_series(0, 7) axis) AS vector
    FROM generate_series(1, 3000) i;
    CREATE TABLE load_hashes_{0} AS
    SELECT array_agg(sha512(int4send(i) || '{0}') ORDER BY i) AS a,
           array_agg(sha512(int4send(-i) || '{0}') ORDER BY i) AS b
    FROM generate_series(1, 2500) i;
    ANALYZE load_lines_{0}"""

# One thread makes the CPU a fair rival, and a parallel worker would hide which engine ran.
SETTINGS = """LOAD 'vibespatial'; SET vibespatial.max_threads = 1; SET vibespatial.debug_join_switch = 0;
              SET max_parallel_workers_per_gather = 0"""


def digest(sql: Connection, job: str) -> str:
    """Changes with any wrong, missing or repeated row."""
    return sql.run(f"SELECT count(*), sum(hashtextextended(answer::text, 0)) FROM ({job}) answer")


class Crowd:
    """Clients that run jobs and check each answer, half of them under `auto` and half under `gpu`."""

    def __init__(self, connections: list[Connection], answers: dict[tuple[str, str], str]) -> None:
        self.clients = dict(zip(connections, ["auto", "gpu"] * (CLIENTS // 2), strict=True))
        self._answers = answers
        self._events: list[str] = []
        self._stop = threading.Event()

    def seen(self) -> Counter[str]:
        return Counter(self._events.copy())

    def note(self, event: str) -> None:
        self._events.append(event)

    def pids(self, engine: str) -> set[int]:
        return {client.pid for client, setting in self.clients.items() if setting == engine}

    def has_failed(self) -> bool:
        return self._stop.is_set()

    @contextmanager
    def at_work(self) -> Iterator[None]:
        with ThreadPoolExecutor(CLIENTS) as threads:
            work = [threads.submit(self._work, client, seed) for seed, client in enumerate(self.clients)]
            try:
                yield
            finally:
                self._stop.set()
                for client in work:
                    client.result()

    def _work(self, sql: Connection, seed: int) -> None:
        chance = random.Random(CLIENTS * SEED + seed)
        try:
            sql.run(f"{SETTINGS}; SET vibespatial.engine = {self.clients[sql]}")
            # With little memory a join's matches come in many pieces, so that faults fall between them.
            sql.run(f"SET vibespatial.work_mem = '{chance.choice(['1MB', '2GB'])}'")
            while not self._stop.is_set():
                self._run(sql, *chance.choice(list(self._answers)))
        finally:
            self._stop.set()

    def _run(self, sql: Connection, kind: str, job: str) -> None:
        engine = self.clients[sql]
        try:
            answer = digest(sql, job)
        except SqlError as error:
            if engine == "auto" or error.sqlstate not in (NO_GPU, GPU_FAILED, OUT_OF_MEMORY):
                raise
            assert "HINT:" in str(error)
            self.note(f"gpu: error {error.sqlstate}")
            self._stop.wait(0.2)
        else:
            assert (answer, sql.messages) == (self._answers[kind, job], ""), job
            used = sql.last_engine()
            self.note(f"{engine}: right on {used}")
            self.note(f"{engine}: right on {used}, {kind}")
            # Otherwise those on the CPU would leave none of it to the service.
            self._stop.wait(0.5 if used == "cpu" else 0)


class Faults:
    """Each is over on return."""

    def __init__(self, admin: Connection, crowd: Crowd) -> None:
        self._admin = admin
        self._crowd = crowd

    def kill(self) -> None:
        service = self._busy_service()
        self._note_open_jobs("killed")
        os.kill(service, signal.SIGKILL)

    def stop_and_continue(self) -> None:
        with stopped(self._busy_service()):
            time.sleep(0.3)
            self._note_open_jobs("stopped")

    def stop_until_auto_gives_up(self) -> None:
        with stopped(self._busy_service()):
            self._note_open_jobs("given up")
            time.sleep(2.5)

    def stop_and_kill(self) -> None:
        with stopped(service := self._busy_service()):
            time.sleep(0.3)
            self._note_open_jobs("killed")
            os.kill(service, signal.SIGKILL)

    def crowd_the_card(self) -> None:
        with server_setting(self._admin, "gpu_memory", "2MB"):
            self._await_more("gpu: right on gpu")

    def exhaust_the_card(self) -> None:
        with server_setting(self._admin, "gpu_memory", "128kB"):
            self._await_more(f"gpu: error {OUT_OF_MEMORY}")

    def exhaust_the_host(self) -> None:
        service = self._busy_service()
        # Below what it has, so that every new mapping and thread is refused.
        limit_address_space(service, memory_bytes(service, "VmSize") // 2)
        try:
            digest(self._admin, JOBS["Hamming"].format(0))
        except SqlError as error:
            assert error.sqlstate in (NO_GPU, GPU_FAILED, OUT_OF_MEMORY)
            self._crowd.note("a larger arena was refused")
            time.sleep(0.5)
        finally:
            limit_address_space(service, -1)

    def _busy_service(self) -> int:
        service = wait_for(self._running_service, "a service")
        self._await_more("gpu: right on gpu")
        for _ in range(50):
            if self._crowd.pids("auto") & waiting_for_service(self._admin):
                break
            time.sleep(0.005)
        return service

    def _running_service(self) -> int | None:
        try:
            return start_service(self._admin)
        except SqlError as error:
            # One that was killed as it started is not tried again for a while.
            assert error.sqlstate in (NO_GPU, GPU_FAILED)
            return None

    def _await_more(self, event: str) -> None:
        enough = self._crowd.seen()[event] + (CLIENTS if IS_LONG else 2)
        wait_for(lambda: self._crowd.seen()[event] >= enough or self._crowd.has_failed(), event)

    # `auto` never waits for a service to start, so such a backend has a job there.
    def _note_open_jobs(self, fate: str) -> None:
        for _ in self._crowd.pids("auto") & waiting_for_service(self._admin):
            self._crowd.note(f"auto: in the service when it was {fate}")


def sockets_and_arenas(pid: int) -> int:
    return sum("socket:" in name or "memfd:vibespatial" in name for name in descriptors(pid))


def cpu_answers(sql: Connection) -> dict[tuple[str, str], str]:
    sql.run(f"{SETTINGS}; SET vibespatial.engine = cpu")
    answers = {}
    for number in range(INPUTS):
        sql.run(TABLES.format(number))
        assert "VibeSpatialJoin" in sql.run(f"EXPLAIN {JOBS['plan node'].format(number)}")
        answers |= {(kind, job.format(number)): digest(sql, job.format(number)) for kind, job in JOBS.items()}
    assert len(set(answers.values())) == len(answers), "another job's rows would go unnoticed"
    return answers


def inflict(faults: Faults, crowd: Crowd) -> None:
    """Rounds of all faults, until the time is up and each has shown its effect."""
    required = {
        "a larger arena was refused",
        "auto: right on gpu",
        "auto: in the service when it was killed",
        "auto: in the service when it was stopped",
        f"gpu: error {GPU_FAILED}",
        f"gpu: error {OUT_OF_MEMORY}",
        *(f"gpu: right on gpu, {kind}" for kind in JOBS),
    }
    kinds: list[Callable[[], None]] = [
        faults.kill,
        faults.stop_and_continue,
        faults.stop_and_kill,
        faults.crowd_the_card,
        faults.exhaust_the_card,
        faults.exhaust_the_host,
        *([faults.stop_until_auto_gives_up] if IS_LONG else []),
    ]
    chance = random.Random(SEED)
    end = time.monotonic() + SECONDS
    spare_rounds = 10
    while not crowd.has_failed() and ((missing := required - set(crowd.seen())) or time.monotonic() < end):
        spare_rounds -= time.monotonic() > end
        assert spare_rounds >= 0, f"never seen: {missing}"
        for fault in chance.sample(kinds, len(kinds)):
            fault()
            crowd.note(f"fault: {fault.__name__}")
    # The service that is searched for leaks has been through something too.
    if IS_LONG:
        faults.exhaust_the_host()
    faults.stop_and_continue()


@pytest.mark.usefixtures("gpu")
def test_no_fault_gives_a_wrong_row_or_leaves_anything_behind(
    sql: Connection, observer: Connection, database: str
) -> None:
    answers = cpu_answers(sql)
    service = start_service(observer)
    worker = parent(service)
    worker_descriptors, service_descriptors = len(descriptors(worker)), sockets_and_arenas(service)

    with ExitStack() as stack:
        crowd = Crowd([stack.enter_context(Connection(database)) for _ in range(CLIENTS)], answers)
        try:
            with crowd.at_work():
                inflict(Faults(observer, crowd), crowd)
        finally:
            print(*(f"{count:7} {event}" for event, count in sorted(crowd.seen().items())), sep="\n")

        # A server that had restarted would have ended these connections.
        for client in crowd.clients:
            service = start_service(client)
            assert thread_count(client.pid) == 1
            assert sockets_and_arenas(client.pid) == sockets_and_arenas(observer.pid)
            assert memory_bytes(client.pid, "VmData") < memory_bytes(sql.pid, "VmData") + (32 << 20)
        own_arenas = [arenas(client.pid) for client in crowd.clients]
        assert [len(own) for own in own_arenas] == [1] * CLIENTS
        assert len(set.union(*own_arenas)) == CLIENTS

    assert start_service(observer) == service
    wait_for(lambda: arenas(service) == arenas(observer.pid), "the service to drop the arenas")
    wait_for(lambda: sockets_and_arenas(service) == service_descriptors, "the service to close its sockets")
    assert children(parent(service)) == [service]
    assert len(descriptors(parent(service))) == worker_descriptors
    assert worker_pids() == [parent(service)]
