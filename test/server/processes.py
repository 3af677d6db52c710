"""The processes of the server under test, as /proc shows them."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

_PARENT, _USER_TICKS, _SYSTEM_TICKS, _THREADS = 1, 11, 12, 17


def _status(pid: int, field: int) -> int:
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[field])


def exists(pid: int) -> bool:
    return Path(f"/proc/{pid}").exists()


def cpu_seconds(pid: int) -> float:
    return (_status(pid, _USER_TICKS) + _status(pid, _SYSTEM_TICKS)) / os.sysconf("SC_CLK_TCK")


def thread_count(pid: int) -> int:
    return _status(pid, _THREADS)


def service_pids() -> list[int]:
    """The service executables among the grandchildren of this server's postmaster."""
    postmaster = int(Path(os.environ["PGDATA"], "postmaster.pid").read_text().split()[0])
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        pid = int(entry.name)
        with suppress(OSError):  # A process may end while it is looked at.
            is_ours = _status(_status(pid, _PARENT), _PARENT) == postmaster
            if is_ours and b"vibespatial-service" in (entry / "cmdline").read_bytes():
                found.append(pid)
    return found
