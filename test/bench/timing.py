"""How a query is timed, and what can be known of where its time and memory went."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from session import Session
from workload import Form, Workload

MOST_RUNS = 9
# No run starts that would end after this long, so a slow query runs once.
PATIENCE_SECONDS = 1.0

STAGES = ("gather", "transfer", "compute", "return")


@dataclass(frozen=True)
class Timing:
    seconds: float
    runs: int = 1
    rows: list[list[str]] = field(default_factory=list)
    # The rest is only known of our own queries.
    engine: str = ""
    stage_seconds: dict[str, float] = field(default_factory=dict)
    peak_bytes: int | None = None
    allowed_bytes: int = 0
    workers: int | None = None


def _run_once(session: Session, sql: str, is_batch: bool) -> Timing:
    answer = session.run(sql)
    if not is_batch:
        return Timing(answer.seconds, rows=answer.rows)
    call = json.loads(session.value("SELECT to_json(c) FROM vs_last_call c"))
    stages = {stage: call[f"{stage}_ms"] / 1000 for stage in STAGES}
    return Timing(answer.seconds, 1, answer.rows, call["engine"], stages, call["peak_bytes"])


def best_of(
    session: Session, sql: str, *, is_batch: bool = False, patience: float = PATIENCE_SECONDS
) -> Timing:
    runs = [_run_once(session, sql, is_batch)]
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) + runs[-1].seconds < patience:
        runs.append(_run_once(session, sql, is_batch))
    return replace(min(runs, key=lambda run: run.seconds), runs=len(runs))


def best_of_calls(work: Callable[[], Any]) -> tuple[float, Any]:
    """The best time of a peer that runs in this process, and its answer."""
    runs: list[float] = []
    while len(runs) < MOST_RUNS and sum(runs + runs[-1:]) < PATIENCE_SECONDS:
        start = time.perf_counter()
        answer = work()
        runs.append(time.perf_counter() - start)
    return min(runs), answer


def _private_bytes(process: Path, total: str) -> int:
    """Leaves out the shared buffers and the libraries."""
    kilobytes = dict(re.findall(r"(\w+):\s+(\d+) kB", (process / "status").read_text()))
    return 1024 * (int(kilobytes[total]) - int(kilobytes["RssShmem"]) - int(kilobytes["RssFile"]))


@contextmanager
def _growth(session: Session) -> Iterator[list[int]]:
    """Afterwards, holds how far the backend's memory rose meanwhile, if the system tells."""
    process = Path("/proc", session.value("SELECT pg_backend_pid()"))
    before = None
    growth: list[int] = []
    with suppress(OSError, KeyError):
        (process / "clear_refs").write_text("5")  # Resets the high-water mark.
        before = _private_bytes(process, "VmRSS")
    yield growth
    if before is not None:
        growth.append(max(0, _private_bytes(process, "VmHWM") - before))


def with_plan_node(session: Session, sql: str, timing: Timing) -> Timing:
    plan = "\n".join(line for [line] in session.run(f"EXPLAIN (ANALYZE, TIMING OFF) {sql}").rows)
    timing = replace(timing, workers=max(map(int, re.findall(r"Workers Launched: (\d+)", plan)), default=0))
    node = re.search(r"Engine: (cpu|gpu|index)(?:.*?Peak Memory: (\d+))?", plan, re.DOTALL)
    if not node:
        return replace(timing, engine="PostGIS, by the plan node's choice")
    return replace(timing, engine=node[1], peak_bytes=1024 * int(node[2]) if node[2] else None)


def time_ours(session: Session, workload: Workload, patience: float = PATIENCE_SECONDS) -> Timing:
    """A batch reports on itself, and the plan node through EXPLAIN. Memory is also watched from outside."""
    with _growth(session) as growth:
        timing = best_of(session, workload.timed, is_batch=workload.form is Form.BATCH, patience=patience)
    if workload.form is Form.PLAN_NODE:
        timing = with_plan_node(session, workload.timed, timing)
    if growth:
        timing = replace(timing, peak_bytes=max(growth[0], timing.peak_bytes or 0))
    allowed = session.value("SELECT pg_size_bytes(current_setting('vibespatial.work_mem'))")
    return replace(timing, allowed_bytes=int(allowed))
