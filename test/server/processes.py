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


def is_running(pid: int) -> bool:
    """An orphan that has ended may stay a zombie."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def cpu_seconds(pid: int) -> float:
    return (_status(pid, _USER_TICKS) + _status(pid, _SYSTEM_TICKS)) / os.sysconf("SC_CLK_TCK")


def thread_count(pid: int) -> int:
    return _status(pid, _THREADS)


def parent(pid: int) -> int:
    return _status(pid, _PARENT)


def children(pid: int) -> list[int]:
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # A process may end while it is looked at.
            if parent(int(entry.name)) == pid:
                found.append(int(entry.name))
    return found


def descriptors(pid: int) -> list[str]:
    """What each open descriptor refers to."""
    found = []
    for entry in Path(f"/proc/{pid}/fd").glob("*"):
        with suppress(OSError):
            found.append(str(entry.readlink()))
    return found


def memory_bytes(pid: int, field: str) -> int:
    """One of the Vm lines of its status."""
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) * 1024


def postmaster_pid() -> int:
    return int(Path(os.environ["PGDATA"], "postmaster.pid").read_text().split()[0])


def worker_pids() -> list[int]:
    """This server's background workers for the service."""
    return [
        pid
        for pid in children(postmaster_pid())
        if any(name.endswith(".sock.lock") for name in descriptors(pid))
    ]


def service_pids() -> list[int]:
    """The service executables among the grandchildren of this server's postmaster."""
    postmaster = postmaster_pid()
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        pid = int(entry.name)
        with suppress(OSError):
            if (
                parent(parent(pid)) == postmaster
                and b"vibespatial-service" in (entry / "cmdline").read_bytes()
            ):
                found.append(pid)
    return found
