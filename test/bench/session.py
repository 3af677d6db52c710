"""What the benchmark asks of a connection: rows with their time, and the settings that it varies."""

import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from psql import Connection, SqlError

CORES = len(os.sched_getaffinity(0))

_SEPARATOR = "\x1f"
_TIME = "Time: "
_CANCELLED = "57014"


@dataclass(frozen=True)
class Answer:
    rows: list[list[str]]
    seconds: float


class Session:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        connection.run(f"\\timing on\n\\pset fieldsep '{_SEPARATOR}'\nSET client_min_messages = warning")

    def run(self, sql: str) -> Answer:
        """Runs statements, and returns their rows and their time as psql measures it."""
        self._connection.run(sql)
        sys.stderr.write(self._connection.messages)
        lines = self._connection.lines
        milliseconds = math.fsum(float(line.split()[1]) for line in lines if line.startswith(_TIME))
        rows = [line.split(_SEPARATOR) for line in lines if not line.startswith(_TIME)]
        return Answer(rows, milliseconds / 1000)

    def time_within(self, sql: str, seconds: float) -> float | None:
        """The time of statements, or nothing if one had to be stopped."""
        self.run(f"SET statement_timeout = '{seconds} s'")
        try:
            return self.run(sql).seconds
        except SqlError as error:
            if error.sqlstate != _CANCELLED:
                raise
            return None
        finally:
            self.run("RESET statement_timeout")

    def value(self, sql: str) -> str:
        return self.run(sql).rows[0][0]

    def use_workers(self, count: int) -> None:
        """Makes the planner use this many parallel workers wherever it can."""
        self.run(
            f"SET max_parallel_workers_per_gather = {count}; SET parallel_setup_cost = 0;"
            "SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0"
        )

    def use_engine(self, engine: str, threads: int) -> None:
        self.run(f"SET vibespatial.engine = {engine}; SET vibespatial.max_threads = {threads}")

    def use_one_core(self) -> None:
        self.use_engine("cpu", 1)
        self.use_workers(0)


@contextmanager
def connect(options: str = "") -> Iterator[Session]:
    with Connection(patience=threading.TIMEOUT_MAX, options=options) as connection:
        yield Session(connection)
