"""What each mode runs. A family keeps its workloads and their targets in a file of its own."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import against_libraries
import against_plane
import clue_workloads
import curve_join_workloads
import curve_workloads
import dbscan_workloads
import everyday
import globe_workloads
import hamming_workloads
import hard_geography
import metric_workloads
import never_slower
import on_cpu
import on_gpu
import parallel
import plan_node
import plan_node_workloads
import point_workloads
import public_workloads
import scaling
import shape_workloads
import track_workloads
from result import Result
from session import CORES, Session
from tables import Table, generate, run_at_once
from timing import PATIENCE_SECONDS

SMALL_SCALE = 0.05
# For the many small jobs on which only the choice of engine is in question.
_SHORT_PATIENCE_SECONDS = 0.3

_ON_THE_CPU = [
    *curve_workloads.ON_THE_CPU,
    *curve_join_workloads.ON_THE_CPU,
    *plan_node_workloads.ON_THE_CPU,
    *point_workloads.ON_THE_CPU,
    *shape_workloads.ON_THE_CPU,
    *hamming_workloads.ON_THE_CPU,
    *clue_workloads.ON_THE_CPU,
    *dbscan_workloads.ON_THE_CPU,
    *track_workloads.ON_THE_CPU,
    *public_workloads.ON_THE_CPU,
]

_ON_THE_GPU = [
    *curve_workloads.ON_THE_GPU,
    *metric_workloads.ON_THE_GPU,
    *hamming_workloads.ON_THE_GPU,
    *point_workloads.ON_THE_GPU,
    *shape_workloads.ON_THE_GPU,
    *curve_join_workloads.ON_THE_GPU,
    *clue_workloads.ON_THE_GPU,
    *dbscan_workloads.ON_THE_GPU,
    *track_workloads.ON_THE_GPU,
    *plan_node_workloads.ON_THE_GPU,
]


class _OnTables(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def tables(self) -> tuple[Table, ...]: ...


_Job = TypeVar("_Job", bound=_OnTables)


@contextmanager
def _cost_of(what: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    print(f"    [{what} took {time.monotonic() - start:.1f} s]")


@dataclass
class Bench:
    session: Session
    only: re.Pattern[str]
    has_card: bool
    # The scale at which each table was last made.
    _scales: dict[Table, float] = field(default_factory=dict)

    def prepare(self, jobs: Sequence[_Job], scale: float) -> list[_Job]:
        """Those that are asked for and have their data, once their tables are made."""
        chosen = [
            job
            for job in jobs
            if self.only.search(job.name)
            and (not any(table.source for table in job.tables) or public_workloads.load())
        ]
        if missing := [table for job in chosen for table in job.tables if self._scales.get(table) != scale]:
            with _cost_of(f"making the tables at scale {scale}"):
                generate(missing, scale)
            self._scales |= dict.fromkeys(missing, scale)
        return chosen

    def each(self, jobs: Sequence[_Job], scale: float) -> Iterator[_Job]:
        for job in self.prepare(jobs, scale):
            with _cost_of(job.name):
                yield job


def _against_peers(bench: Bench, scale: float, cores: int) -> Iterator[Result]:
    with ExitStack() as connections:
        narrow = on_cpu.connect_without_avx512(bench.session, connections) if cores == 1 else None
        for workload in bench.each(_ON_THE_CPU, scale):
            yield from on_cpu.measure(bench.session, workload, scale, cores, narrow)


def _against_ourselves(bench: Bench, scale: float) -> Iterator[Result]:
    for twin in bench.each(globe_workloads.TWINS, scale):
        yield against_plane.measure(bench.session, twin, "cpu", 1)
    for growth in bench.each(curve_join_workloads.SCALING, scale):
        yield scaling.measure(bench.session, growth)
    for case in bench.each(hard_geography.CASES, scale):
        yield from hard_geography.measure(bench.session, case)
    for overhead in bench.each(plan_node_workloads.OVERHEADS, scale):
        yield plan_node.measure(bench.session, overhead)
    for job in bench.each(dbscan_workloads.BESIDE_JOINS, scale):
        yield dbscan_workloads.measure(bench.session, job)


def _against_libraries(bench: Bench, scale: float) -> Iterator[Result]:
    for job in bench.each(metric_workloads.COMPARISONS, scale):
        if result := against_libraries.measure(bench.session, job):
            yield result


def _unchanged_sql(bench: Bench, scale: float) -> Iterator[Result]:
    for job in bench.each(everyday.JOBS, scale):
        yield from everyday.measure(bench.session, job)
    for job in bench.each(everyday.ONE_VALUE, scale / SMALL_SCALE):
        yield from everyday.measure(bench.session, job)


def _unchanged_sql_in_parallel(bench: Bench, scale: float) -> Iterator[Result]:
    if not bench.has_card:
        print(f"There is no usable card, so gpu, auto and {parallel.ALIKE_TRACKS.name} are skipped.")
    jobs = bench.prepare(parallel.jobs(bench.has_card), scale)
    with _cost_of("making the indexes"):
        run_at_once(job.index(table) for job in jobs for table in job.tables)
    if bench.has_card:
        on_gpu.start_service(bench.session)
    for job in bench.each(jobs, scale):
        yield from parallel.measure(job, bench.has_card)


def _against_usual_plan(bench: Bench, scale: float) -> Iterator[Result]:
    for join in bench.each(never_slower.JOINS, scale):
        yield never_slower.measure(join, scale)


def _large_jobs_on_gpu(bench: Bench, scale: float) -> Iterator[Result]:
    with ExitStack() as connections:
        engines = on_gpu.Engines(connections)
        for workload in bench.each(_ON_THE_GPU, scale):
            yield from engines.against_all(workload, scale)


def _small_jobs_on_gpu(bench: Bench, scale: float) -> Iterator[Result]:
    with ExitStack() as connections:
        engines = on_gpu.Engines(connections)
        for workload in bench.each(_ON_THE_CPU, scale):
            # Starting parallel workers would hide what the choice of engine costs.
            yield from engines.against_each_other(workload, 1, _SHORT_PATIENCE_SECONDS)


def _globe_on_gpu(bench: Bench, scale: float) -> Iterator[Result]:
    with ExitStack() as connections:
        engines = on_gpu.Engines(connections)
        for twin in bench.each([twin for twin in globe_workloads.TWINS if twin.is_batch], scale):
            yield against_plane.measure(bench.session, twin, "gpu", CORES)
            workload = against_plane.on_globe(bench.session, twin)
            _, auto = engines.against_each_other(workload, CORES, PATIENCE_SECONDS)
            yield auto


@dataclass(frozen=True)
class Mode:
    description: str
    scale: float
    run: Callable[[Bench, float], Iterator[Result]]


MODES = {
    "one-core": Mode(
        "One thread against peers with one core, and again without AVX-512.",
        SMALL_SCALE,
        lambda bench, scale: _against_peers(bench, scale, 1),
    ),
    "all-cores": Mode(
        f"{CORES} cores each. A target is half that of one core, and also met within 1.5 times the floor.",
        1 if CORES >= 16 else SMALL_SCALE,
        lambda bench, scale: _against_peers(bench, scale, CORES),
    ),
    "everyday": Mode(
        "Unchanged joins on one core, against PostGIS and three systems outside it.",
        SMALL_SCALE,
        _unchanged_sql,
    ),
    "parallel": Mode(
        f"Unchanged joins with {CORES - 1} workers, against PostGIS and on each engine."
        " A target from everyday is halved, and also met within 3 times the floor.",
        1 if CORES >= 16 else SMALL_SCALE,
        _unchanged_sql_in_parallel,
    ),
    "metrics": Mode("The metrics that PostGIS lacks, on one core.", 1, _against_libraries),
    "overheads": Mode(
        "What the sphere, ten times the rows, the plan node and clustering cost.",
        SMALL_SCALE,
        _against_ourselves,
    ),
    "never-slower": Mode(
        "Generated joins with the plan node and without. Each may take 1.25 times as long, plus 5 ms.",
        SMALL_SCALE,
        _against_usual_plan,
    ),
    "gpu": Mode(
        f"The GPU against the CPU engine and peers on {CORES} cores, and auto against the faster one.",
        1,
        _large_jobs_on_gpu,
    ),
    "gpu-small": Mode(
        "Both engines and auto on every workload of one-core.", SMALL_SCALE, _small_jobs_on_gpu
    ),
    "gpu-globe": Mode("What the sphere costs on the GPU, and auto on it.", 1, _globe_on_gpu),
}
