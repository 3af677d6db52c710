"""What comes of setting one of our times against a peer's, and the file that keeps it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from timing import Timing

# In place of a peer's name, for a job that ended in an error.
FAILED = "failed"


@dataclass(frozen=True)
class Peer:
    name: str
    # For the whole job, also where the peer did only a part of it.
    seconds: float
    # The numbers of values that were compared with ours, and that showed a fault.
    compared: int
    mismatches: int
    note: str = ""
    was_stopped: bool = False
    # With this, memory is compared instead of time.
    peak_bytes: int | None = None


@dataclass(frozen=True)
class Result:
    name: str
    work: str
    # cpu, avx2, gpu, float32, auto or memory.
    variant: str
    ours: Timing
    peer: Peer
    floor_seconds: float | None = None
    target: float | None = None
    # A time within this many floors meets the target too.
    near_floor: float = 0

    @property
    def ratio(self) -> float:
        if self.peer.peak_bytes and self.ours.peak_bytes:
            return self.peer.peak_bytes / self.ours.peak_bytes
        return self.peer.seconds / self.ours.seconds

    @property
    def floors(self) -> float:
        return self.ours.seconds / self.floor_seconds if self.floor_seconds else float("nan")

    @property
    def is_met(self) -> bool | None:
        return None if self.target is None else self.ratio >= self.target or self.floors <= self.near_floor

    @property
    def exceeds_memory(self) -> bool:
        return 0 < self.ours.allowed_bytes < (self.ours.peak_bytes or 0)

    @property
    def is_fault(self) -> bool:
        return self.peer.mismatches > 0 or self.exceeds_memory


@dataclass(frozen=True)
class Record:
    """One line of the file. Each is whole, so a run that is cut off keeps what it has."""

    mode: str
    machine: dict[str, str]
    result: Result

    def append_to(self, file: Path) -> None:
        with file.open("a", encoding="utf-8") as lines:
            print(json.dumps(asdict(self)), file=lines)

    @staticmethod
    def parse(line: str) -> "Record":
        record = json.loads(line)
        result = record["result"]
        result |= {"ours": Timing(**result["ours"]), "peer": Peer(**result["peer"])}
        return Record(record["mode"], record["machine"], Result(**result))
