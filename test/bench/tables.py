"""The generated tables, and how they are filled."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from session import CORES, Session, connect


@dataclass(frozen=True)
class Table:
    name: str
    # The number of rows at a scale.
    size: Callable[[float], float]
    # A select list that may use `id`, which counts from 0, and `scale`.
    columns: str
    # Large values lie outside their rows, and workers share a table by pages: 10 spreads the rows out.
    fillfactor: int = 100
    # A column by which the rows are stored in order.
    order: str = ""

    def rows(self, scale: float) -> int:
        return max(1, round(self.size(scale)))


def _hard_pair(name: str, a: str, b: str) -> Table:
    return Table(name, lambda _: 1, f"{a} AS a, {b} AS b")


def _unrelated_tracks(name: str, size: Callable[[float], float]) -> Table:
    return Table(name, size, "track(10 * id, scale) AS geom", fillfactor=10)


PAIRS = Table("pairs", lambda scale: 100_000 * scale, "track(id, scale) AS a, track(id # 1, scale) AS b")
LONG_PAIRS = Table(
    "long_pairs",
    lambda scale: 200 * scale,
    "long_track(2 * id, scale) AS a, long_track(2 * id + 1, scale) AS b",
    fillfactor=10,
)
SCRIBBLE = _hard_pair("scribble", "scribble(1)", "scribble(2)")
HARD_PAIRS = [
    _hard_pair("parked", "ST_MakeLine(scatter('a'))", "ST_MakeLine(scatter('b'))"),
    SCRIBBLE,
    _hard_pair("spiral_in_ring", "spiral()", "ring()"),
    _hard_pair("one_glitch", "glitched(long_track(0, scale))", "long_track(1, scale)"),
    _hard_pair("unordered_points", "ST_Collect(scatter('a'))", "ST_Collect(scatter('b'))"),
]
SCRIBBLES = Table("scribbles", lambda scale: 200 * scale, SCRIBBLE.columns)
SAMPLE = _unrelated_tracks("sample", lambda _: 200)
LARGE_SAMPLE = _unrelated_tracks("large_sample", lambda scale: 5000 * scale**0.5)


def prepare_database(session: Session) -> None:
    session.run("CREATE EXTENSION vibespatial CASCADE")
    session.run(Path(__file__).with_name("generators.sql").read_text(encoding="utf-8"))


def generate(session: Session, table: Table, scale: float) -> None:
    """Makes the table anew, with a connection on each core filling one stretch of it."""
    rows = table.rows(scale)
    shares = min(CORES, rows)

    def select(first: int, end: int) -> str:
        return (
            f"SELECT id, {table.columns} FROM generate_series({first}::bigint, {end - 1}) id,"
            f" (SELECT {scale}::float8 AS scale) world"
        )

    def fill(share: int) -> None:
        with connect() as filler:
            filler.run(
                f"INSERT INTO {table.name} {select(rows * share // shares, rows * (share + 1) // shares)}"
            )

    session.run(
        f"DROP TABLE IF EXISTS {table.name};"
        f"CREATE UNLOGGED TABLE {table.name}"
        f" WITH (fillfactor = {table.fillfactor}, parallel_workers = {shares - 1})"
        f" AS {select(0, 0)} WITH NO DATA"
    )
    with ThreadPoolExecutor(shares) as pool:
        list(pool.map(fill, range(shares)))
    if table.order:
        session.run(
            f"CREATE INDEX in_order ON {table.name} ({table.order});"
            f"CLUSTER {table.name} USING in_order; DROP INDEX in_order"
        )
    session.run(f"VACUUM ANALYZE {table.name}")
