"""Plain SQL joins, which the planner gives to VibeSpatialJoin or leaves alone."""

from against_postgis import Workload
from curve_join_workloads import TRACKS
from plan_node import Overhead
from point_workloads import POINTS, PROBES, gist_index

_RADIUS_JOIN = "FROM probes q JOIN points p ON ST_DWithin(q.geom, p.geom, 35)"
_SUMS = "SELECT count(*), sum(p.id)"


def _left_alone(name: str, query: str, repeats: int) -> Overhead:
    setup = f"{gist_index(POINTS)}; CREATE INDEX IF NOT EXISTS probes_id ON probes (id)"
    setup += "; CREATE TABLE IF NOT EXISTS few AS TABLE points LIMIT 8; ANALYZE few"
    return Overhead(f"library_loaded/{name}", (POINTS, PROBES), setup, query, None, 1.1, repeats)


AGAINST_POSTGIS = [
    Workload(
        name="radius_join",
        tables=(POINTS, PROBES),
        setup=gist_index(POINTS),
        ours=f"SELECT q.id, sum(p.id + 1) {_RADIUS_JOIN} GROUP BY q.id",
        ours_timed=f"{_SUMS} {_RADIUS_JOIN}",
        postgis=f"SELECT q.id, sum(p.id + 1) {_RADIUS_JOIN} GROUP BY q.id",
        postgis_timed=f"{_SUMS} {_RADIUS_JOIN}",
        floor="SELECT sum(ST_X(geom)) FROM (SELECT geom FROM probes UNION ALL SELECT geom FROM points) s",
        targets={"3.3": 8, "3.6": 8},
    )
]

OVERHEADS = [
    Overhead(
        "within_join",
        (TRACKS,),
        "",
        "SELECT count(*), sum(b.id) FROM tracks a"
        " JOIN tracks b ON VS_FrechetWithin(a.geom, b.geom, 60) AND a.id < b.id",
        "SELECT count(*), sum(b_id)"
        " FROM VS_FrechetJoinQuery('SELECT id, geom FROM tracks', 'SELECT id, geom FROM tracks', 60)"
        " WHERE a_id < b_id",
        1.5,
    ),
    _left_alone("small_join", f"{_SUMS} FROM few q JOIN few p ON ST_DWithin(q.geom, p.geom, 35)", 200),
    _left_alone("one_row", f"{_SUMS} {_RADIUS_JOIN} WHERE q.id = 7", 200),
    _left_alone("selective_filter", f"{_SUMS} {_RADIUS_JOIN} WHERE q.id < 500", 2),
    _left_alone("wider_filter", f"{_SUMS} {_RADIUS_JOIN} WHERE q.id < 5000", 1),
    _left_alone("limit_1", f"SELECT true {_RADIUS_JOIN} LIMIT 1", 200),
    _left_alone("equality_join", f"{_SUMS} FROM probes q JOIN few p USING (id)", 200),
]
