"""Ten times the input takes about ten times the time and the memory."""

from __future__ import annotations

import pytest

from calls import LONG_CALLS, Call, use_tables
from conftest import probed_connection
from long_version import long_only
from probe import time_whole
from processes import memory_bytes

USUAL_SIZE = 100_000

# Trees add a logarithm, and the larger size falls out of the caches. Quadratic work would take 100.
MOST_FOR_TIME = 30
# Buffers grow by half, so two sizes can fill them differently.
MOST_FOR_MEMORY = 16
# Less than these is not measured well.
LEAST_MILLISECONDS = 5
LEAST_BYTES = 2 << 20
# In a virtual machine, a gigabyte that the host has yet to back costs seconds more than one used before.
TRIES = 3


def measure(database: str, call: Call, size: int) -> tuple[float, int]:
    """CPU milliseconds, and the growth of a new backend's address space at its peak."""
    with probed_connection(database) as sql:
        use_tables(sql, size)
    with probed_connection(database) as sql:
        sql.run("SET vibespatial.max_threads = 1")
        use_tables(sql, 48)
        sql.run(call.statement())
        use_tables(sql, size)
        before = memory_bytes(sql.pid, "VmSize")
        milliseconds = time_whole(sql, call.statement()).cpu
        return milliseconds, memory_bytes(sql.pid, "VmPeak") - before


@long_only
@pytest.mark.parametrize("call", LONG_CALLS, ids=lambda call: call.name)
def test_time_and_memory_grow_with_the_job(database: str, call: Call) -> None:
    time, memory = measure(database, call, USUAL_SIZE)
    most_time = MOST_FOR_TIME * max(time, LEAST_MILLISECONDS)
    for _ in range(TRIES):
        more_time, more_memory = measure(database, call, 10 * USUAL_SIZE)
        if more_time < most_time:
            break
    print(
        f"\n{call.name:32} {time:5.0f} to {more_time:5.0f} ms (x{more_time / time:4.1f}),"
        f" {memory / 1e6:5.1f} to {more_memory / 1e6:5.1f} MB (x{more_memory / max(memory, 1):4.1f})",
        end=" ",
    )
    assert more_time < most_time
    assert more_memory < MOST_FOR_MEMORY * max(memory, LEAST_BYTES)
