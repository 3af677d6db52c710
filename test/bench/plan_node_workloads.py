"""Plain SQL joins, which the planner gives to VibeSpatialJoin or leaves alone."""

from dataclasses import replace

from curve_join_workloads import TRACKS
from plan_node import Overhead
from point_workloads import POINTS, PROBES, gist_index, on_both_releases
from tables import Table
from workload import Form, Postgis, Workload, in_part

_RADIUS_JOIN = "FROM probes q JOIN points p ON ST_DWithin(q.geom, p.geom, 35)"
_SUMS = "SELECT count(*), sum(p.id)"


def _left_alone(name: str, query: str, repeats: int) -> Overhead:
    setup = f"{gist_index(POINTS)}; CREATE INDEX IF NOT EXISTS probes_id ON probes (id)"
    setup += "; CREATE TABLE IF NOT EXISTS few AS TABLE points LIMIT 8; ANALYZE few"
    work = "small joins, selective filters and `LIMIT 1`, against not loading the library"
    return Overhead(f"library_loaded/{name}", work, (POINTS, PROBES), setup, query, None, 1.1, repeats)


def radius_join(name: str, work: str, a: Table, b: Table, radius: float, target: float = 1) -> Workload:
    """The same SQL on both sides."""
    condition = f"ST_DWithin(q.geom, p.geom, {radius})"
    query = f"SELECT q.id AS a, p.id AS b FROM {a.name} q JOIN {b.name} p ON {condition}"
    postgis = Postgis(
        query=f"SELECT q.id, sum(p.id + 1) FROM {a.name} q LEFT JOIN {b.name} p ON {condition}"
        f" WHERE {in_part('q.id')} GROUP BY q.id",
        ours=f"SELECT a, sum(b + 1) FROM ({query}) r GROUP BY a",
        keys=a.count,
        timed=f"SELECT count(*), sum(b) FROM ({query}) r WHERE {in_part('a')}",
        setup=gist_index(b),
        targets=on_both_releases(target),
    )
    floor = f"SELECT sum(ST_X(geom)) FROM (SELECT geom FROM {a.name} UNION ALL SELECT geom FROM {b.name}) s"
    return Workload(name, work, (a, b), query, "count(*), sum(b)", floor, Form.PLAN_NODE, postgis)


ON_THE_CPU = [radius_join("radius_join", "`ST_DWithin`, {0} × {1} points within 35 m", PROBES, POINTS, 35, 8)]
ON_THE_GPU = [replace(workload, postgis=None) for workload in ON_THE_CPU]

OVERHEADS = [
    Overhead(
        "within_join",
        "a `VS_FrechetWithin` join against `VS_FrechetJoinQuery`",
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
