"""DBSCAN, beside PostGIS's and beside our own join at the same distance."""

from dataclasses import dataclass

from curve_join_workloads import TRACKS
from point_workloads import POINTS, WITH_PILE, on_both_releases, window_floor
from result import Peer, Result
from session import Session
from shape_workloads import BUILDINGS
from tables import Table
from timing import best_of
from workload import Postgis, Workload


def cluster_rows(call: str, table: Table, window: str = "") -> str:
    return f"SELECT id, {call} OVER ({window}) AS c FROM {table.name}"


def beside_dbscan(
    name: str, work: str, table: Table, eps: float, *, ours: str, verdict: str, window: str, target: float
) -> Workload:
    """`verdict` is what is compared of a row, from its cluster `c` and `is_core`, with 5 rows for a core."""
    theirs = f"ST_ClusterDBSCAN(geom, {eps}, 5)"

    def verdicts(call: str) -> str:
        is_core = f"VS_NeighborCount(geom, {eps}) OVER ({window}) >= 4"
        rows = f"SELECT id, {call} OVER ({window}) AS c, {is_core} AS is_core FROM {table.name}"
        return f"SELECT id, {verdict} FROM ({rows}) r"

    postgis = Postgis(
        query=verdicts(theirs),
        ours=verdicts(ours),
        timed=f"SELECT count(c) FROM ({cluster_rows(theirs, table, window)}) r",
        targets=on_both_releases(target),
    )
    query, floor = cluster_rows(ours, table, window), window_floor(table, window)
    return Workload(name, work, (table,), query, "count(c)", floor, postgis=postgis)


def against_postgis(
    name: str, work: str, table: Table, eps: float, *, window: str = "", target: float = 1
) -> Workload:
    """A core row gives its cluster's first core row, and any other row only whether it is noise."""
    ours = f"VS_ClusterDBSCAN(geom, {eps}, 5)"
    first = f"min(id) FILTER (WHERE is_core) OVER ({f'{window},' if window else 'PARTITION BY'} c)"
    verdict = f"CASE WHEN is_core THEN {first} WHEN c IS NULL THEN -1 ELSE -2 END"
    return beside_dbscan(name, work, table, eps, ours=ours, verdict=verdict, window=window, target=target)


ON_THE_CPU = [
    against_postgis("dbscan_points", "{0} points, 5 within 100 m", POINTS, 100, target=4),
    against_postgis("dbscan_buildings", "{0} buildings, 5 within 20 m", BUILDINGS, 20, target=2),
    against_postgis("skewed_dbscan/one_place", "{0} points, 20,000 in one place", WITH_PILE, 100),
    against_postgis(
        "skewed_dbscan/tiny_partitions",
        "{0} points in partitions of 20",
        POINTS,
        100,
        window="PARTITION BY id / 20",
    ),
]

ON_THE_GPU = [
    Workload(
        "dbscan_1000",
        "{0} points, 1,000 within 1,000 m",
        (POINTS,),
        cluster_rows("VS_ClusterDBSCAN(geom, 1000, 1000)", POINTS),
        "count(c), max(c)",
        window_floor(POINTS),
    )
]


@dataclass(frozen=True)
class BesideJoin:
    name: str
    metric: str
    eps: float
    tables: tuple[Table]


BESIDE_JOINS = [BesideJoin("dbscan_tracks", "frechet", 60, (TRACKS,))]


def measure(session: Session, job: BesideJoin) -> Result:
    """With 2 rows for a core, those in a cluster are the ones that the join matches with another."""
    [table] = job.tables
    session.use_one_core()
    clusters = cluster_rows(f"VS_ClusterDBSCAN(geom, {job.eps}, 2, '{job.metric}')", table)
    join = f"VS_DistanceJoinQuery({table.side}, {table.side}, {job.eps}, metric => '{job.metric}')"
    ours = best_of(session, f"SELECT count(c) FROM ({clusters}) r", is_batch=True)
    theirs = best_of(session, f"SELECT count(*) FILTER (WHERE rank = 2) FROM {join}", is_batch=True)
    peer = Peer("the join", theirs.seconds, 1, int(ours.rows != theirs.rows))
    work = f"DBSCAN of {int(session.value(table.count)):,} tracks by `{job.metric}` at {job.eps} m"
    return Result(job.name, work, "cpu", ours, peer, target=1 / 2)
