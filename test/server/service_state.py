"""Starting, hindering and watching the GPU service of the server under test."""

from __future__ import annotations

import os
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from processes import service_pids
from psql import Connection, wait_for

SMALL_BATCH = "SELECT VS_FrechetPairwise('{POINT(0 0)}', '{POINT(3 4)}')"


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
def server_setting(sql: Connection, setting: str, value: str) -> Iterator[None]:
    """Alters one of the extension's settings for the time being, and waits for `sql` to see it."""
    name = f"vibespatial.{setting}"

    def alter(change: str, expected: str) -> None:
        admin.run(f"ALTER SYSTEM {change}; SELECT pg_reload_conf()")
        wait_for(lambda: admin.run(f"SHOW {name}") == expected, "the reload")

    with Connection() as admin:
        before = admin.run(f"LOAD 'vibespatial'; SHOW {name}")
        was_altered = (
            admin.run(f"SELECT sourcefile LIKE '%.auto.conf' FROM pg_settings WHERE name = '{name}'") == "t"
        )
        alter(f"SET {name} = '{value}'", value)
        try:
            wait_for(lambda: sql.run(f"LOAD 'vibespatial'; SHOW {name}") == value, "the reload")
            yield
        finally:
            alter(f"SET {name} = '{before}'" if was_altered else f"RESET {name}", before)
