"""CLUE clustering, beside DBSCAN at the same radius."""

from against_postgis import Workload
from point_workloads import POINTS, WITH_PILE
from rows_against_cpu import RowsWorkload
from tables import Table


def _floor(table: Table, window: str = "") -> str:
    return f"SELECT sum(c) FROM (SELECT count(geom) OVER ({window}) AS c FROM {table.name}) r"


def _against_dbscan(name: str, table: Table, window: str = "", target: float | None = None) -> Workload:
    """The two find different clusters, so what is compared is which points they take for dense.

    With 5 points in reach, its own included, a point is a core point of DBSCAN and has a density of 3.
    Every core point is in a cluster, and so is every point of that density.
    """
    clue = f"VS_ClusterCLUE(geom, 100, 3) OVER ({window})"
    dbscan = f"ST_ClusterDBSCAN(geom, 100, 5) OVER ({window})"
    is_core = f"VS_NeighborCount(geom, 100) OVER ({window}) >= 4"

    def clustered_cores(call: str) -> str:
        rows = f"SELECT {call} AS c, {is_core} AS is_core FROM {table.name}"
        return f"SELECT 1, count(c) FROM ({rows}) r WHERE is_core"

    return Workload(
        name=name,
        tables=(table,),
        ours=clustered_cores(clue),
        ours_timed=f"SELECT count(c) FROM (SELECT {clue} AS c FROM {table.name}) r",
        postgis=clustered_cores(dbscan),
        postgis_timed=f"SELECT count(c) FROM (SELECT {dbscan} AS c FROM {table.name}) r",
        floor=_floor(table, window),
        targets={"3.3": target, "3.6": target} if target else {},
        is_batch=True,
    )


def _on_gpu(name: str, arguments: str) -> RowsWorkload:
    return RowsWorkload(
        name=name,
        tables=(POINTS,),
        query=f"SELECT id, VS_ClusterCLUE(geom, {arguments}) OVER () AS c FROM {POINTS.name}",
        summary="count(c)",
        floor=_floor(POINTS),
        target=2,
    )


AGAINST_POSTGIS = [
    _against_dbscan("clue", POINTS, target=2.5),
    _against_dbscan("skewed_clue/one_place", WITH_PILE),
    _against_dbscan("skewed_clue/tiny_partitions", POINTS, "PARTITION BY id / 20"),
]

ON_THE_GPU = [
    _on_gpu("clue_1000/flat", "1000, 100"),
    _on_gpu("clue_1000/gaussian", "1000, 100, kernel => 'gaussian', kernel_args => '{500,1}'"),
]
