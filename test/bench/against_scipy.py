"""SciPy's cKDTree on all cores, as a peer outside the database."""

import subprocess
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rows_against_cpu import Outsider
from session import CORES
from tables import Table
from timing import MOST_RUNS, PATIENCE_SECONDS, Timing


def _has_scipy() -> bool:
    if find_spec("scipy") is None:
        print("The comparison with cKDTree is skipped: this Python has no SciPy. Set PYTHON to one that has.")
        return False
    return True


def _export(query: str, width: int) -> Any:
    """The rows of a query whose columns are all float8 and never NULL, as a matrix."""
    numpy = import_module("numpy")
    command = [
        "psql",
        "-Xq",
        "-c",
        "SET vibespatial.engine = gpu",
        "-c",
        f"COPY ({query}) TO STDOUT (FORMAT binary)",
    ]
    header, trailer = 19, 2
    stream = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout[header:-trailer]
    row = [("count", ">i2"), ("fields", [("size", ">i4"), ("value", ">f8")], (width,))]
    return numpy.frombuffer(stream, row)["fields"]["value"].astype(float)


def _points(table: Table) -> tuple[Any, Any]:
    """The ids and the coordinates, in the table's own order, which the tree profits from as we do."""
    rows = _export(f"SELECT id::float8, ST_X(geom), ST_Y(geom) FROM {table.name}", 3)
    return rows[:, 0].astype(int), rows[:, 1:].copy()


def _time_search(points: Any, search: Callable[[Any], Any]) -> tuple[Timing, Any]:
    spatial = import_module("scipy.spatial")
    runs: list[float] = []
    while len(runs) < MOST_RUNS and sum(runs) < PATIENCE_SECONDS:
        start = time.perf_counter()
        # These options make the build much quicker, and the search hardly slower.
        answer = search(spatial.cKDTree(points, balanced_tree=False, compact_nodes=False))
        runs.append(time.perf_counter() - start)
    return Timing(min(runs), len(runs)), answer


def _outsider(timing: Timing, target: float, agrees: Any) -> Outsider:
    note = "cKDTree's time has the tree and the search; ours also has reading and returning the rows"
    return Outsider("cKDTree", timing, target, agrees.size, agrees.size - int(agrees.sum()), note)


def count(*, table: Table, radius: float, ours: str, target: float) -> Outsider | None:
    if not _has_scipy():
        return None
    ids, points = _points(table)
    timing, theirs = _time_search(
        points, lambda tree: tree.query_ball_point(points, radius, workers=CORES, return_length=True)
    )
    counts = _export(f"SELECT n::float8 FROM ({ours}) r ORDER BY id", 1)[:, 0]
    return _outsider(timing, target, counts[ids] == theirs - 1)


def nearest(*, probes: Table, table: Table, k: int, radius: float, ours: str) -> Outsider | None:
    if not _has_scipy():
        return None
    numpy = import_module("numpy")
    ids, queries = _points(probes)
    timing, (theirs, _) = _time_search(
        _points(table)[1], lambda tree: tree.query(queries, k, distance_upper_bound=radius, workers=CORES)
    )
    found = _export(f"SELECT ({k} * a_id + rank - 1)::float8, distance FROM ({ours}) r WHERE a_id % 7 = 0", 2)
    distances = numpy.full(theirs.size, numpy.inf)
    distances[found[:, 0].astype(int)] = found[:, 1]
    # Exporting the rows of all probes would take many times as long as the search.
    part = ids % 7 == 0
    # SciPy may have been built with fused multiply-adds.
    agrees = numpy.isclose(distances.reshape(-1, k)[ids[part]], theirs[part], rtol=1e-15, atol=0)
    return _outsider(timing, 1, agrees)
