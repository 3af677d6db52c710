"""Passes Python's values to vibespatial through psycopg 3. The PG* variables name the database."""

import psycopg
from psycopg.types import TypeInfo
from psycopg.types.shapely import register_shapely
from shapely.geometry import LineString

ROUTES = {"coast": LineString([(0, 0), (100, 0)]), "hills": LineString([(0, 40), (100, 40)])}
TRIPS = [LineString([(3, 4), (100, 2)]), LineString([(0, 41), (105, 52)])]


def main() -> None:
    with psycopg.connect() as db:
        geometry = TypeInfo.fetch(db, "geometry")
        if geometry is None:
            raise SystemExit("The database needs CREATE EXTENSION vibespatial CASCADE.")
        register_shapely(geometry, db)

        # Shapely objects go as they are, and an int serves for a float8. A geometry comes back as an object.
        for is_near, gap in db.execute(
            "SELECT VS_FrechetWithin(%(trip)s, %(route)s, %(limit)s), VS_FrechetLine(%(trip)s, %(route)s)",
            {"trip": TRIPS[0], "route": ROUTES["coast"], "limit": 5},
        ):
            print("within 5:", is_near, "widest gap:", list(gap.coords))

        # Lists are arrays. One of strings has no type until it is cast. A matrix is a list of lists.
        wkt = [route.wkt for route in ROUTES.values()]
        for (matrix,) in db.execute("SELECT VS_FrechetMatrix(%s, %s::text[])", [TRIPS, wkt]):
            print("matrix:", matrix)

        # WKB needs a cast, since it could be geography as well. Ids keep their types.
        for trip, route, distance, _rank in db.execute(
            "SELECT * FROM VS_FrechetJoin(%s, %s::geometry[], %s::text[], %s, k => %s)",
            [[101, 102], [trip.wkb for trip in TRIPS], list(ROUTES), list(ROUTES.values()), 1],
        ):
            print("trip", trip, "follows", route, "within", distance)

        # The queries of a Query form have parameters of their own, which travel as text.
        kerb = "SELECT x, ST_Point(x, 0) FROM generate_series(0, $1, 10) x"
        door = "SELECT 1, ST_Point($2, 4)"
        for _door, x, distance, _rank, _group in db.execute(
            "SELECT * FROM VS_DistanceJoinQuery(%s, %s, k => 1, params => %s::text[])",
            [door, kerb, [100, 33]],
        ):
            print("nearest:", x, "at", distance)


if __name__ == "__main__":
    main()
