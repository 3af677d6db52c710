"""Starting, hindering and watching the GPU service of the server under test."""

from __future__ import annotations

import os
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from processes import service_pids
from psql import Connection, wait_for

NO_GPU = "55000"
GPU_FAILED = "58000"
OUT_OF_MEMORY = "53200"

SMALL_BATCH = "SELECT VS_FrechetPairwise('{POINT(0 0)}', '{POINT(3 4)}')"

IS_LONG = os.environ.get("VS_LONG") == "1"
long_only = pytest.mark.skipif(not IS_LONG, reason="takes long: test/faults/run has it")


def start_service(sql: Connection) -> int:
    """Its process, once any that it replaces has gone."""
    assert sql.run(f"SET vibespatial.engine = gpu; {SMALL_BATCH}") == "{5}"
    assert sql.last_engine() == "gpu"
    return wait_for(lambda: len(pids := service_pids()) == 1 and pids[0], "one service")


def waiting_for_service(observer: Connection) -> set[int]:
    waiting = observer.run("SELECT pid FROM pg_stat_activity WHERE wait_event = 'Extension'")
    return {int(pid) for pid in waiting.split()}


def arenas(pid: int) -> set[str]:
    """The inodes of those that the process maps."""
    return set(re.findall(r"(\d+) +/memfd:vibespatial", Path(f"/proc/{pid}/maps").read_text()))


@contextmanager
def stopped(pid: int) -> Iterator[None]:
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


@contextmanager
def gpu_memory(admin: Connection, size: str) -> Iterator[None]:
    def alter(value: str) -> None:
        admin.run(f"ALTER SYSTEM SET vibespatial.gpu_memory = '{value}'; SELECT pg_reload_conf()")
        wait_for(lambda: admin.run("SHOW vibespatial.gpu_memory") == value, "the reload")

    before = admin.run("LOAD 'vibespatial'; SHOW vibespatial.gpu_memory")
    alter(size)
    try:
        yield
    finally:
        alter(before)
