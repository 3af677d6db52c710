"""DuckDB, SedonaDB and Shapely as peers for joins, on one thread and with the data already in memory."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from result import Peer
from session import Session
from tables import Table
from timing import best_of_calls

_Work = Callable[[], Iterable[Any]]


@cache
def _are_installed(*modules: str) -> bool:
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        print(f"A peer is left out: this Python lacks {', '.join(missing)}. Set PYTHON to one that has it.")
    return not missing


def _export(session: Session, table: Table) -> dict[str, list[Any]]:
    reach = "reach" if "reach" in table.columns else "0"
    rows = session.run(f"SELECT id, {reach}, encode(ST_AsBinary(geom), 'hex') FROM {table.name}").rows
    readers: dict[str, Callable[[str], Any]] = {"id": int, "reach": float, "wkb": bytes.fromhex}
    return {name: [read(row[i]) for row in rows] for i, (name, read) in enumerate(readers.items())}


def _time(name: str, ways: Iterable[_Work], ours: list[int]) -> Peer:
    """The best time of any of the ways."""
    best, mismatches = float("inf"), 0
    for work in ways:
        seconds, answer = best_of_calls(work)
        best = min(best, seconds)
        mismatches += [int(number) for number in answer] != ours
    return Peer(name, best, 1, mismatches)


_AS_GEOMETRY = "SELECT id, reach, ST_GeomFromWKB(wkb) AS geom FROM exported"


def _duckdb(tables: dict[str, Any], query: str) -> _Work | None:
    database = import_module("duckdb").connect()
    package = Path(import_module("duckdb_extension_spatial").__path__[0])
    database.load_extension(str(next(package.rglob("spatial.duckdb_extension"))))
    database.execute("SET threads = 1")
    for name, rows in tables.items():
        database.register("exported", rows)
        database.execute(f"CREATE TABLE {name} AS {_AS_GEOMETRY}")
    if "ST_KNN" in query or "SPATIAL_JOIN" not in str(database.execute(f"EXPLAIN {query}").fetchall()):
        return None
    return lambda: database.execute(query).fetchone()


def _sedonadb(tables: dict[str, Any], query: str) -> _Work | None:
    database = import_module("sedonadb").connect()
    database.sql("SET datafusion.execution.target_partitions = 1").execute()
    for name, rows in tables.items():
        database.create_data_frame(rows).to_view("exported", overwrite=True)
        database.sql(_AS_GEOMETRY).to_memtable().to_view(name)
    if "SpatialJoin" not in str(database.sql(f"EXPLAIN {query}").to_arrow_table().to_pylist()):
        return None
    return lambda: database.sql(query).to_arrow_table().to_pylist()[0].values()


def in_sql(session: Session, tables: Sequence[Table], query: str, ours: list[int]) -> list[Peer]:
    """A system that would compare all pairs is left out."""
    if not _are_installed("pyarrow", "duckdb", "duckdb_extension_spatial", "sedonadb"):
        return []
    exported = {table.name: import_module("pyarrow").table(_export(session, table)) for table in tables}
    works = {"DuckDB": _duckdb(exported, query), "SedonaDB": _sedonadb(exported, query)}
    return [_time(name, [work], ours) for name, work in works.items() if work]


def in_shapely(
    session: Session,
    tables: Sequence[Table],
    predicate: str,
    distance: float | None,
    is_ordered: bool,
    ours: list[int],
) -> list[Peer]:
    """Counts the pairs and adds up the second ids. With `is_ordered` the first id must be the lower."""
    if not _are_installed("shapely"):
        return []
    shapely = import_module("shapely")
    exported = [_export(session, table) for table in tables]
    a, b = (shapely.from_wkb(rows["wkb"]) for rows in exported)
    a_ids, b_ids = (import_module("numpy").array(rows["id"]) for rows in exported)
    converse = {"within": "contains", "covered_by": "covers"}.get(predicate, predicate)

    def join(indexes_a: bool) -> tuple[int, int]:
        if predicate == "nearest":
            of_a, of_b = None, shapely.STRtree(b).nearest(a)
        elif indexes_a:
            of_b, of_a = shapely.STRtree(a).query(b, converse, distance)
        else:
            of_a, of_b = shapely.STRtree(b).query(a, predicate, distance)
        found = b_ids[of_b][a_ids[of_a] < b_ids[of_b]] if is_ordered else b_ids[of_b]
        return found.size, found.sum()

    # It prepares the geometries that it searches with, so a container must be among those.
    sides = [True] if converse != predicate or len(a) > 100 * len(b) else [True, False]
    sides = [False] if predicate == "nearest" else sides
    return [_time("Shapely", [partial(join, side) for side in sides], ours)]
