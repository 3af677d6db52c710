"""Measures the plan node beside a direct call, and what loading the library costs other queries."""

from dataclasses import dataclass

from result import Peer, Result
from session import Session, connect
from tables import Table
from timing import best_of


@dataclass(frozen=True)
class Overhead:
    name: str
    work: str
    tables: tuple[Table, ...]
    setup: str
    query: str
    # Gives the same row by a function of ours. Without it, the query meets itself on a connection that
    # has not loaded the library.
    direct: str | None
    most_slowdown: float
    # A quick query is planned and run this often for one time.
    repeats: int = 1


def _repeated(query: str, repeats: int) -> str:
    return (
        f"DO $$ BEGIN FOR i IN 1..{repeats} LOOP EXECUTE $q$ {query} $q$; END LOOP; END $$"
        if repeats > 1
        else query
    )


def measure(session: Session, workload: Overhead) -> Result:
    session.run(workload.setup)
    other_query = workload.direct or workload.query
    with connect() as loaded, connect() as unloaded:
        loaded.run("LOAD 'vibespatial'")
        loaded.use_one_core()
        unloaded.use_workers(0)
        other = loaded if workload.direct else unloaded
        differs = loaded.run(workload.query).rows != other.run(other_query).rows
        ours = best_of(loaded, _repeated(workload.query, workload.repeats))
        peer = best_of(other, _repeated(other_query, workload.repeats))
    other_side = Peer("function" if workload.direct else "unloaded", peer.seconds, 1, int(differs))
    return Result(workload.name, workload.work, "cpu", ours, other_side, target=1 / workload.most_slowdown)
