"""Draws the hot spots of GeoNames' cities by DBSCAN and by CLUE, as SVG on the standard output.

Usage: scripts/with-server python3 test/bench/hot_spots.py CITIES.csv

The file has a header and the columns id, country, name and geom, a point in longitude and latitude as WKT.
"""

import colorsys
import sys
from collections import defaultdict

from session import Session, connect
from svg import document, text

# North-west and central Europe, in the metres of EPSG:3035.
_WEST, _SOUTH, _EAST, _NORTH = 3_650_000, 2_650_000, 4_550_000, 3_400_000
_METRES_A_PIXEL = 1600
_WIDTH, _HEIGHT = (_EAST - _WEST) // _METRES_A_PIXEL, (_NORTH - _SOUTH) // _METRES_A_PIXEL
_MARGIN, _TITLE, _CREDIT = 12, 36, 28

_CALLS = (
    "ST_ClusterDBSCAN(geom, 15000, 15)",
    "VS_ClusterCLUE(geom, 15000, 8, seed_distance => 50000)",
)


def _load(session: Session, path: str) -> None:
    session.run(
        "CREATE EXTENSION vibespatial CASCADE;"
        "CREATE TABLE cities (id int, country text, name text, geom geometry);\n"
        f"\\copy cities FROM '{path}' CSV HEADER\n"
        "CREATE TABLE towns AS SELECT id, ST_Transform(ST_SetSRID(geom, 4326), 3035) AS geom"
        " FROM cities WHERE geom && ST_MakeEnvelope(-5, 43, 20, 57)"
    )


def _colour(place: int) -> str:
    """Steps of the golden angle keep the hues of the largest clusters apart."""
    channels = colorsys.hls_to_rgb((0.58 + 0.382 * place) % 1, 0.34 + 0.08 * (place % 3), 0.8)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def _dots(dots: list[str], colour: str) -> str:
    """Without smoothing, a PNG of them is far smaller."""
    style = 'stroke-width="3" stroke-linecap="round" shape-rendering="crispEdges"'
    return f'<path d="{"".join(dots)}" stroke="{colour}" {style}/>'


def _panel(session: Session, call: str, left: int) -> str:
    rows = session.run(
        f"SELECT ST_X(geom), ST_Y(geom), c FROM (SELECT geom, {call} OVER (ORDER BY id) AS c FROM towns) t"
        f" WHERE geom && ST_MakeEnvelope({_WEST}, {_SOUTH}, {_EAST}, {_NORTH}, 3035)"
    ).rows
    clusters: defaultdict[str, list[str]] = defaultdict(list)
    for east, north, cluster in rows:
        x, y = (float(east) - _WEST) / _METRES_A_PIXEL, (_NORTH - float(north)) / _METRES_A_PIXEL
        clusters[cluster].append(f"M{x:.0f}.5 {y:.0f}.5h0")
    strays = _dots(clusters.pop("", []), "#d8d8d8")
    by_size = sorted(clusters.values(), key=len, reverse=True)
    return (
        f'<text x="{left}" y="{_TITLE - 12}" font-size="14">{call}: {len(by_size)} clusters</text>'
        f'<svg x="{left}" y="{_TITLE}" width="{_WIDTH}" height="{_HEIGHT}">{strays}'
        + "".join(_dots(dots, _colour(place)) for place, dots in enumerate(by_size))
        + f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="none" stroke="#999"/></svg>'
    )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with connect() as session:
        _load(session, sys.argv[1])
        panels = [_panel(session, call, _MARGIN + i * (_WIDTH + _MARGIN)) for i, call in enumerate(_CALLS)]
    width, height = 2 * _WIDTH + 3 * _MARGIN, _TITLE + _HEIGHT + _CREDIT
    credit = (
        "Towns between Paris and Berlin; grey ones are in no cluster."
        " Data: GeoNames (geonames.org), CC BY 4.0."
    )
    print(document(complex(width, height), [*panels, text(complex(_MARGIN, height - 9), credit, 12)]))


if __name__ == "__main__":
    main()
