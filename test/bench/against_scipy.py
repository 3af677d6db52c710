"""SciPy's cKDTree, as a peer outside the database. It is given arrays and returns arrays."""

import subprocess
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from result import Peer
from tables import Table
from timing import best_of_calls
from workload import KdTree, Workload

# Exporting the rows of all probes would take many times as long as the search.
_EVERY = 7


@cache
def is_installed() -> bool:
    if find_spec("scipy") is None:
        print("cKDTree is left out: this Python has no SciPy. Set PYTHON to one that has.")
        return False
    return True


def _export(query: str, width: int, engine: str = "cpu") -> Any:
    """The rows of a query whose columns are all float8 and never NULL, as a matrix."""
    copy = f"SET vibespatial.engine = {engine}; COPY ({query}) TO STDOUT (FORMAT binary)"
    header, trailer = 19, 2
    stream = subprocess.run(["psql", "-Xqc", copy], check=True, stdout=subprocess.PIPE).stdout
    row = [("count", ">i2"), ("fields", [("size", ">i4"), ("value", ">f8")], (width,))]
    return import_module("numpy").frombuffer(stream[header:-trailer], row)["fields"]["value"].astype(float)


@cache
def _points(table: Table, dims: int, _scale: float) -> tuple[Any, Any]:
    """The ids and the coordinates, in the table's own order, which the tree profits from as we do."""
    axes = ", ".join(f"ST_{axis}(geom)" for axis in "XYZ"[:dims])
    rows = _export(f"SELECT id::float8, {axes} FROM {table.name}", 1 + dims)
    return rows[:, 0].astype(int), rows[:, 1:].copy()


def _search(job: KdTree, probes: Any, points: Any, threads: int) -> Any:
    # These options make the build much quicker, and the search hardly slower.
    tree = import_module("scipy.spatial").cKDTree(points, balanced_tree=False, compact_nodes=False)
    if job.k:
        return tree.query(probes, job.k, distance_upper_bound=job.radius, workers=threads)[0]
    return tree.query_ball_point(probes, job.radius, workers=threads, return_length=True) - 1


def _agreements(query: str, k: int | None, engine: str, ids: Any, theirs: Any) -> Any:
    numpy = import_module("numpy")
    part = ids % _EVERY == 0
    rows = f"SELECT id::float8, n::float8 FROM ({query}) r WHERE id % {_EVERY} = 0"
    if k:
        rows = f"SELECT ({k} * a_id + rank - 1)::float8, distance FROM ({query}) r WHERE a_id % {_EVERY} = 0"
    found = _export(rows, 2, engine)
    ours = numpy.full(theirs.size, numpy.inf)
    ours[found[:, 0].astype(int)] = found[:, 1]
    # SciPy may have been built with fused multiply-adds.
    return numpy.isclose(ours.reshape(theirs.shape)[ids[part]], theirs[part], rtol=1e-15, atol=0)


def measure(workload: Workload, job: KdTree, scale: float, engine: str, threads: int) -> Peer:
    import_module("scipy.spatial")
    ids, probes = _points(workload.tables[0], job.dims, scale)
    _, points = _points(workload.tables[-1], job.dims, scale)
    seconds, theirs = best_of_calls(lambda: _search(job, probes, points, threads))
    agrees = _agreements(workload.query, job.k, engine, ids, theirs)
    return Peer("cKDTree", seconds, agrees.size, agrees.size - int(agrees.sum()))
