"""Watches from outside how much memory a query takes in a backend and its parallel workers together."""

import re
import subprocess
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from session import Session, connect

_MAPPING = re.compile(r"^\S+ ...(.) \S+ \S+ (\d+) *(.*)\nSize: +(\d+) kB\nPss: +(\d+) kB", re.MULTILINE)
_SHARED_BUFFERS = ("/dev/zero", "/anon_hugepage")


def _proportional_bytes(processes: list[Path]) -> int:
    """The sum of the proportional set sizes, without shared_buffers.

    smaps_rollup cannot tell those buffers from other shared segments, so the mappings are added up here.
    """
    # In a container even root may be refused another account's mappings.
    owner = processes[0].stat()
    mappings = subprocess.run(
        ["grep", "-shE", "^([0-9a-f]+-|Size:|Pss:)", *(process / "smaps" for process in processes)],
        user=owner.st_uid,
        group=owner.st_gid,
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    private = 0
    shared: Counter[tuple[str, str]] = Counter()
    for sharing, inode, name, size, share in _MAPPING.findall(mappings):
        if sharing == "p":
            private += int(share)
        elif not name.startswith(_SHARED_BUFFERS):
            # Processes are read one after another, so shares can add up to more than all while some attach.
            shared[inode, name] = min(shared[inode, name] + int(share), int(size))
    return 1024 * (private + shared.total())


def peak_growth(session: Session, work: Callable[[], object]) -> int:
    """How far the sum rises while the session does the work. It is 0 where the system does not tell."""
    leader = session.value("SELECT pg_backend_pid()")
    with connect() as observer, ThreadPoolExecutor(1) as pool:

        def sample() -> int:
            workers = observer.run(f"SELECT pid FROM pg_stat_activity WHERE leader_pid = {leader}").rows
            return _proportional_bytes([Path("/proc", pid) for [pid] in [[leader], *workers]])

        before = peak = sample()
        running = pool.submit(work)
        while not running.done():
            peak = max(peak, sample())
        running.result()
    return peak - before
