"""The programs under examples, run as a user would, against answers from arithmetic."""

import importlib.util
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from psql import Connection

EXAMPLES = Path(__file__).parents[2] / "examples"
# The files are in degrees. They are laid out in metres, from this point of UTM zone 33.
SRID, EAST, NORTH = 32633, 400_000, 5_000_000
# How far north each road has moved. They run east for 1 km, and lie 1 km apart.
MOVES = [10, 20, 80]
# The clients are the system's. A server from conda-forge brings its own PROJ, and a GDAL without PostgreSQL.
CLIENT = {name: value for name, value in os.environ.items() if name != "PROJ_DATA"}
CLIENT["PATH"] = os.defpath + os.pathsep + CLIENT["PATH"]


def needs(*modules: str) -> pytest.MarkDecorator:
    missing = [name for name in modules if not importlib.util.find_spec(name)]
    return pytest.mark.skipif(bool(missing), reason=f"Python lacks {', '.join(missing)}")


def run(database: str, *command: object) -> str:
    return subprocess.check_output(list(map(str, command)), env=CLIENT | {"PGDATABASE": database}, text=True)


def add_layer(package: Path, layer: str, kind: str, shapes: dict[str, list]) -> None:
    features = [
        {"type": "Feature", "properties": {"Name": name}, "geometry": {"type": kind, "coordinates": shape}}
        for name, shape in shapes.items()
    ]
    source = package.with_name(f"{layer}.geojson")
    source.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    subprocess.check_call(
        [
            "ogr2ogr",
            "-append",
            "-f",
            "GPKG",
            "-s_srs",
            f"EPSG:{SRID}",
            "-t_srs",
            "EPSG:4326",
            package,
            source,
        ],
        env=CLIENT,
    )


def eastwards(north: int, *easts: int) -> list[list[int]]:
    """Z rises steeply, so that it would show in any distance."""
    return [[EAST + east, NORTH + north, east + north] for east in easts]


@pytest.fixture(scope="module")
def roads(database: str, tmp_path_factory: pytest.TempPathFactory) -> str:
    """The database, after a GeoPackage has been loaded."""
    if not shutil.which("ogr2ogr", path=os.defpath):
        pytest.skip("the system has no ogr2ogr")
    package = tmp_path_factory.mktemp("roads") / "roads.gpkg"
    # An old road's parts are out of order. A new one runs the other way, and has other vertices.
    old = {
        f"old {i}": [eastwards(1000 * i, 600, 1000), eastwards(1000 * i, 0, 600)] for i in range(len(MOVES))
    }
    new = {f"new {i}": [eastwards(1000 * i + move, 1000, 123, 0)] for i, move in enumerate(MOVES)}
    add_layer(package, "Old_Roads", "MultiLineString", old)
    add_layer(package, "New_Roads", "MultiLineString", dict(reversed(new.items())))
    run(database, EXAMPLES / "load_geopackage.sh", package, SRID)
    return database


def test_ogr2ogr_loads_what_the_other_examples_expect(roads: str, sql: Connection) -> None:
    described = "SELECT id, name, GeometryType(geom), ST_NDims(geom), ST_SRID(geom), round(ST_Length(geom))"
    assert sql.run(f"{described} FROM old_roads WHERE id = 1") == f"1|old 0|MULTILINESTRING|3|{SRID}|1000"


def test_psql_finds_how_far_roads_moved(roads: str) -> None:
    output = run(
        roads, "psql", "-XAt", "-vON_ERROR_STOP=1", "-vtolerance=50", "-f", EXAMPLES / "moved_roads.sql"
    )
    rows = [line.split("|") for line in output.splitlines()]
    assert [row[:2] for row in rows] == [["old 0", "new 0"], ["old 1", "new 1"], ["old 2", ""]]
    for (*_, moved), move in zip(rows[:2], MOVES, strict=False):
        # A sample is at most half a step of 5 m along the road from one of the other's.
        assert move <= float(moved) <= round(math.hypot(move, 2.5), 1)


@needs("psycopg", "shapely")
def test_psycopg_binds_objects_lists_and_wkb(database: str) -> None:
    # Lines of two vertices are as far apart as their farther ends.
    matrix = [[5.0, 38.0], [math.sqrt(5**2 + 52**2), 13.0]]
    assert run(database, sys.executable, EXAMPLES / "bound_parameters.py").splitlines() == [
        "within 5: True widest gap: [(3.0, 4.0), (0.0, 0.0)]",
        f"matrix: {matrix}",
        "trip 101 follows coast within 5.0",
        "trip 102 follows hills within 13.0",
        "nearest: 30 at 5.0",
    ]


@needs("psycopg", "geopandas")
def test_geopandas_sends_a_frame_and_gets_one_back(roads: str, tmp_path: Path) -> None:
    places = {"beside": [EAST + 500, NORTH + 1100], "beyond": [EAST + 1030, NORTH + 50]}
    add_layer(tmp_path / "places.gpkg", "places", "Point", places)
    result = tmp_path / "result.geojson"
    run(roads, sys.executable, EXAMPLES / "nearest_roads.py", tmp_path / "places.gpkg", result)

    written = json.loads(result.read_text())
    assert written["crs"]["properties"]["name"].endswith(str(SRID))
    found = {
        feature["properties"]["Name"]: (
            feature["properties"]["road"],
            round(feature["properties"]["distance"], 3),
            [[round(value, 3) for value in end] for end in feature["geometry"]["coordinates"]],
        )
        for feature in written["features"]
    }
    assert found == {
        "beside": ("new 1", 80, [places["beside"], [EAST + 500, NORTH + 1020]]),
        "beyond": ("new 0", 50, [places["beyond"], [EAST + 1000, NORTH + 10]]),
    }
