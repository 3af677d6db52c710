"""Stopping a statement that is under way."""

from __future__ import annotations

import time

import pytest

from psql import Connection, SqlError, wait_until_running
from sqlstates import QUERY_CANCELED

# Loose enough for a loaded machine, and far below what the whole call would take.
SECONDS_TO_STOP = 5


def assert_stops(sql: Connection, sqlstate: str) -> None:
    start = time.monotonic()
    with pytest.raises(SqlError) as stopped:
        sql.finish()
    assert stopped.value.sqlstate == sqlstate
    assert time.monotonic() - start < SECONDS_TO_STOP


def assert_cancel_stops(sql: Connection, observer: Connection, statement: str, seconds: float = 0.4) -> None:
    """Cancels the statement once it has run for so long."""
    sql.start(statement)
    wait_until_running(sql, observer, seconds)
    observer.run(f"SELECT pg_cancel_backend({sql.pid})")
    assert_stops(sql, QUERY_CANCELED)
