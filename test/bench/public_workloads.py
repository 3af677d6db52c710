"""The same jobs on public data, as dirty as it came. Curves are measured in the plane of their degrees."""

import os
from dataclasses import replace
from functools import cache
from unittest import SkipTest

from clue_workloads import against_dbscan
from curve_join_workloads import five_nearest, within
from curve_workloads import MEASURES, matrix
from plan_node_workloads import radius_join
from point_workloads import count, nearest_8
from public_data import SHAPE_FILES, SHAPE_TYPES, load_tables
from shape_workloads import near
from tables import Table
from track_workloads import approach
from workload import KdTree, Workload


@cache
def load() -> bool:
    """Whether the data is there."""
    try:
        files = {f"public_{name}": file for name, file in SHAPE_FILES.items()}
        load_tables(os.environ["PGDATABASE"], files, SHAPE_TYPES)
    except SkipTest as absence:
        print(f"The workloads on public data are left out: {absence}.")
        return False
    return True


def _curves(name: str) -> Table:
    return Table(name, None, "geom", fillfactor=10, source=f"public_{name}")


STORMS, VESSELS = _curves("storms"), _curves("vessels")
COARSE, FINE = _curves("borders_50m"), _curves("borders_10m")
CITIES = Table("cities", None, "geom::geometry(Point, 4326)", source="public_cities")
CITIES_ON_GLOBE = replace(CITIES, name="cities_on_globe", columns="geom::geography")
COUNTRIES = Table("countries", None, "ST_SetSRID(geom, 4326) AS geom", source="public_countries")
LIDAR = Table("lidar", None, "geom::geometry(PointZ, 2994)", source="public_lidar")
VOYAGES = replace(_curves("voyages"), columns="ST_Transform(geom, 32618) AS geom")


def _on_curves(name: str, work: str, a: Table, b: Table, degrees: float) -> list[Workload]:
    return [
        *(matrix(measure, f"{name}/{measure.lower()}_matrix", work, a, b) for measure in MEASURES),
        *(
            within(measure, f"{name}/{measure.lower()}_join", f"{work}, within {degrees}°", a, b, degrees)
            for measure in MEASURES
        ),
    ]


ON_THE_CPU = [
    *_on_curves("storms", "{0} × {1} hurricane tracks", STORMS, STORMS, 3),
    five_nearest("storms/frechet_top_5", "the five most alike for each of {0} hurricanes", STORMS),
    *_on_curves("vessels", "{0} × {1} AIS tracks", VESSELS, VESSELS, 0.02),
    approach(
        "voyages/approach_join", "{0} voyages that come within 50 m at one time", VOYAGES, 50, target=100
    ),
    *_on_curves("borders", "{0} coarse × {1} fine borders", COARSE, FINE, 0.1),
    count("cities/neighbor_count", "{0} towns on the spheroid, others within 5 km", CITIES_ON_GLOBE, 5000),
    radius_join("cities/radius_join", "`ST_DWithin`, {0} × {1} towns within 0.05°", CITIES, CITIES, 0.05),
    replace(
        nearest_8("cities/nearest_8_within", "{0} towns, 8 nearest within 1°", CITIES, CITIES, 1),
        kd_tree=KdTree(1, k=8),
    ),
    near("cities_in_countries", "{0} towns in {1} countries", CITIES, COUNTRIES),
    against_dbscan("cities/clue", "{0} towns, a radius of 0.1°", CITIES, 0.1),
    replace(
        count("lidar/neighbor_count", "{0} points in 3D, others within 5 ft", LIDAR, 5, dims=3),
        kd_tree=KdTree(5, dims=3),
    ),
    replace(
        nearest_8(
            "lidar/nearest_8_within", "{0} points in 3D, 8 nearest within 5 ft", LIDAR, LIDAR, 5, dims=3
        ),
        kd_tree=KdTree(5, k=8, dims=3),
    ),
]
