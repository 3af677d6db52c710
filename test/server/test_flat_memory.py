"""No call leaves memory behind, within one query or one transaction, whether it succeeds or fails."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from statistics import median

import pytest

from calls import CALLS, Call, use_tables
from conftest import probed_connection
from long_version import IS_LONG, long_only
from processes import memory_bytes
from psql import Connection
from service_state import SMALL_BATCH, start_service

SIZE = 48
ROUNDS = 5
# The calls in a round, try by try.
REPEATS = (100, 400) if IS_LONG else (4, 16, 100, 400)

# A call. The least that one can leak is 16.
MOST_BYTES = 8
# Caches fill for a while, and malloc() counts those that it keeps for each thread as in use.
BYTES_OF_CACHES = 1 << 17

REPEAT = """
CREATE OR REPLACE FUNCTION pg_temp.repeat_call(statement text, rounds int, repeats int)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    failures int := 0;
    readings bigint[] := array_fill(0, ARRAY[rounds + 1]);
BEGIN
    FOR round IN 1..rounds + 1 LOOP
        FOR i IN 1..repeats LOOP
            BEGIN
                EXECUTE statement;
            EXCEPTION WHEN OTHERS THEN
                failures := failures + 1;
            END;
        END LOOP;
        readings[round] := bytes_in_use();
    END LOOP;
    RETURN failures || ' ' || array_to_string(readings, ' ');
END $$"""


def growth(readings: list[int]) -> float:
    """Of a usual round. The first reading is taken after a round that warms the caches."""
    assert len(readings) == ROUNDS + 1
    assert readings[-1] - readings[0] < BYTES_OF_CACHES
    return median(after - before for before, after in pairwise(readings))


def in_one_query(sql: Connection, call: Call, repeats: int) -> float:
    statement = call.statement("(1 + 0 * repeats.i)")
    rows = sql.run(f"""SELECT CASE WHEN ({statement}) >= 0 AND i % {repeats} = 0 THEN bytes_in_use() END
                       FROM generate_series(1, {(ROUNDS + 1) * repeats}) repeats(i)""")
    return growth([int(row) for row in rows.split()])


def in_one_transaction(sql: Connection, call: Call, repeats: int, *, fails: bool = False) -> float:
    numbers = sql.run(f"SELECT pg_temp.repeat_call($call${call.statement()}$call$, {ROUNDS}, {repeats})")
    failures, *readings = map(int, numbers.split())
    assert failures == fails * (ROUNDS + 1) * repeats
    return growth(readings)


def bytes_a_call(measure: Callable[..., float], sql: Connection, call: Call, **options: bool) -> float:
    """A leak grows with the number of calls, and the scatter of malloc()'s sizes does not."""
    for repeats in REPEATS:
        if (grown := measure(sql, call, repeats, **options) / repeats) < MOST_BYTES:
            break
    return grown


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.name)
def test_memory_stays_flat(probed: Connection, call: Call) -> None:
    probed.run(REPEAT)
    use_tables(probed, SIZE)
    grown = [bytes_a_call(in_one_query, probed, call), bytes_a_call(in_one_transaction, probed, call)]
    use_tables(probed, SIZE, faulty=True)
    grown.append(bytes_a_call(in_one_transaction, probed, call, fails=call.reads_bad_row))
    print(f"\n{call.name:32} bytes grown a call: {grown}", end=" ")
    assert max(grown) < MOST_BYTES


@pytest.mark.parametrize("by_palloc", [False, True], ids=["malloc", "palloc"])
def test_the_smallest_leak_would_show(database: str, *, by_palloc: bool) -> None:
    call = Call("leak", f"SELECT leak({by_palloc}) * one")
    with probed_connection(database) as sql:
        sql.run(REPEAT)
        assert bytes_a_call(in_one_query, sql, call) >= MOST_BYTES
        assert bytes_a_call(in_one_transaction, sql, call) >= MOST_BYTES


# One of each kind of job, and a join that fails with its run open.
JOBS = {
    "curves": SMALL_BATCH,
    "join": "SELECT count(*) FROM VS_HammingJoin(ARRAY[1::bigint], ARRAY[2::bigint])",
    "count": "SELECT VS_NeighborCount(ARRAY[x::float8], 1) OVER () FROM generate_series(1, 2) x",
    "CLUE": "SELECT VS_ClusterCLUE(ARRAY[x::float8], 1, 1) OVER () FROM generate_series(1, 2) x",
    "failing": "SELECT VS_HammingJoin(ARRAY[NULL::int], ARRAY[1::bigint], ARRAY[1], ARRAY[2::bigint])",
}


@long_only
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("job", JOBS)
def test_100000_calls_grow_neither_the_backend_nor_the_service(database: str, job: str) -> None:
    """By the pages that they hold, which also shows a list that doubles now and then."""
    calls = 100_000
    with probed_connection(database) as sql:
        processes = sql.pid, start_service(sql)
        sql.run(REPEAT)
        held = []
        for repeats in (2000, calls):
            numbers = sql.run(f"SELECT pg_temp.repeat_call($call${JOBS[job]}$call$, 0, {repeats})")
            assert int(numbers.split()[0]) == repeats * (job == "failing")
            held.append([memory_bytes(pid, "RssAnon") for pid in processes])
        assert sql.last_engine() == "gpu"
    grown = [after - before for before, after in zip(*held, strict=True)]
    print(f"\n{job:32} bytes grown over {calls} calls, backend and service: {grown}", end=" ")
    assert max(grown) < 8 * calls
