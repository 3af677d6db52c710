"""The curve functions on geography."""

from against_plane import Twin
from curve_join_workloads import DENSE, TRACKS
from curve_workloads import LARGE_SAMPLE, PAIRS


def _twins(measure: str, distance: float) -> list[Twin]:
    def join(arguments: str) -> str:
        side = "'SELECT id, geom FROM {table}'"
        return f"SELECT avg(distance) FROM VS_{measure}JoinQuery({side}, {side}, {arguments})"

    name = f"globe/{measure.lower()}"
    pairs = f"SELECT sum(VS_{measure}Distance(a, b)) FROM {{table}}"
    pairwise = f"SELECT VS_{measure}Pairwise(array_agg(a), array_agg(b)) AS d FROM {{table}}"
    tracks = "SELECT array_agg(geom ORDER BY id) AS v FROM {table}"
    matrix = f"SELECT VS_{measure}Matrix(v, v) AS d FROM ({tracks}) t"
    return [
        Twin(f"{name}_pairs", (PAIRS,), pairs, is_batch=False),
        Twin(f"{name}_pairwise", (PAIRS,), f"SELECT sum(x) FROM ({pairwise}) r, unnest(d) x"),
        Twin(f"{name}_matrix", (LARGE_SAMPLE,), f"SELECT sum(x) FROM ({matrix}) r, unnest(d[1:1][:]) x"),
        Twin(f"{name}_join", (TRACKS,), join(str(distance))),
        Twin(f"{name}_dense_top_5", (DENSE,), join("k => 5, exclude_same_id => true")),
    ]


TWINS = [*_twins("Hausdorff", 30), *_twins("Frechet", 60)]
