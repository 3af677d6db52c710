"""Measures the GPU engine against the CPU engine and the peers, and `auto` against the faster engine."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from operator import attrgetter

import against_postgis
import against_scipy
from result import Peer, Result
from session import CORES, Session, connect
from timing import PATIENCE_SECONDS, Timing, best_of, time_ours
from workload import Float32, Workload

AUTO_SLOWDOWN = 1.2
_TURNS = 3
_SECONDS = attrgetter("seconds")
_ROUNDED_VALUES = 500_000
_ENGINES = ("cpu", "gpu", "auto")

# Times a job on an engine, with so many seconds of patience.
_Timer = Callable[[str, float], Timing]


def start_service(session: Session) -> None:
    session.use_engine("gpu", CORES)
    session.run("SELECT VS_FrechetMatrix(ARRAY[ring()], ARRAY[spiral()])")


def _in_turns(time: _Timer, engines: Iterable[str], patience: float) -> dict[str, Timing]:
    """The engines take turns, since a shared host's speed changes within a second."""
    turns: dict[str, list[Timing]] = {engine: [] for engine in engines}
    for _ in range(_TURNS):
        for engine, taken in turns.items():
            if not taken or sum(t.runs * t.seconds for t in taken) + taken[-1].seconds < patience:
                taken.append(time(engine, patience / _TURNS))
    return {engine: min(taken, key=_SECONDS) for engine, taken in turns.items()}


def time_engines(time: _Timer, patience: float) -> tuple[dict[str, Timing], str]:
    """Also names the faster engine. Where auto seems too slow, both it and that one are timed again."""
    times = _in_turns(time, _ENGINES, patience)
    faster = min("cpu", "gpu", key=lambda name: times[name].seconds)
    if times["auto"].seconds > AUTO_SLOWDOWN * times[faster].seconds:
        for name, again in _in_turns(time, (faster, "auto"), patience).items():
            times[name] = min(times[name], again, key=_SECONDS)
    return times, faster


class Engines:
    """A connection for each engine, so that what is not timed can run on all at once."""

    def __init__(self, connections: ExitStack) -> None:
        self._sessions = {name: connections.enter_context(connect()) for name in _ENGINES}
        for name, session in self._sessions.items():
            session.run("LOAD 'vibespatial'")
            session.use_engine(name, CORES)
            # Scans at the same time would start at different rows, and round a sum differently.
            session.run("SET synchronize_seqscans = off")
        self._gpu = self._sessions["gpu"]
        start_service(self._gpu)

    def _digests(self, workload: Workload) -> dict[str, list[str]]:
        query = f"SELECT count(*), sum(hash_record_extended(r, 0)) FROM ({workload.query} OFFSET 0) r"
        with ThreadPoolExecutor(len(self._sessions)) as pool:
            rows = pool.map(lambda session: session.run(query).rows[0], self._sessions.values())
        return dict(zip(self._sessions, rows, strict=True))

    def _time(self, workload: Workload, engine: str, patience: float) -> Timing:
        """All on one connection: what its allocator has kept from earlier work can be worth a third."""
        self._gpu.use_engine(engine, CORES)
        timing = time_ours(self._gpu, workload, patience)
        self._gpu.use_engine("gpu", CORES)
        return timing

    def _rounding(self, job: Float32) -> tuple[int, int]:
        """The numbers of values compared, and of those that are too far from the exact ones."""
        compared, mismatches = self._gpu.run(
            f"SELECT count(*), count(*) FILTER (WHERE (abs(x - y) <= ({job.tolerance})) IS NOT TRUE) FROM"
            f" (SELECT unnest(({job.rounded})) AS x, unnest(({job.exact})) AS y LIMIT {_ROUNDED_VALUES}) r"
        ).rows[0]
        return int(compared), int(mismatches)

    def against_each_other(self, workload: Workload, cores: int, patience: float) -> Iterator[Result]:
        """The cores are those for parallel workers. The GPU's result comes first."""
        for session in self._sessions.values():
            session.use_workers(workload.workers(cores))
        # First, so that every engine is warm when it is timed.
        digests = self._digests(workload)
        floor = best_of(self._gpu, workload.floor, patience=patience / 4).seconds
        times, faster = time_engines(partial(self._time, workload), patience)
        work = workload.describe(self._gpu)
        for name, peer, target in (("gpu", "cpu", workload.over_cpu), ("auto", faster, 1 / AUTO_SLOWDOWN)):
            rows = int(digests["cpu"][0])
            mismatches = 0 if rows > 0 and digests[name] == digests["cpu"] else max(rows, 1)
            other = Peer(peer, times[peer].seconds, rows, mismatches)
            yield Result(workload.name, work, name, times[name], other, floor, target)

    def against_all(self, workload: Workload, scale: float) -> Iterator[Result]:
        if workload.postgis:
            self._gpu.run(workload.postgis.setup)
        gpu, auto = self.against_each_other(workload, CORES, PATIENCE_SECONDS)
        yield from (gpu, auto)
        if job := workload.float32:
            rounded = time_ours(self._gpu, replace(workload, query=job.rounded), PATIENCE_SECONDS / 2)
            cpu = Peer("cpu", gpu.peer.seconds, *self._rounding(job))
            yield replace(gpu, variant="float32", ours=rounded, peer=cpu, target=None)
        if workload.postgis:
            target = workload.postgis.gpu_targets.get(against_postgis.release(self._gpu), 1)
            yield replace(
                gpu, peer=against_postgis.measure(self._gpu, workload.postgis, CORES), target=target
            )
        if workload.kd_tree and against_scipy.is_installed():
            tree = against_scipy.measure(workload, workload.kd_tree, scale, "gpu", CORES)
            yield replace(gpu, peer=tree, target=workload.kd_tree.target)
