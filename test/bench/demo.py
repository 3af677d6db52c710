"""Runs a join before and after LOAD, and compares tracks with ST_ and with VS_."""

import argparse
import json
import sys
from pathlib import Path

from report import format_ratio, format_time
from session import CORES, Session, connect
from tables import Table, generate, prepare_database

JOIN = """\
SELECT count(*), sum(s.id) FROM homes h JOIN stops s ON ST_DWithin(h.geom, s.geom, 35)"""

MOST_ALIKE = """\
SELECT a.id, b.id, ST_FrechetDistance(a.geom, b.geom) AS distance
FROM tracks a JOIN tracks b ON a.id < b.id
ORDER BY distance, 1, 2 LIMIT 3"""


def make_tables(points: int, tracks: int) -> None:
    with connect() as session:
        prepare_database(session)
        print(session.value("SELECT VS_Version()"))
        # The land grows with the number of points. Routes start within 7 km, so that they cross.
        homes = Table("homes", lambda _: points, "dwelling(id, scale) AS geom")
        stops = Table("stops", lambda _: points, "dwelling(id + 1000000000, scale) AS geom")
        two_a_route = Table("tracks", lambda _: tracks, "track(5 * id, 0.02) AS geom", fillfactor=10)
        generate([homes, stops, two_a_route], points / 2_000_000)
        session.run("CREATE INDEX ON homes USING gist (geom); CREATE INDEX ON stops USING gist (geom)")


def compare(session: Session, query: str, change: str, changed_query: str) -> list[list[str]]:
    """Shows and times a query, and then the changed one. It gives their rows, which must be the same."""
    print(f"\n{query};")
    theirs = session.run(query)
    print(f"-- PostGIS: {format_time(theirs.seconds)}\n")
    if change:
        print(f"{change};")
        session.run(change)
    print(f"{changed_query};")
    ours = session.run(changed_query)
    speedup = format_ratio(theirs.seconds / ours.seconds)
    print(f"-- vibespatial: {format_time(ours.seconds)}, {speedup} as fast\n")
    if ours.rows != theirs.rows:
        sys.exit(f"The answers differ.\nPostGIS: {theirs.rows}\nvibespatial: {ours.rows}")
    return ours.rows


def load_the_library(session: Session, points: int) -> None:
    print(f"\n1. Load the library. Which of {points:,} homes and stops, both indexed, lie within 35 m?")
    [[pairs, _]] = compare(session, JOIN, "LOAD 'vibespatial'", JOIN)
    if "VibeSpatialJoin" not in str(session.run(f"EXPLAIN {JOIN}").rows):
        sys.exit("The planner did not use vibespatial's join.")
    print(f"Both find {int(pairs):,} pairs.")


def replace_st_with_vs(session: Session, tracks: int) -> list[tuple[int, int, float]]:
    print(f"\n2. Replace ST_ with VS_. Which of {tracks} GPS tracks are the most alike?")
    rows = compare(session, MOST_ALIKE, "", MOST_ALIKE.replace("ST_", "VS_"))
    print("Both give the same answer, to the last bit:")
    for a, b, distance in rows:
        print(f"  tracks {a} and {b}, {float(distance):.1f} m apart")
    return [(int(a), int(b), float(distance)) for a, b, distance in rows]


def draw_matches(session: Session, matches: list[tuple[int, int, float]], file: Path) -> None:
    # Only the picture needs matplotlib.
    from picture import Match, draw

    shapes = session.run("SELECT ST_AsGeoJSON(geom) FROM tracks ORDER BY id").rows
    draw([json.loads(shape)["coordinates"] for [shape] in shapes], [Match(*match) for match in matches], file)
    print(f"The picture is {file}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--points", type=int, default=100_000)
    parser.add_argument("--tracks", type=int, default=80)
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    if options.points < 1000 or options.tracks < 2:
        parser.error("needs at least 1000 points and 2 tracks")

    make_tables(options.points, options.tracks)
    # A new connection has not loaded the library. PostGIS is loaded before the clock starts.
    with connect() as session:
        session.run("SELECT postgis_lib_version()")
        session.use_workers(CORES - 1)
        print(f"Each query may use {CORES} cores.")
        load_the_library(session, options.points)
        matches = replace_st_with_vs(session, options.tracks)
        if options.picture:
            draw_matches(session, matches, options.picture)


if __name__ == "__main__":
    main()
