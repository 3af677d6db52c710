"""Joins as PostGIS's users write them: with the plan node, without it, and in other systems."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import against_systems
from curve_join_workloads import TRACKS
from point_workloads import POINTS, PROBES, gist_index
from public_workloads import CITIES, COUNTRIES
from result import Peer, Result
from session import Session
from shape_workloads import BUILDINGS, ROADS, ZONES
from tables import Table
from timing import best_of
from track_workloads import TRIPS, cpa_within, index_in_time

# Ours may take at most half the time of each system outside the database.
_OVER_OTHERS = 2

SITES = replace(
    BUILDINGS, name="sites", columns=f"{BUILDINGS.columns}, (5 + id % 46)::float8 AS reach, id % 20 AS kind"
)
POINTS_ON_GLOBE, PROBES_ON_GLOBE = (
    Table(
        f"{table.name}_in_degrees",
        table.size,
        f"ST_Transform(dwelling(id + {first}, scale), 4326)::geography AS geom",
    )
    for table, first in ((POINTS, 0), (PROBES, 1_000_000_000))
)


@dataclass(frozen=True)
class Job:
    name: str
    work: str
    a: Table
    b: Table
    condition: str
    target: float
    # It gives one row of whole numbers.
    form: str = "SELECT count(*), sum(b.id) FROM {a} a JOIN {b} b ON {on}"
    # The condition, as a predicate of Shapely's STRtree.
    predicate: tuple[str, float | None] | None = None
    # Whether DuckDB and SedonaDB mean the same by the query.
    is_portable: bool = True
    # The same question for them, if they would not understand that query.
    other_form: str | None = None
    # Makes the index that PostGIS needs on a table.
    index: Callable[[Table], str] = gist_index
    # The query takes one in so many rows of side a.
    one_in: int = 1

    @property
    def tables(self) -> tuple[Table, ...]:
        return self.a, self.b

    @property
    def query(self) -> str:
        return self.query_with()

    def query_with(self, a: str = "", b: str = "") -> str:
        """With a subquery in place of a table."""
        return self.form.format(a=a or self.a.name, b=b or self.b.name, on=self.condition)

    @property
    def floor(self) -> str:
        """Only reads the rows of each side."""
        sides = [table for side, table in (("{a}", self.a), ("{b}", self.b)) if side in self.form]
        rows = " UNION ALL ".join(f"SELECT geom FROM {table.name}" for table in sides)
        return f"SELECT count(geom) FROM ({rows}) sides"

    def describe(self, session: Session) -> str:
        return self.work.format(*(f"{int(session.value(table.count)):,}" for table in self.tables))

    @property
    def other_query(self) -> str:
        return self.other_form.format(a=self.a.name, b=self.b.name) if self.other_form else self.query


_MEET = "ST_Intersects(a.geom, b.geom)"
_EXISTS = "SELECT count(*), sum(a.id) FROM {a} a WHERE EXISTS (SELECT 1 FROM {b} b WHERE {on})"
_COUNTS = (
    "SELECT count(*), sum(id * n)"
    " FROM (SELECT a.id, count(b.id) AS n FROM {a} a LEFT JOIN {b} b ON {on} GROUP BY a.id) counts"
)


_ORDER = "ORDER BY b.geom <-> a.geom"
LATERAL = "SELECT count(*), {sum} FROM {{a}} a {join} LATERAL (SELECT {found} FROM {{b}} b {{on}}) n ON true"
_KNN = "SELECT count(*), {sum} FROM {{a}} a JOIN {{b}} b ON ST_KNN(a.geom, b.geom, {k}, false)"


def near(distance: float | str) -> str:
    return f"ST_DWithin(a.geom, b.geom, {distance})"


JOBS = [
    Job(
        "points_in_zones", "{0} points in {1} zones", PROBES, ZONES, _MEET, 15, predicate=("intersects", None)
    ),
    Job(
        "count_per_zone",
        "for each of {0} zones, how many of {1} points",
        ZONES,
        PROBES,
        "ST_Contains(a.geom, b.geom)",
        12,
        _COUNTS,
    ),
    Job(
        "cities_in_countries",
        "{0} towns in {1} countries",
        CITIES,
        COUNTRIES,
        "ST_Within(a.geom, b.geom)",
        25,
        predicate=("within", None),
    ),
    Job(
        "buildings_in_zones",
        "{0} buildings that one of {1} zones covers",
        BUILDINGS,
        ZONES,
        "ST_CoveredBy(a.geom, b.geom)",
        8,
        predicate=("covered_by", None),
    ),
    Job(
        "overlapping_buildings",
        "pairs of {0} buildings that meet",
        BUILDINGS,
        BUILDINGS,
        f"{_MEET} AND a.id < b.id",
        12,
        predicate=("intersects", None),
    ),
    Job(
        "roads_through_zones",
        "{0} roads through {1} zones",
        ROADS,
        ZONES,
        _MEET,
        8,
        predicate=("intersects", None),
    ),
    Job(
        "points_near_roads",
        "{0} points within 10 m of {1} roads",
        PROBES,
        ROADS,
        near(10),
        8,
        predicate=("dwithin", 10),
    ),
    Job(
        "buildings_near_roads",
        "{0} buildings within 20 m of {1} roads",
        BUILDINGS,
        ROADS,
        near(20),
        10,
        predicate=("dwithin", 20),
    ),
    Job("radius_by_row", "{1} points within 5 to 50 m of {0} buildings", SITES, POINTS, near("a.reach"), 10),
    Job(
        "radius_in_metres",
        "{0} × {1} `geography` points within 35 m",
        PROBES_ON_GLOBE,
        POINTS_ON_GLOBE,
        near(35),
        20,
        is_portable=False,
    ),
    Job("any_near", "`EXISTS`, {0} × {1} points within 35 m", PROBES, POINTS, near(35), 25, _EXISTS),
    Job(
        "none_near",
        "`NOT EXISTS`, {0} points within 50 m of {1} roads",
        PROBES,
        ROADS,
        near(50),
        25,
        _EXISTS.replace("EXISTS", "NOT EXISTS"),
    ),
    Job(
        "nearest_point",
        "`LATERAL`, the nearest of {1} points to each of {0}",
        PROBES,
        POINTS,
        f"{_ORDER} LIMIT 1",
        50,
        LATERAL.format(sum="sum(n.id)", join="JOIN", found="b.id"),
        predicate=("nearest", None),
        other_form=_KNN.format(sum="sum(b.id)", k=1),
    ),
    Job(
        "nearest_road",
        "a subquery, the nearest of {1} roads to each of {0} points",
        PROBES,
        ROADS,
        f"{_ORDER} LIMIT 1",
        25,
        "SELECT count(*), sum((SELECT b.id FROM {b} b {on})) FROM {a} a",
        predicate=("nearest", None),
        other_form=_KNN.format(sum="sum(b.id)", k=1),
    ),
    Job(
        "nearest_5_buildings",
        "the distances of the 5 nearest of {1} buildings to each of {0} points",
        PROBES,
        BUILDINGS,
        f"{_ORDER} LIMIT 5",
        12,
        LATERAL.format(sum="round(sum(d))", join="JOIN", found="ST_Distance(b.geom, a.geom) AS d"),
        other_form=_KNN.format(sum="round(sum(ST_Distance(a.geom, b.geom)))", k=5),
    ),
    Job(
        "nearest_of_its_kind",
        "for each of {0} buildings, the nearest other of its kind",
        SITES,
        SITES,
        f"WHERE b.kind = a.kind AND b.id <> a.id {_ORDER} LIMIT 1",
        30,
        LATERAL.format(sum="round(sum(d))", join="LEFT JOIN", found="b.geom <-> a.geom AS d"),
        is_portable=False,
    ),
    Job(
        "same_route",
        "`ST_HausdorffDistance` below 60 m, one in 500 of {0} tracks against all",
        TRACKS,
        TRACKS,
        "a.geom && b.geom AND ST_HausdorffDistance(a.geom, b.geom) < 60 AND a.id < b.id AND a.id % 500 = 0",
        30,
        is_portable=False,
        one_in=500,
    ),
    Job(
        "encounters",
        "`ST_CPAWithin` 20 m, one in 20 of {0} trips against all",
        TRIPS,
        TRIPS,
        f"{cpa_within(20)} AND a.id < b.id WHERE a.id % 20 = 0",
        60,
        is_portable=False,
        index=index_in_time,
        one_in=20,
    ),
]

# Against the scan of the whole table, which is what the usual plan does.
ONE_VALUE = [
    Job(
        f"most_alike/{metric}",
        f"the 10 of {{0}} tracks that are nearest to one by `{metric}`",
        TRACKS,
        TRACKS,
        f"VS_Distance(geom, (SELECT geom FROM tracks WHERE id = 7 LIMIT 1), '{metric}')",
        30,
        "SELECT count(*), sum(id) FROM (SELECT id FROM {a} a ORDER BY {on} LIMIT 10) alike",
        is_portable=False,
    )
    for metric in ("hausdorff", "frechet", "dtw")
]


def measure(session: Session, job: Job) -> list[Result]:
    for table in job.tables:
        session.run(job.index(table))
    session.run("LOAD 'vibespatial'; SET vibespatial.enable_join = off")
    session.use_one_core()
    usual = best_of(session, job.query)
    session.run("RESET vibespatial.enable_join")
    ours = best_of(session, job.query)
    work = job.describe(session)
    postgis = Peer("PostGIS", usual.seconds, 1, int(usual.rows != ours.rows))
    results = [Result(job.name, work, "cpu", ours, postgis, target=job.target)]

    answer = [int(number) for number in ours.rows[0]]
    others = against_systems.in_sql(session, job.tables, job.other_query, answer) if job.is_portable else []
    if job.predicate:
        others += against_systems.in_shapely(
            session, job.tables, *job.predicate, "a.id < b.id" in job.condition, answer
        )
    return results + [Result(job.name, work, "cpu", ours, peer, target=_OVER_OTHERS) for peer in others]
