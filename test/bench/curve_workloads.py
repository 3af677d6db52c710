"""Curve distances, row by row and in batches."""

from against_cpu import GpuWorkload
from against_postgis import Workload
from tables import HARD_PAIRS, LARGE_SAMPLE, LONG_PAIRS, PAIRS, SAMPLE, SCRIBBLES, Table


def _all_tracks(table: Table) -> str:
    return f"(SELECT array_agg(geom ORDER BY id) AS tracks, count(*)::int AS n FROM {table.name}) batch"


def _float32_tolerance(table: Table, column: str) -> str:
    """A millionth of the diagonal of the box around all pairs."""
    return f"SELECT 1e-6 * ST_Length(ST_BoundingDiagonal(ST_Extent({column}))) FROM {table.name}"


def _row_by_row(measure: str, name: str, table: Table, targets: dict[str, float], every: int = 1) -> Workload:
    return Workload(
        name=f"{measure}_{name}",
        tables=(table,),
        ours=f"SELECT id, VS_{measure}Distance(a, b) FROM {table.name}",
        postgis=f"SELECT id, ST_{measure}Distance(a, b) FROM {table.name} WHERE id % {every} = 0",
        floor=f"SELECT sum(ST_NPoints(a) + ST_NPoints(b)) FROM {table.name}",
        targets=targets,
        postgis_does_part=every > 1,
    )


def _matrix(measure: str, targets: dict[str, float], every: int) -> Workload:
    matrix = f"VS_{measure}Matrix(tracks, tracks)"
    batch = _all_tracks(SAMPLE)
    return Workload(
        name=f"{measure}_matrix",
        tables=(SAMPLE,),
        ours=f"SELECT generate_series(0, n * n - 1), unnest({matrix}) FROM {batch}",
        ours_timed=f"SELECT sum(d) FROM (SELECT unnest({matrix}) AS d FROM {batch}) cells",
        # Diagonal stripes take an equal share of every track, and of every worker's pages.
        postgis=f"SELECT a.id * {SAMPLE.rows(1)} + b.id, ST_{measure}Distance(a.geom, b.geom)"
        f" FROM sample a, sample b WHERE (a.id + b.id) % {every} = 1",
        floor=f"SELECT sum(d) FROM (SELECT unnest(array_fill(0::float8, ARRAY[n, cardinality(tracks)])) AS d"
        f" FROM {batch}) cells",
        targets=targets,
        postgis_does_part=True,
        is_batch=True,
    )


def _gpu_matrix(measure: str) -> GpuWorkload:
    batch = _all_tracks(LARGE_SAMPLE)
    return GpuWorkload(
        name=f"{measure}_matrix",
        tables=(LARGE_SAMPLE,),
        query=f"SELECT VS_{measure}Matrix(tracks, tracks, float32 => {{float32}}) FROM {batch}",
        floor=f"SELECT cardinality(tracks) FROM {batch}",
        tolerance=_float32_tolerance(LARGE_SAMPLE, "geom"),
        target=5,
    )


def _gpu_scribbles(measure: str) -> GpuWorkload:
    return GpuWorkload(
        name=f"{measure}_scribbles",
        tables=(SCRIBBLES,),
        query=f"SELECT VS_{measure}Pairwise(array_agg(a), array_agg(b), float32 => {{float32}})"
        " FROM scribbles",
        floor="SELECT cardinality(array_agg(a)) + cardinality(array_agg(b)) FROM scribbles",
        tolerance=_float32_tolerance(SCRIBBLES, "a"),
        target=5,
    )


AGAINST_POSTGIS = [
    _row_by_row("hausdorff", "pairs", PAIRS, {"3.3": 70, "3.6": 40}),
    _row_by_row("frechet", "pairs", PAIRS, {"3.3": 350, "3.6": 35}),
    _row_by_row("hausdorff", "long", LONG_PAIRS, {"3.3": 1000, "3.6": 900}),
    _row_by_row("frechet", "long", LONG_PAIRS, {"3.3": 2000, "3.6": 600}, every=5),
    *(_row_by_row("hausdorff", f"hard/{pair.name}", pair, {"3.3": 10}) for pair in HARD_PAIRS),
    *(_row_by_row("frechet", f"hard/{pair.name}", pair, {"3.3": 150}) for pair in HARD_PAIRS),
    _matrix("hausdorff", {"3.3": 250, "3.6": 150}, every=10),
    _matrix("frechet", {"3.3": 600, "3.6": 1000}, every=40),
]

ON_THE_GPU = [
    _gpu_matrix("hausdorff"),
    _gpu_matrix("frechet"),
    _gpu_scribbles("hausdorff"),
    _gpu_scribbles("frechet"),
]
