"""How a query is timed, and what comes of a workload."""

import json
from dataclasses import dataclass
from typing import Any

from session import Session

MOST_RUNS = 9
# No new run starts after this long, so a slow query runs once.
PATIENCE_SECONDS = 1.5


@dataclass(frozen=True)
class Timing:
    seconds: float
    runs: int
    # The row of vs_last_call after the best run of a batch.
    last_call: dict[str, Any] | None = None


@dataclass(frozen=True)
class Result:
    name: str
    ours: Timing
    peer_name: str
    # For the whole job, also where the peer did only a part of it.
    peer_seconds: float
    peer_runs: int
    floor_seconds: float
    target: float | None
    is_met: bool | None
    compared: int
    mismatches: int
    note: str = ""

    @staticmethod
    def of(
        name: str,
        ours: Timing,
        peer_name: str,
        peer: Timing,
        floor: Timing,
        target: float | None,
        answers: tuple[int, int],
        note: str = "",
    ) -> "Result":
        """For a peer that did the whole job. The answers are the numbers compared and mismatched."""
        is_met = None if target is None else peer.seconds >= target * ours.seconds
        return Result(
            name, ours, peer_name, peer.seconds, peer.runs, floor.seconds, target, is_met, *answers, note
        )


def best_of(session: Session, sql: str, *, is_batch: bool = False, before_each: str = "") -> Timing:
    runs: list[tuple[float, dict[str, Any] | None]] = []
    while len(runs) < MOST_RUNS and sum(seconds for seconds, _ in runs) < PATIENCE_SECONDS:
        session.run(before_each)
        seconds = session.run(sql).seconds
        last_call = json.loads(session.value("SELECT to_json(c) FROM vs_last_call c")) if is_batch else None
        runs.append((seconds, last_call))
    seconds, last_call = min(runs, key=lambda run: run[0])
    return Timing(seconds, len(runs), last_call)
