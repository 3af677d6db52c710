"""Measures the CPU engine against peers that have as many cores."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import against_postgis
import against_scipy
from result import Peer, Result
from session import Session, connect
from timing import PATIENCE_SECONDS, best_of, time_ours
from workload import Workload

_NEAR_FLOOR = 1.5


def connect_without_avx512(session: Session, connections: ExitStack) -> Session | None:
    if "SIMD AVX3" not in session.value("SELECT VS_Version()"):
        print("AVX2 is not timed apart: the engine uses no AVX-512 here.")
        return None
    narrow = connections.enter_context(connect("-c vibespatial.enable_avx512=off"))
    if "SIMD AVX2" not in (version := narrow.value("SELECT VS_Version()")):
        raise SystemExit(f"Without AVX-512 this is still {version}")
    narrow.use_one_core()
    return narrow


def measure(
    session: Session, workload: Workload, scale: float, cores: int, narrow: Session | None
) -> Iterator[Result]:
    assert workload.postgis
    session.run(workload.postgis.setup)
    session.use_engine("cpu", cores)
    session.use_workers(workload.workers(cores))
    ours = time_ours(session, workload)
    floor = math.inf
    for workers in {0, cores - 1}:
        session.use_workers(workers)
        floor = min(floor, best_of(session, workload.floor, patience=PATIENCE_SECONDS / 4).seconds)
    narrow_time = time_ours(narrow, workload) if narrow else None

    postgis = against_postgis.measure(session, workload.postgis, cores)
    target = workload.postgis.targets.get(against_postgis.release(session), 1)
    result = Result(workload.name, workload.describe(session), "cpu", ours, postgis, floor, target)
    is_halved = cores > 1 and target > 1
    yield replace(result, target=target / 2, near_floor=_NEAR_FLOOR) if is_halved else result

    if narrow_time:
        # The peer's time is the same, so half of the ratio is twice the time.
        wide = Peer("AVX-512", ours.seconds, 1, int(narrow_time.rows != ours.rows))
        yield replace(result, variant="avx2", ours=narrow_time, peer=wide, target=0.5)
    if workload.kd_tree and against_scipy.is_installed():
        tree = against_scipy.measure(workload, workload.kd_tree, scale, "cpu", cores)
        yield replace(result, peer=tree, target=None)
