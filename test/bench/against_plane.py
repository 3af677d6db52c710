"""Measures a query on geography beside the same query on the projected tracks."""

import re
from dataclasses import dataclass

from result import Peer, Result
from session import Session, connect
from tables import Table
from timing import Timing, best_of
from workload import Workload

MOST_SLOWDOWN = 2.5
# The sphere's lengths are up to 0.56% from the spheroid's, and the projection adds its own.
TOLERANCE = 0.01


@dataclass(frozen=True)
class Twin:
    name: str
    tables: tuple[Table]
    # Gives one number that grows with the distances, from the table {table}.
    query: str
    is_batch: bool = True


def _copy_to_globe(session: Session, table: Table) -> str:
    """Once for each time that the table is made."""
    oid = session.value(f"SELECT '{table.name}'::regclass::oid")
    name = f"{table.name}_on_globe_{oid}"
    columns = ", ".join(
        f"ST_Transform({column}, 4326)::geography AS {column}"
        for column in re.findall(r" AS (\w+)", table.columns)
    )
    session.run(
        f"CREATE UNLOGGED TABLE IF NOT EXISTS {name} WITH (fillfactor = {table.fillfactor})"
        f" AS SELECT id, {columns} FROM {table.name}; VACUUM ANALYZE {name}"
    )
    return name


def on_globe(session: Session, twin: Twin) -> Workload:
    """The query on geography alone, for comparing the engines."""
    (table,) = twin.tables
    query = twin.query.format(table=_copy_to_globe(session, table))
    work = "`auto` against the faster engine, on `geography`"
    return Workload(twin.name, work, twin.tables, query, "min(r::text)", table.count)


def measure(session: Session, workload: Twin, engine: str, cores: int) -> Result:
    (table,) = workload.tables
    session.use_workers(cores - 1)
    queries = [workload.query.format(table=name) for name in (_copy_to_globe(session, table), table.name)]

    def time_alone(query: str) -> Timing:
        """On a new connection, since the second would profit from memory that the first left to it."""
        with connect() as fresh:
            fresh.use_workers(0)
            fresh.use_engine(engine, cores)
            return best_of(fresh, query, is_batch=workload.is_batch)

    globe, plane = map(time_alone, queries)
    metres, projected = (float(timing.rows[0][0]) for timing in (globe, plane))
    peer = Peer("planar", plane.seconds, 1, int(abs(metres - projected) > TOLERANCE * projected))
    work = "`geography` against the plane: pairs, matrices and joins"
    return Result(workload.name, work, engine, globe, peer, target=1 / MOST_SLOWDOWN)
