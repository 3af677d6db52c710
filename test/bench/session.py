"""A connection to the server that the PG* variables name, by way of psql."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

CORES = len(os.sched_getaffinity(0))

_END = "-- end of answer --"
_SEPARATOR = "\x1f"
_SUCCESS, _CANCELLED = "00000", "57014"


@dataclass(frozen=True)
class Answer:
    rows: list[list[str]]
    seconds: float


class Session:
    def __init__(self, psql: "subprocess.Popen[str]") -> None:
        assert psql.stdin and psql.stdout
        self._input = psql.stdin
        self._output = psql.stdout

    def run(self, sql: str) -> Answer:
        """Runs statements, and returns their rows and their time as psql measures it."""
        print(f"{sql};\n\\echo {_END}", file=self._input, flush=True)
        rows: list[list[str]] = []
        milliseconds = 0.0
        for line in self._output:
            if line.startswith(_END):
                return Answer(rows, milliseconds / 1000)
            if line.startswith("Time: "):
                milliseconds += float(line.split()[1])
            else:
                rows.append(line.rstrip("\n").split(_SEPARATOR))
        raise SystemExit(f"This failed: {sql}")

    def time_within(self, sql: str, seconds: float) -> float | None:
        """The time of statements, or nothing if the last had to be stopped."""
        self.run(f"SET statement_timeout = '{seconds} s';\n\\set ON_ERROR_STOP off\n")
        answer = self.run(f"{sql};\n\\echo :SQLSTATE\n")
        self.run("\\set ON_ERROR_STOP on\nRESET statement_timeout")
        [state] = answer.rows[-1]
        if state not in (_SUCCESS, _CANCELLED):
            raise SystemExit(f"This failed: {sql}")
        return answer.seconds if state == _SUCCESS else None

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


@contextmanager
def connect(options: str = "") -> Iterator[Session]:
    """The options are settings that can only be made while connecting."""
    command = ["psql", "-XqAt", "-vON_ERROR_STOP=1", "-vSHOW_CONTEXT=never", f"-F{_SEPARATOR}"]
    # The C locale keeps the lines that give the time in the form that Session reads.
    environment = os.environ | {"LC_ALL": "C", "PGOPTIONS": options}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as psql:
        session = Session(psql)
        session.run("\\timing on\nSET client_min_messages = warning")
        yield session
