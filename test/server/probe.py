"""Measuring a statement from inside its backend, with the library of backend_probe.cpp."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from psql import Connection, SqlError
from sqlstates import QUERY_CANCELED

FUNCTIONS = {
    "watch_checks()": "void",
    "cancel_after(microseconds bigint)": "void",
    "stop_watching()": "text",
    "cap_memory(bytes bigint)": "void",
    "bytes_in_use()": "bigint",
    "leak(by_palloc bool)": "int",
    "as_compressed(stored bytea)": "bigint[]",
}


@dataclass(frozen=True)
class Timing:
    """In milliseconds. A gap is the longest time between two checks for interrupts."""

    cpu: float
    wall: float
    cpu_gap: float
    wall_gap: float
    place_of_gap: str


def copy_for_server(name: str) -> Path:
    """A library of the build, where the server's owner can read it."""
    built = Path(__file__).parents[2] / os.environ.get("BUILD", "build") / name
    library = Path(os.environ["PGDATA"], built.name)
    if not library.exists():
        shutil.copy(built, library)
    return library


def install_probe(sql: Connection) -> None:
    library = copy_for_server("backend-probe.so")
    for signature, result in FUNCTIONS.items():
        sql.run(f"CREATE OR REPLACE FUNCTION public.{signature} RETURNS {result} LANGUAGE c AS '{library}'")


def _timing(report: str) -> Timing:
    cpu, wall, cpu_gap, wall_gap, place = report.splitlines()[-1].split("|")
    return Timing(float(cpu), float(wall), float(cpu_gap), float(wall_gap), re.sub(r"\[\w+\]", "", place))


def time_whole(sql: Connection, statement: str) -> Timing:
    return _timing(sql.run(f"SELECT watch_checks() \\; {statement} \\; SELECT stop_watching()"))


def time_from_cancel(sql: Connection, statement: str, milliseconds: float) -> Timing | None:
    """From a cancel after so long until the connection takes its next statement. None if it came too late."""
    sql.start(f"""SELECT cancel_after({1000 * milliseconds:.0f}) \\; {statement} \\; SELECT 'done'
                  \\; SELECT pg_sleep(60); SELECT stop_watching()""")
    try:
        sql.finish()
    except SqlError as error:
        if error.sqlstate != QUERY_CANCELED:
            raise
    return None if "done" in sql.output else _timing(sql.output)
