"""The processes of the server under test, as /proc shows them."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_STATE, _PARENT, _USER_TICKS, _SYSTEM_TICKS, _THREADS = 0, 1, 11, 12, 17


def _fields(pid: int) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def _status(pid: int, field: int) -> int:
    return int(_fields(pid)[field])


def exists(pid: int) -> bool:
    return Path(f"/proc/{pid}").exists()


def is_running(pid: int) -> bool:
    """An orphan that has ended may stay a zombie."""
    with suppress(OSError):
        return _fields(pid)[_STATE] != "Z"
    return False


def cpu_seconds(pid: int) -> float:
    return (_status(pid, _USER_TICKS) + _status(pid, _SYSTEM_TICKS)) / os.sysconf("SC_CLK_TCK")


def thread_count(pid: int) -> int:
    return _status(pid, _THREADS)


def parent(pid: int) -> int:
    return _status(pid, _PARENT)


def _processes(is_wanted: Callable[[int], bool]) -> list[int]:
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # A process may end while it is looked at.
            if is_wanted(int(entry.name)):
                found.append(int(entry.name))
    return found


def children(pid: int) -> list[int]:
    return _processes(lambda other: parent(other) == pid)


def descriptors(pid: int) -> list[str]:
    """What each open descriptor refers to."""
    found = []
    for entry in Path(f"/proc/{pid}/fd").glob("*"):
        with suppress(OSError):
            found.append(str(entry.readlink()))
    return found


def memory_bytes(pid: int, field: str) -> int:
    """One of the sizes in its status."""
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
    return _processes(
        lambda pid: (
            parent(parent(pid)) == postmaster
            and b"vibespatial-service" in Path(f"/proc/{pid}/cmdline").read_bytes()
        )
    )


def server_identity() -> dict[str, Any]:
    """What makes a subprocess run as the server's user."""
    owner = Path(os.environ["PGDATA"]).stat()
    return {"user": owner.st_uid, "group": owner.st_gid} if os.geteuid() == 0 else {}


def limit_address_space(pid: int, size: int) -> None:
    """As the server's user, since root in a container may lack the right. The process may die of it."""
    script = f"""import contextlib, resource
with contextlib.suppress(ProcessLookupError): resource.prlimit({pid}, resource.RLIMIT_AS, ({size}, -1))"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd="/", **server_identity())
