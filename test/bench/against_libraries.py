"""The metrics that PostGIS lacks, against libraries outside the database and against other queries of ours.

A library is given arrays and returns an array, on one core. Our time is that of the whole query.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from result import Peer, Result
from session import Session
from tables import Table
from timing import best_of

# In seconds: enough for both sides to run more than once.
_PATIENCE = 5
_NEAREST = 5
# So many rows of a full matrix are computed, and its time is scaled up from theirs.
_MATRIX_ROWS = 20
# Likewise for a library that takes one pair at a time.
_LIBRARY_PAIRS = 50
_JOIN_DISTANCE = 60


@dataclass(frozen=True)
class Library:
    module: str
    # From the module and the curves to the distances of all pairs, row by row.
    matrix: Callable[[Any, list[Any]], Any]


@dataclass(frozen=True)
class PairLibrary:
    module: str
    # From the module and two curves to their distance.
    distance: Callable[[Any, Any, Any], float]


def traj_dist_rs(metric: str) -> Library:
    def matrix(module: Any, curves: list[Any]) -> Any:
        return module.cdist(curves, curves, getattr(module.Metric, metric)("euclidean"), parallel=False)

    return Library("traj_dist_rs", matrix)


def _dtaidistance(module: Any, curves: list[Any]) -> Any:
    """Its matrix function fills only a triangle, so this asks for every pair as our query does."""
    distance = import_module(f"{module.__name__}.dtw_ndim").distance_fast
    return [distance(a, b) for a in curves for b in curves]


DTAIDISTANCE = Library("dtaidistance", _dtaidistance)
CURVESIMILARITIES = PairLibrary("curvesimilarities", lambda module, a, b: module.fd(a, b))


@dataclass(frozen=True)
class Comparison:
    name: str
    metric: str
    tables: tuple[Table]
    target: float
    # The job is the table's matrix for a Library, and its pairs for a PairLibrary. For another metric, which
    # is never the smaller, it is a join within a distance. With none of these it is each row's nearest.
    against: Library | PairLibrary | str | None = None


def _array(table: Table, condition: str = "true") -> str:
    return f"ARRAY(SELECT geom FROM {table.name} WHERE {condition} ORDER BY id)"


def _curves(session: Session, column: str, rows: str) -> list[Any]:
    shapes = session.run(f"SELECT ST_AsGeoJSON({column}, 17, 0) FROM {rows}").rows
    return [import_module("numpy").array(json.loads(shape)["coordinates"], dtype=float) for [shape] in shapes]


def _time_library(
    module: str, compute: Callable[[Any], Any], ours: list[list[str]], scale: float = 1
) -> Peer:
    numpy, loaded = import_module("numpy"), import_module(module)
    runs: list[float] = []
    while len(runs) < 2 or sum(runs) < _PATIENCE:
        start = time.perf_counter()
        theirs = compute(loaded)
        runs.append(time.perf_counter() - start)
    distances = [float(distance) for [distance] in ours]
    agrees = numpy.isclose(distances, numpy.ravel(theirs), rtol=1e-9, atol=1e-6)
    return Peer(module.replace("_", "-"), scale * min(runs), agrees.size, agrees.size - int(agrees.sum()))


def _against_library(session: Session, job: Comparison, library: Library) -> Result:
    [table] = job.tables
    matrix = f"VS_DistanceMatrix({_array(table)}, {_array(table)}, '{job.metric}')"
    ours = best_of(
        session, f"SELECT sum(d) FROM (SELECT unnest({matrix}) AS d) r", is_batch=True, patience=_PATIENCE
    )
    curves = _curves(session, "geom", f"{table.name} ORDER BY id")
    distances = session.run(f"SELECT unnest({matrix})").rows
    peer = _time_library(library.module, lambda module: library.matrix(module, curves), distances)
    work = f"`{job.metric}`, {len(curves)} × {len(curves)} unrelated tracks"
    return Result(job.name, work, "cpu", ours, peer, target=job.target)


def _against_matrix(session: Session, job: Comparison) -> Result:
    [table] = job.tables
    rows = int(session.value(table.count))
    every = max(1, rows // _MATRIX_ROWS)
    join = f"VS_DistanceJoinQuery({table.side}, {table.side}, k => {_NEAREST}, metric => '{job.metric}')"
    ours = best_of(session, f"CREATE TEMP TABLE nearest AS SELECT * FROM {join}", is_batch=True, patience=0)
    part = f"VS_DistanceMatrix({_array(table, f'id % {every} = 0')}, {_array(table)}, '{job.metric}')"
    seconds = session.run(f"CREATE TEMP TABLE part AS SELECT {part} AS distances").seconds
    compared, mismatches = session.run(f"""
        SELECT count(*), count(*) FILTER (WHERE (n.b_id, n.distance) IS DISTINCT FROM (m.b_id, m.distance))
        FROM (SELECT *, rank() OVER (PARTITION BY a_id ORDER BY distance, b_id)
              FROM (SELECT (i - 1) / {rows} * {every} AS a_id, (i - 1) % {rows} AS b_id, distance
                    FROM part, unnest(distances) WITH ORDINALITY cell (distance, i)) cells) m
             LEFT JOIN nearest n USING (a_id, rank)
        WHERE rank <= {_NEAREST}""").rows[0]
    session.run("DROP TABLE nearest, part")
    whole = seconds * rows / len(range(0, rows, every))
    peer = Peer("the full matrix", whole, int(compared), int(mismatches))
    work = f"`{job.metric}`, the {_NEAREST} nearest of each of {rows:,} tracks"
    return Result(job.name, work, "cpu", ours, peer, target=job.target)


def _against_pair_library(session: Session, job: Comparison, library: PairLibrary) -> Result:
    [table] = job.tables
    distance = f"VS_Distance(a, b, '{job.metric}')"
    ours = best_of(session, f"SELECT sum({distance}) FROM {table.name}", patience=_PATIENCE)
    rows = int(session.value(table.count))
    part = f"{table.name} ORDER BY id LIMIT {_LIBRARY_PAIRS}"
    pairs = list(zip(_curves(session, "a", part), _curves(session, "b", part), strict=True))
    peer = _time_library(
        library.module,
        lambda module: [library.distance(module, a, b) for a, b in pairs],
        session.run(f"SELECT {distance} FROM {part}").rows,
        rows / len(pairs),
    )
    return Result(job.name, f"`{job.metric}`, {rows:,} similar pairs", "cpu", ours, peer, target=job.target)


def _against_metric(session: Session, job: Comparison, other: str) -> Result:
    [table] = job.tables
    joins = [
        f"VS_DistanceJoinQuery({table.side}, {table.side}, {_JOIN_DISTANCE}, metric => '{metric}')"
        for metric in (job.metric, other)
    ]
    ours, theirs = (
        best_of(session, f"SELECT count(*) FROM {join} WHERE a_id < b_id", is_batch=True, patience=_PATIENCE)
        for join in joins
    )
    compared, mismatches = session.run(f"""
        SELECT count(*), count(*) FILTER (WHERE (ours.distance <= theirs.distance) IS NOT TRUE)
        FROM {joins[1]} theirs LEFT JOIN {joins[0]} ours USING (a_id, b_id)""").rows[0]
    peer = Peer(f"`{other}`", theirs.seconds, int(compared), int(mismatches))
    rows = int(session.value(table.count))
    work = f"`{job.metric}`, {rows:,} tracks with each other, within {_JOIN_DISTANCE} m"
    return Result(job.name, work, "cpu", ours, peer, target=job.target)


def measure(session: Session, job: Comparison) -> Result | None:
    session.use_one_core()
    if job.against is None:
        return _against_matrix(session, job)
    if isinstance(job.against, str):
        return _against_metric(session, job, job.against)
    if find_spec(job.against.module) is None:
        print(f"{job.name} is left out: this Python has no {job.against.module}. Set PYTHON to one that has.")
        return None
    if isinstance(job.against, PairLibrary):
        return _against_pair_library(session, job, job.against)
    return _against_library(session, job, job.against)
