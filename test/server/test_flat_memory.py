"""No call leaves memory behind, within one query or one transaction, whether it succeeds or fails."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from statistics import median

import pytest

from calls import CALLS, Call, use_tables
from psql import Connection
from service_state import IS_LONG

SIZE = 48
TRIES = 4
ROUNDS = 5
REPEATS = 100 if IS_LONG else 4  # in a round

# Half of what a round would leak at the least, which is 16 bytes a call.
MOST_BYTES = 8 * REPEATS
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


def growth(readings: list[int]) -> int:
    """Of a usual round. The first reading is taken after a round that warms the caches."""
    assert len(readings) == ROUNDS + 1
    assert readings[-1] - readings[0] < BYTES_OF_CACHES
    return median(after - before for before, after in pairwise(readings))


def in_one_query(sql: Connection, call: Call) -> int:
    statement = call.statement("(1 + 0 * repeats.i)")
    rows = sql.run(f"""SELECT CASE WHEN ({statement}) >= 0 AND i % {REPEATS} = 0 THEN bytes_in_use() END
                       FROM generate_series(1, {(ROUNDS + 1) * REPEATS}) repeats(i)""")
    return growth([int(row) for row in rows.split()])


def in_one_transaction(sql: Connection, call: Call, *, fails: bool) -> int:
    numbers = sql.run(f"SELECT pg_temp.repeat_call($call${call.statement()}$call$, {ROUNDS}, {REPEATS})")
    failures, *readings = map(int, numbers.split())
    assert failures == fails * (ROUNDS + 1) * REPEATS
    return growth(readings)


def settled(measure: Callable[[], int]) -> int:
    """A leak also shows in every try, and the scatter of malloc()'s sizes does not."""
    for _ in range(TRIES):
        if (grown := measure()) < MOST_BYTES:
            break
    return grown


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.name)
def test_memory_stays_flat(probed: Connection, call: Call) -> None:
    probed.run(REPEAT)
    use_tables(probed, SIZE)
    grown = [
        settled(lambda: in_one_query(probed, call)),
        settled(lambda: in_one_transaction(probed, call, fails=False)),
    ]
    use_tables(probed, SIZE, faulty=True)
    grown.append(settled(lambda: in_one_transaction(probed, call, fails=call.reads_bad_row)))
    print(f"\n{call.name:32} bytes grown over {REPEATS} calls: {grown}", end=" ")
    assert max(grown) < MOST_BYTES
