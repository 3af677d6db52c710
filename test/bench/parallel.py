"""Unchanged SQL with a parallel worker for each further core, in PostGIS and on each engine."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import everyday
import memory
from against_postgis import EMPTY_PART, fair_step
from curve_join_workloads import TRACKS
from everyday import Job
from on_gpu import AUTO_SLOWDOWN, time_engines
from point_workloads import POINTS, PROBES
from psql import SqlError
from report import format_bytes, format_ratio
from result import FAILED, Peer, Result
from session import CORES, Session, connect
from timing import Timing, best_of, with_plan_node
from workload import in_part

_WORKERS = CORES - 1
_NEAR_FLOOR = 3
_PATIENCE_SECONDS = 0.75
# A query that takes longer is stopped and fails its job, so that the other jobs still run.
_MOST_SECONDS = 120
# PostGIS does the whole job if that seems to take no longer, and otherwise a part of about half as long.
_WHOLE_SECONDS = 3
_FIRST_STEP = 1009
_MOST_GROWTH = 30
# With fewer rows a part would leave workers idle, and PostGIS would seem slower than it is.
_LEAST_ROWS = 4 * CORES
_MEMORY_RUNS = 2

RADIUS_JOIN = Job("radius_join", "{0} × {1} points within 35 m", PROBES, POINTS, everyday.near(35), 20)
_OVER_ONE_PROCESS = 5
_MOST_MEMORY = 1.5

WIDE_COUNT = Job(
    "count_within_1000",
    "a `count(*)` for each of {0} points, of those within 1,000 m",
    POINTS,
    POINTS,
    everyday.near(1000),
    1 / 2,
    "SELECT count(*), sum((id + 1) * n)"
    " FROM (SELECT a.id, count(*) AS n FROM {a} a JOIN {b} b ON {on} GROUP BY a.id) counts",
)
# The function leaves out the point itself, and the join does not.
_WIDE_COUNT_BY_FUNCTION = (
    "SELECT count(*), sum((id + 1) * (n + 1))"
    f" FROM (SELECT id, VS_NeighborCount(geom, 1000) OVER () AS n FROM {POINTS.name}) counts"
)

# Its only peer is the other engine.
ALIKE_TRACKS = Job(
    "nearest_20_by_dtw",
    "`LATERAL`, the 20 nearest by `dtw` of each of {0} tracks",
    TRACKS,
    TRACKS,
    "WHERE b.id <> a.id ORDER BY VS_Distance(a.geom, b.geom, 'dtw') LIMIT 20",
    1,
    everyday.LATERAL.format(sum="sum(n.id)", join="JOIN", found="b.id"),
)

_CARD_OVER_CPU = {WIDE_COUNT.name: 3, "nearest_5_buildings": 3, ALIKE_TRACKS.name: 3}


def jobs(has_card: bool) -> list[Job]:
    return [RADIUS_JOIN, *everyday.JOBS, *everyday.ONE_VALUE, WIDE_COUNT, *[ALIKE_TRACKS] * has_card]


def _prepare(session: Session, workers: int = _WORKERS) -> None:
    session.run("LOAD 'vibespatial'")
    session.use_engine("cpu", CORES)
    session.use_workers(workers)


def _plan(session: Session, query: str) -> str:
    return "\n".join(line for [line] in session.run(f"EXPLAIN {query}").rows)


def _time_on_part(session: Session, query: str, rows: int) -> tuple[Timing, int] | None:
    """The whole job's time, the part's rows, and its :every, which stays set. Nothing if the job is quick."""

    def time_part(every: int, patience: float) -> Timing:
        session.run(f"\\set every {every}\n")
        return best_of(session, query, patience=patience)

    # Starting the workers and scanning the table take as long for any part.
    fixed = time_part(EMPTY_PART, _PATIENCE_SECONDS / 3).seconds
    every = fair_step(min(_FIRST_STEP, rows / _LEAST_ROWS))
    while every > 1:
        part = time_part(every, 0)
        growing = max(part.seconds - fixed, 0)
        whole = fixed + growing * every
        if growing >= _WHOLE_SECONDS / 3 and whole > _WHOLE_SECONDS:
            return replace(part, seconds=whole), every
        step = max(every / _MOST_GROWTH, 1 if whole <= _WHOLE_SECONDS else whole / (_WHOLE_SECONDS / 2))
        every = fair_step(min(step, every - 1))
    return None


def _postgis(session: Session, job: Job, ours: Timing) -> Peer:
    session.run("SET vibespatial.enable_join = off")
    plan = _plan(session, job.query)
    workers = max(map(int, re.findall(r"Workers Planned: (\d+)", plan)), default=0)
    note = f"PostGIS plans {workers or 'no'} workers"
    if re.search(r"Workers Planned: \d+\n *->  Parallel Seq Scan on \w+ a\b", plan):
        note += ", which only read rows for a search in one process"
    # A part of the side that is found by its index would leave the plan nearly all of its work.
    side, table = ("a", job.a) if re.search(r"Seq Scan on \w+ a\b", plan) else ("b", job.b)
    # The planner expects this test to pass every row, and so plans the part as it does the whole.
    subquery = f"(SELECT * FROM {table.name} WHERE nullif({in_part('id')}, false) IS NOT NULL)"
    on_part = job.query_with(**{side: subquery})
    rows = int(session.value(table.count)) // (job.one_in if side == "a" else 1)
    # Public tables are small, and their rows too unlike for a part to stand for all.
    part = None if table.source else _time_on_part(session, on_part, rows)
    usual = part[0] if part else best_of(session, job.query, patience=_PATIENCE_SECONDS)
    session.run("RESET vibespatial.enable_join")
    if part:
        note += f"; it was timed and compared on one in {part[1]:,} rows of side {side}, and scaled up"
    answer = session.run(on_part).rows if part else ours.rows
    return Peer("PostGIS", usual.seconds, 1, int(usual.rows != answer), note)


def _beside(name: str, theirs: Timing, ours: Timing) -> Peer:
    return Peer(name, theirs.seconds, 1, int(theirs.rows != ours.rows))


def _peak_growth(query: str, workers: int) -> int:
    """On a new connection each time, since an old one reuses the memory that it has freed."""

    def once() -> int:
        with connect() as session:
            _prepare(session, workers)
            return memory.peak_growth(session, partial(session.run, query))

    return max(once() for _ in range(_MEMORY_RUNS))


def _against_one_process(session: Session, job: Job, cpu: Result) -> Iterator[Result]:
    session.use_workers(0)
    alone = _beside("one process", best_of(session, job.query, patience=4 * _PATIENCE_SECONDS), cpu.ours)
    session.use_workers(_WORKERS)
    yield replace(cpu, peer=alone, target=_OVER_ONE_PROCESS)

    together, single = _peak_growth(job.query, _WORKERS), _peak_growth(job.query, 0)
    if not together or not single:
        print("Memory is not compared: this system does not give proportional set sizes.")
        return
    with connect() as idle:
        _prepare(idle)
        sleep = f"SELECT count(pg_sleep(1)) FROM {job.a.name}"
        baseline = memory.peak_growth(idle, partial(idle.time_within, sleep, 0.5))
    note = (
        f"{_WORKERS} workers that do nothing take {format_bytes(baseline)};"
        f" the rest is {format_ratio((together - baseline) / single)} the one process's memory"
    )
    ours, peer = Timing(cpu.ours.seconds, peak_bytes=together), replace(alone, peak_bytes=single, note=note)
    yield Result(job.name, cpu.work, "memory", ours, peer, target=1 / _MOST_MEMORY)


def _on_cpu(session: Session, job: Job, work: str, ours: Timing, floor: float) -> Iterator[Result]:
    if job is ALIKE_TRACKS:
        return
    if job is WIDE_COUNT:
        session.use_workers(0)
        function = best_of(session, _WIDE_COUNT_BY_FUNCTION, patience=4 * _PATIENCE_SECONDS)
        yield Result(job.name, work, "cpu", ours, _beside("function", function, ours), floor, job.target)
        return
    result = Result(job.name, work, "cpu", ours, _postgis(session, job, ours), floor, job.target)
    if job is RADIUS_JOIN:
        yield result
        yield from _against_one_process(session, job, result)
    else:
        yield replace(result, target=job.target / 2, near_floor=_NEAR_FLOOR)


def _measure(session: Session, job: Job, has_card: bool) -> Iterator[Result]:
    work = job.describe(session)
    floor = best_of(session, job.floor, patience=_PATIENCE_SECONDS / 3).seconds
    plans: dict[str, Timing] = {}

    def time(engine: str, patience: float) -> Timing:
        session.use_engine(engine, CORES)
        # The run under EXPLAIN comes first, so that the engine is warm when it is timed.
        # The search by dtw is too long to run twice, and to gain from that.
        if engine not in plans and job is not ALIKE_TRACKS:
            plans[engine] = with_plan_node(session, job.query, Timing(0))
        timed = best_of(session, job.query, patience=patience)
        session.use_engine("cpu", CORES)
        return replace(plans.get(engine, timed), seconds=timed.seconds, runs=timed.runs, rows=timed.rows)

    if not has_card:
        yield from _on_cpu(session, job, work, time("cpu", _PATIENCE_SECONDS), floor)
        return
    times, faster = time_engines(time, _PATIENCE_SECONDS)
    yield from _on_cpu(session, job, work, times["cpu"], floor)
    for name, peer, target in (
        ("gpu", "cpu", _CARD_OVER_CPU.get(job.name)),
        ("auto", faster, 1 / AUTO_SLOWDOWN),
    ):
        yield Result(
            job.name, work, name, times[name], _beside(peer, times[peer], times[name]), floor, target
        )


def measure(job: Job, has_card: bool) -> Iterator[Result]:
    try:
        with connect() as session:
            _prepare(session)
            session.run(f"SET statement_timeout = '{_MOST_SECONDS} s'")
            yield from _measure(session, job, has_card)
    except SqlError as error:
        failure = Peer(FAILED, 0, 1, 1, str(error).strip())
        yield Result(job.name, job.work, "", Timing(_MOST_SECONDS), failure)
