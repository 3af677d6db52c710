"""Measures a query that gives rows, such as a join, on the GPU engine, on `auto` and on the CPU engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from against_cpu import AUTO_SLOWDOWN
from session import CORES, Session
from tables import Table
from timing import Result, Timing, best_of


@dataclass(frozen=True)
class Outsider:
    """A program outside the database that has done the same job."""

    name: str
    timing: Timing
    # The GPU engine's ratio to reach.
    target: float
    compared: int
    mismatches: int
    note: str


@dataclass(frozen=True)
class RowsWorkload:
    name: str
    tables: tuple[Table, ...]
    query: str
    # The aggregates over its rows that are timed.
    summary: str
    # Only reads the input and returns about as many rows.
    floor: str
    # The ratio to reach against the CPU engine.
    target: float | None
    # Gives nothing where the program is absent.
    outsider: Callable[[], Outsider | None] = lambda: None


def _digest(session: Session, workload: RowsWorkload, engine: str) -> list[str]:
    session.use_engine(engine, CORES)
    return session.run(f"SELECT count(*), sum(hash_record_extended(r, 0)) FROM ({workload.query}) r").rows[0]


def measure(session: Session, workload: RowsWorkload) -> Iterator[Result]:
    # First, so that every engine is warm when it is timed.
    digests = {engine: _digest(session, workload, engine) for engine in ("cpu", "gpu", "auto")}
    rows = int(digests["cpu"][0])
    floor = best_of(session, workload.floor)
    times: dict[str, Timing] = {}
    for engine in digests:
        session.use_engine(engine, CORES)
        times[engine] = best_of(
            session, f"SELECT {workload.summary} FROM ({workload.query}) r", is_batch=True
        )

    def against_engine(engine: str, peer: str, target: float | None) -> Result:
        mismatches = 0 if digests[engine] == digests["cpu"] else max(rows, 1)
        return Result.of(
            f"{workload.name}/{engine}", times[engine], peer, times[peer], floor, target, (rows, mismatches)
        )

    yield against_engine("gpu", "cpu", workload.target)
    yield against_engine("auto", min("cpu", "gpu", key=lambda name: times[name].seconds), 1 / AUTO_SLOWDOWN)
    if other := workload.outsider():
        answers = (other.compared, other.mismatches)
        name = f"{workload.name}/gpu"
        yield Result.of(
            name, times["gpu"], other.name, other.timing, floor, other.target, answers, other.note
        )
