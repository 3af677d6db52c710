"""Joins of points, lines and polygons by the distance between their nearest points."""

from dataclasses import replace

from point_workloads import PROBES, gist_index
from tables import Table
from workload import Postgis, Workload, in_part

ZONES = Table("zones", lambda scale: int(100 * scale**0.5) ** 2, "zone(id, scale) AS geom")
BUILDINGS = Table("buildings", lambda scale: 400_000 * scale, "building(id, scale) AS geom")
ROADS = Table("streets", lambda scale: 100_000 * scale, "road(id, scale) AS geom")


def _workload(name: str, work: str, a: Table, b: Table, options: str, theirs: str) -> Workload:
    """`theirs` joins the rows `b` of the second table to the rows `a` of the first."""
    query = f"SELECT * FROM VS_DistanceJoinQuery({a.side}, {b.side}, {options})"
    postgis = Postgis(
        query=f"SELECT a.id, sum(b.id + 1) FROM {a.name} a LEFT JOIN {theirs} WHERE {in_part('a.id')}"
        " GROUP BY a.id",
        ours=f"SELECT a_id, sum(b_id + 1) FROM ({query}) r GROUP BY a_id",
        keys=a.count,
        timed=f"SELECT count(*), sum(b.id) FROM {a.name} a JOIN {theirs} WHERE {in_part('a.id')}",
        setup=f"{gist_index(a)}; {gist_index(b)}",
    )
    floor = f"SELECT count(geom) + (SELECT count(geom) FROM {b.name}) FROM {a.name}"
    return Workload(name, work, (a, b), query, "count(*), sum(b_id)", floor, postgis=postgis)


def near(name: str, work: str, a: Table, b: Table, distance: float = 0) -> Workload:
    condition = f"ST_DWithin(a.geom, b.geom, {distance})" if distance else "ST_Intersects(a.geom, b.geom)"
    return _workload(name, work, a, b, str(distance), f"{b.name} b ON {condition}")


def nearest(name: str, work: str, a: Table, b: Table) -> Workload:
    search = f"LATERAL (SELECT id FROM {b.name} ORDER BY geom <-> a.geom LIMIT 1) b ON true"
    return _workload(name, work, a, b, "k => 1", search)


def _count_per_zone() -> Workload:
    join = f"VS_DistanceJoinQuery({PROBES.side}, {ZONES.side}, 0)"
    query = (
        f"SELECT id, coalesce(n, 0) AS n FROM {ZONES.name}"
        f" LEFT JOIN (SELECT b_id AS id, count(*) AS n FROM {join} GROUP BY b_id) counts USING (id)"
    )
    pairs = near("count_per_zone", "for each of {0} zones, how many of {1} points", ZONES, PROBES)
    assert pairs.postgis
    theirs = (
        f"SELECT a.id, count(b.id) FROM {ZONES.name} a LEFT JOIN {PROBES.name} b"
        f" ON ST_Contains(a.geom, b.geom) WHERE {in_part('a.id')} GROUP BY a.id"
    )
    postgis = replace(pairs.postgis, query=theirs, ours=query, timed="")
    return replace(pairs, query=query, summary="count(*), sum(id * n)", postgis=postgis)


ON_THE_CPU = [
    near("points_in_zones", "{0} points in {1} zones of 200 vertices", PROBES, ZONES),
    near("zones_over_points", "the same, with the points as side `b`", ZONES, PROBES),
    _count_per_zone(),
    near("buildings_in_zones", "{0} buildings and the {1} zones that they meet", BUILDINGS, ZONES),
    near("overlapping_buildings", "{0} buildings that meet each other", BUILDINGS, BUILDINGS),
    near("roads_through_zones", "{0} roads of 16 vertices and the {1} zones that they meet", ROADS, ZONES),
    near("points_near_roads", "{0} points within 10 m of {1} roads", PROBES, ROADS, 10),
    near("buildings_near_roads", "{0} buildings within 20 m of {1} roads", BUILDINGS, ROADS, 20),
    nearest("nearest_road", "the nearest of {1} roads for each of {0} points", PROBES, ROADS),
]

ON_THE_GPU = [replace(workload, postgis=None) for workload in ON_THE_CPU]
