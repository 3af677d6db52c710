"""Measures how a query's time grows with its table."""

from collections.abc import Callable
from dataclasses import dataclass

from session import Session
from tables import Table
from timing import Result, Timing, best_of


@dataclass(frozen=True)
class Scaling:
    name: str
    # The small one, and the large one.
    tables: tuple[Table, Table]
    query: Callable[[Table], str]
    most_growth: float


def measure(session: Session, workload: Scaling, cores: int) -> Result:
    session.use_engine("cpu", cores)
    session.use_workers(0)
    small, large = (
        best_of(session, f"SELECT count(*) FROM ({workload.query(table)}) r", is_batch=True)
        for table in workload.tables
    )
    few, many = (table.rows(1) for table in workload.tables)
    floor = best_of(session, f"SELECT sum(ST_NPoints(geom)) FROM {workload.tables[1].name}")
    allowed = Timing(workload.most_growth * small.seconds, small.runs)
    note = (
        f"{many:,} rows take {large.seconds / small.seconds:.1f} times as long as {few:,};"
        f" the limit is {workload.most_growth:g} times"
    )
    return Result.of(workload.name, large, "limit", allowed, floor, 1, (0, 0), note)
