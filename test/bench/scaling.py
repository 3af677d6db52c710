"""Measures how a query's time grows with its table."""

from collections.abc import Callable
from dataclasses import dataclass

from result import Peer, Result
from session import Session
from tables import Table
from timing import best_of

# The larger job also gets a warm run.
_PATIENCE = 5


@dataclass(frozen=True)
class Scaling:
    name: str
    # The second has ten times the rows of the first.
    tables: tuple[Table, Table]
    query: Callable[[Table], str]
    most_growth: float


def measure(session: Session, workload: Scaling) -> Result:
    session.use_one_core()
    small, large = (
        best_of(
            session, f"SELECT count(*) FROM ({workload.query(table)}) r", is_batch=True, patience=_PATIENCE
        )
        for table in workload.tables
    )
    work = "a join of ten times the tracks"
    peer = Peer("a tenth", small.seconds, 0, 0)
    return Result(workload.name, work, "cpu", large, peer, target=1 / workload.most_growth)
