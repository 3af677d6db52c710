"""What a table of the benchmark is, and how it is filled."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from session import CORES, Session, connect


@dataclass(frozen=True)
class Table:
    name: str
    # The number of rows at a scale. Without it they are those of the source.
    size: Callable[[float], float] | None
    # A select list that may use `id`, which counts from 0, and `scale`, or else the source's columns.
    columns: str
    # Large values lie outside their rows, and workers share a table by pages: 10 spreads the rows out.
    fillfactor: int = 100
    # A column by which the rows are stored in order.
    order: str = ""
    # A table of public data.
    source: str = ""

    def rows(self, scale: float) -> int:
        return max(1, round(self.size(scale))) if self.size else 0

    @property
    def side(self) -> str:
        """As a side of one of our joins."""
        return f"'SELECT id, geom FROM {self.name}'"

    @property
    def count(self) -> str:
        return f"SELECT count(*) FROM {self.name}"


def prepare_database(session: Session) -> None:
    session.run("CREATE EXTENSION vibespatial CASCADE")
    session.run(Path(__file__).with_name("generators.sql").read_text(encoding="utf-8"))


def _run_alone(sql: str) -> None:
    with connect() as session:
        session.run(f"SET work_mem = '256MB'; {sql}")


def run_at_once(statements: Iterable[str]) -> None:
    with ThreadPoolExecutor(CORES) as connections:
        list(connections.map(_run_alone, dict.fromkeys(statements)))


def _stretches(table: Table, scale: float) -> list[str]:
    """Queries that give the table's rows between them, one for each core."""
    if table.source:
        return [f"SELECT row_number() OVER (ORDER BY id) - 1 AS id, {table.columns} FROM {table.source}"]
    rows = table.rows(scale)
    shares = min(CORES, 1 + rows // 10)
    return [
        f"SELECT id, {table.columns} FROM (SELECT {scale}::float8 AS scale) world,"
        f" generate_series({rows * share // shares}::bigint, {rows * (share + 1) // shares - 1}) id"
        for share in range(shares)
    ]


def _make(table: Table, scale: float, fillers: ThreadPoolExecutor) -> None:
    def create(name: str, query: str) -> str:
        workers = 0 if table.rows(scale) == 1 else CORES - 1
        return (
            f"DROP TABLE IF EXISTS {name}; CREATE UNLOGGED TABLE {name}"
            f" WITH (fillfactor = {table.fillfactor}, parallel_workers = {workers}) AS {query}"
        )

    stretches = _stretches(table, scale)
    filled = f"{table.name}_unsorted" if table.order else table.name
    _run_alone(create(filled, f"{stretches[0]} WITH NO DATA"))
    list(fillers.map(_run_alone, [f"INSERT INTO {filled} {stretch}" for stretch in stretches]))
    if table.order:
        _run_alone(f"{create(table.name, f'TABLE {filled} ORDER BY {table.order}')}; DROP TABLE {filled}")
    _run_alone(f"VACUUM ANALYZE {table.name}")


def generate(tables: Iterable[Table], scale: float) -> None:
    """Makes the tables anew, all at once. Those that are sorted come first, since sorting uses few cores."""
    in_turn = sorted(dict.fromkeys(tables), key=lambda table: not table.order)
    with ThreadPoolExecutor(CORES) as fillers, ThreadPoolExecutor(CORES) as makers:
        list(makers.map(lambda table: _make(table, scale, fillers), in_turn))
