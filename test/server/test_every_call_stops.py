"""Every long call checks for interrupts throughout, stops when cancelled, and reports progress."""

from __future__ import annotations

import os
import re

import pytest

from calls import CALLS, LONG_CALLS, Call, use_tables
from conftest import GPU
from long_version import IS_LONG
from node_checks import nodes
from probe import Timing, time_from_cancel, time_whole
from processes import thread_count
from psql import Connection

SIZE = int(os.environ.get("VS_SIZE", 1_000_000 if IS_LONG else 20_000))

# The promise is 200 ms. The quick version's calls are over by then, so they are held to less.
MILLISECONDS = 200 if IS_LONG else 25

# A delay that is the code's comes every time, and one that is the machine's does not.
TRIES = 5


def delay(cpu: float, wall: float) -> float:
    """Waiting for a card takes no CPU time. A machine without one may be busy with other work."""
    return wall if GPU == "real_card" and IS_LONG else cpu


def test_no_function_is_missing_from_the_calls(sql: Connection) -> None:
    use_tables(sql, 48)
    views = "".join(f"CREATE TEMP VIEW call_{i} AS {call.statement()};" for i, call in enumerate(CALLS))
    functions = sql.run(f"""{views}
        SELECT p.oid::regprocedure, EXISTS (
            SELECT FROM pg_depend used JOIN pg_rewrite rule ON used.objid = rule.oid
            WHERE used.refobjid = p.oid AND rule.ev_class::regclass::text LIKE 'call\\_%')
        FROM pg_proc p JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e')
        JOIN pg_extension e ON e.oid = d.refobjid
        WHERE extname = 'vibespatial' AND proname !~ '^_'
          AND '_vs_geometry_array'::regtype <> ALL (proargtypes)  -- These only hand on to the plain form.
        """).splitlines()
    assert functions
    assert [function for function in functions if not function.endswith("|t")] == []


def test_the_probe_sees_a_loop_that_never_checks(probed: Connection) -> None:
    timing = time_whole(probed, "SELECT length(sha512(repeat(repeat('x', 1000), 40000)::bytea))")
    assert timing.cpu_gap > timing.cpu / 4


def watch(sql: Connection, statement: str) -> Timing:
    for _ in range(TRIES):
        timing = time_whole(sql, statement)
        if delay(timing.cpu_gap, timing.wall_gap) < MILLISECONDS:
            return timing
    pytest.fail(f"no check for interrupts: {timing}")


def cancel(sql: Connection, statement: str, milliseconds: float) -> float:
    """The delay of a cancel after so long, or earlier if the statement is over by then."""
    delays = []
    while len(delays) < TRIES and min(delays, default=MILLISECONDS) >= MILLISECONDS:
        if timing := time_from_cancel(sql, statement, milliseconds):
            delays.append(delay(timing.cpu, timing.wall))
            assert thread_count(sql.pid) == 1
        else:
            milliseconds /= 2
    return min(delays)


@pytest.mark.parametrize("call", LONG_CALLS, ids=lambda call: call.name)
def test_a_call_stops_and_reports_progress(probed: Connection, call: Call) -> None:
    sql, statement = probed, call.statement()
    engine = sql.run("SHOW vibespatial.engine")
    use_tables(sql, SIZE)
    assert {node["Custom Plan Provider"] for node in nodes(sql, statement)} == {call.node} - {None}

    # With one thread, the backend runs every loop that the others would.
    sql.run("SET vibespatial.max_threads = 1; SET vibespatial.progress_interval = 1")
    whole = watch(sql, statement)
    shares = [int(share) for share in re.findall(r"NOTICE: .* is (\d+)% done", sql.messages)]
    assert int(sql.output.splitlines()[0]) > 0

    sql.run("SET vibespatial.max_threads = 4; RESET vibespatial.progress_interval")
    moments = (0.2, 0.5, 0.8) if IS_LONG else (0.4,)
    stop = max(cancel(sql, statement, moment * whole.wall) for moment in moments)
    print(
        f"\n{call.name:32} {engine} {whole.cpu:6.0f} ms,"
        f" longest gap {delay(whole.cpu_gap, whole.wall_gap):4.0f} ms,"
        f" cancel {stop:4.0f} ms, {len(shares):5} notices up to {max(shares, default=0):3}%",
        whole.place_of_gap if whole.cpu_gap > 12 else "",
        end=" ",
    )
    assert stop < MILLISECONDS
    assert shares == sorted(shares)
    assert all(share <= 100 for share in shares)
    if call.sends_notices and (IS_LONG or whole.cpu > 10):
        assert shares
    # The computing may be over before a notice, or before the service first reports, unless it is in batches.
    if call.shows_share and ((IS_LONG and engine == "cpu") or (shares and call.name.startswith("node-ST"))):
        assert shares[-1] > 0


def test_coordinates_of_very_many_periods_do_not_delay_the_checks(probed: Connection) -> None:
    """Each of their differences takes microseconds to wrap."""
    points = "SELECT ARRAY[1e150 * sin(i), 1e150 * cos(i)] AS p FROM generate_series(1, 500) i"
    count = f"SELECT VS_NeighborCount(p, 3, period => '{{6.283,6.283}}') OVER () FROM ({points}) t"
    probed.run("SET vibespatial.max_threads = 1")
    assert min(time_whole(probed, count).cpu_gap for _ in range(2)) < 200
