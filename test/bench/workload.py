"""What a workload is: a job, our query for it, and how its peers do it."""

from dataclasses import dataclass, field
from enum import Enum, auto

from session import Session
from tables import Table


def in_part(column: str) -> str:
    """Holds for one id in :every. For an equality the planner would expect too few rows to start workers."""
    return f"({column} + :every / 2 + 1) % :every < 1"


class Form(Enum):
    """How a query calls us. A batch brings its own threads, and the others use parallel workers."""

    SCALAR = auto()
    BATCH = auto()
    PLAN_NODE = auto()


@dataclass(frozen=True)
class Postgis:
    # Both give rows of (key, value). PostGIS's are stored as `theirs` before ours are asked for.
    query: str
    ours: str
    # Counts the keys of the whole job. With it, PostGIS's queries use :every and may do only a part.
    keys: str = ""
    # Gives the share of the job that `theirs` holds, where that is not its share of the keys.
    share: str = ""
    # What to time, where storing the rows is not small beside the job.
    timed: str = ""
    # Makes the indexes and functions that PostGIS needs. It may run more than once.
    setup: str = ""
    # The ratios to reach on one core and on the GPU, by the release of PostGIS, where they are more than 1.
    targets: dict[str, float] = field(default_factory=dict)
    gpu_targets: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class KdTree:
    """A count of neighbours among the workload's last table, or its k nearest for each row of the first."""

    radius: float
    k: int | None = None
    dims: int = 2
    target: float | None = None


@dataclass(frozen=True)
class Float32:
    # Both give one array.
    rounded: str
    exact: str
    # Gives the error that is allowed.
    tolerance: str


@dataclass(frozen=True)
class Workload:
    name: str
    # The job in words. {0}, {1} are the numbers of rows of the tables.
    work: str
    tables: tuple[Table, ...]
    query: str
    # The aggregates over the query's rows that are timed.
    summary: str
    # Only reads the input and returns about as many rows.
    floor: str
    form: Form = Form.BATCH
    postgis: Postgis | None = None
    kd_tree: KdTree | None = None
    float32: Float32 | None = None
    # The GPU engine's ratio to reach against the CPU engine.
    over_cpu: float | None = None

    @property
    def timed(self) -> str:
        return f"SELECT {self.summary} FROM ({self.query}) r"

    def describe(self, session: Session) -> str:
        return self.work.format(*(f"{int(session.value(table.count)):,}" for table in self.tables))

    def workers(self, cores: int) -> int:
        return 0 if self.form is Form.BATCH else cores - 1
