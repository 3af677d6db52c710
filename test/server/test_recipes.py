"""Each query of the README and the recipes gives what brute force in PostGIS and plain SQL gives."""

import re
from collections.abc import Iterator

import pytest

from conftest import fresh_database
from manual import ROOT, TABLES, examples
from node_checks import nodes, same_rows, usual_rows
from psql import Connection

RECIPES = [
    " ".join(statement.split()).removeprefix("EXPLAIN ")
    for page in ("README.md", "docs/recipes.md", "docs/nearest.md", "docs/clustering.md", "docs/planner.md")
    for example in examples(ROOT / page)
    if example.output is None
    for statement in re.sub("--.*", "", example.sql).split(";")
    if "SELECT" in statement
]

# Few enough rows to measure every pair, and some that a careless recipe trips on.
SETUP = """
DELETE FROM roads WHERE id > 8; DELETE FROM tracks WHERE road > 8;
DELETE FROM homes WHERE id > 500; DELETE FROM stops WHERE id > 300;
INSERT INTO homes VALUES (501, NULL, 2024, (SELECT geom FROM stops WHERE id = 1)), (502, 3, 2024, NULL);
CREATE INDEX ON tracks USING gist (geom);
UPDATE tracks SET geom = ST_Reverse(geom) WHERE id = 8;
-- A trip along a road of two vertices, beside another road that has many.
INSERT INTO roads VALUES (9, 'SRID=32633;LINESTRING(0 0, 1000 0)'),
                         (10, ST_Segmentize('SRID=32633;LINESTRING(0 50, 1000 50)'::geometry, 20));
INSERT INTO tracks VALUES (41, 9, 'SRID=32633;LINESTRING(0 2, 450 4, 1000 3)');

CREATE FUNCTION directed(a geometry, b geometry) RETURNS float8
RETURN (SELECT max(ST_Distance(geom, b)) FROM ST_DumpPoints(a));
CREATE FUNCTION warped(a geometry, b geometry) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    xs float8[] = ARRAY(SELECT ST_X(geom) FROM ST_DumpPoints(b));
    ys float8[] = ARRAY(SELECT ST_Y(geom) FROM ST_DumpPoints(b));
    above float8[] = 0::float8 || array_fill('Infinity'::float8, ARRAY[cardinality(xs)]);
    here float8[];
    x float8;
    y float8;
BEGIN
    FOR x, y IN SELECT ST_X(geom), ST_Y(geom) FROM ST_DumpPoints(a) LOOP
        here = '{Infinity}';
        FOR j IN 1..cardinality(xs) LOOP
            here[j + 1] = sqrt((x - xs[j]) ^ 2 + (y - ys[j]) ^ 2) + least(here[j], above[j], above[j + 1]);
        END LOOP;
        above = here;
    END LOOP;
    RETURN above[cardinality(above)];
END $$;
CREATE FUNCTION bits(a bytea, b bytea) RETURNS bigint
RETURN bit_count(('x' || encode(a, 'hex'))::varbit # ('x' || encode(b, 'hex'))::varbit)"""

DISTANCE = "ST_Distance(a.geom, b.geom)"
FRECHET = "ST_FrechetDistance(a.geom, b.geom)"
HASH_BITS = "bit_count((a.phash # b.phash)::bit(64))"
KEYPOINT_BITS = "bits(a.descr, b.descr)"


def join(a: str, b: str, distance: str, on: str = "true", k: int = 10**6, columns: str = "a_id, b_id") -> str:
    return f"""SELECT {columns} FROM (
        SELECT a.id AS a_id, b.id AS b_id, d,
               row_number() OVER (PARTITION BY a.id ORDER BY d, b.id) AS rank
        FROM {a} a, {b} b, LATERAL (SELECT {distance} AS d OFFSET 0) measured
        WHERE d IS NOT NULL AND {on}) pairs
        WHERE rank <= {k}"""


def clue(radius: int, least: int, seed: int, weight: str) -> str:
    """Gives `linked`, each home with its density and parent, and `members`, with their clusters."""
    return f"""WITH RECURSIVE
        weighted AS (SELECT id, geom, {weight} AS weight FROM homes WHERE (geom, {weight}) IS NOT NULL),
        dense AS MATERIALIZED (
            SELECT id, geom, (SELECT (a.weight + sum(weight)) / 2::float8
                              FROM weighted b WHERE {DISTANCE} <= {radius}) AS density
            FROM weighted a),
        linked AS MATERIALIZED (
            SELECT a.id, density, parent, d FROM dense a LEFT JOIN LATERAL (
                SELECT id AS parent, {DISTANCE} AS d FROM dense b
                WHERE {DISTANCE} <= CASE WHEN a.density >= {least} THEN {seed} ELSE {radius} END
                  AND (b.density, ST_X(b.geom)) > (a.density, ST_X(a.geom))
                ORDER BY d LIMIT 1) nearest ON true),
        members AS (
            SELECT id, row_number() OVER (ORDER BY id) - 1 AS cluster
            FROM linked WHERE parent IS NULL AND density >= {least}
            UNION ALL SELECT linked.id, cluster FROM members JOIN linked ON parent = members.id)"""


PAIR = "a_id, b_id, d"
ON_ITS_ROAD = "FROM tracks t JOIN roads r ON r.id = t.road"
OTHER = "a.id <> b.id"
STOPS_BY_CODE = "(SELECT code AS id, geom FROM stops)"
WARPED = "warped(a.geom, b.geom)"
CLUSTERS = "SELECT id, cluster FROM homes LEFT JOIN members USING (id)"
ROUTES = f"""
    WITH RECURSIVE near AS (SELECT a.id AS a, b.id AS b FROM tracks a, tracks b WHERE {FRECHET} <= 60),
    reached AS (SELECT a AS id, a AS core FROM near GROUP BY a HAVING count(*) >= 3
                UNION SELECT b, core FROM reached JOIN near ON a = id),
    members AS (SELECT id, dense_rank() OVER (ORDER BY min(core)) - 1 AS cluster FROM reached GROUP BY id)"""


def matches(k: int, columns: str) -> str:
    return join("keypoints", "keypoints", KEYPOINT_BITS, "a.image <> b.image", k, columns)


# By a piece of the recipe's text.
BRUTE_FORCE = {
    "s.geom, 35)": join("homes", "stops", DISTANCE, "d <= 35"),
    "a.id < b.id ORDER BY distance": join("tracks", "tracks", FRECHET, "a.id < b.id", columns=PAIR)
    + " ORDER BY d LIMIT 3",
    "s.id, h.id FROM stops s JOIN": join("stops", "homes", DISTANCE, "d <= 400"),
    "1000) GROUP BY s.id": f"SELECT id, (SELECT count(*) FROM homes b WHERE {DISTANCE} <= 1000) FROM stops a",
    "roads WHERE id = 1), 60)": join(
        "(SELECT * FROM roads WHERE id = 1)", "tracks", FRECHET, "d <= 60", columns="b_id"
    ),
    "ST_Intersects": join("stops", "parks", DISTANCE, "d = 0"),
    "ORDER BY r.geom <->": join("stops", "roads", DISTANCE, k=1),
    "ORDER BY ST_Distance(r.geom": join("stops", "roads", DISTANCE, k=1),
    "<-> h.geom, s.id LIMIT 3": join("homes", "stops", f"coalesce({DISTANCE}, 0)", k=3),
    "'dtw') LIMIT 5": join("tracks", "tracks", WARPED, OTHER, k=5),
    "'dtw') LIMIT 10": join("(SELECT * FROM tracks WHERE id = 7)", "tracks", WARPED, k=10, columns="b_id"),
    "VS_HausdorffPairwise": f"SELECT t.id, ST_HausdorffDistance(t.geom, r.geom) {ON_ITS_ROAD}",
    "'hausdorff directed'": f"SELECT t.id, directed(t.geom, r.geom) {ON_ITS_ROAD}",
    "'l1'": """SELECT h.id, s.id FROM homes h, stops s
               WHERE abs(ST_X(h.geom) - ST_X(s.geom)) + abs(ST_Y(h.geom) - ST_Y(s.geom)) <= 400""",
    "AS detour": f"""SELECT t.id, (SELECT ST_ShortestLine(geom, r.geom) FROM ST_DumpPoints(t.geom)
                                   ORDER BY ST_Distance(geom, r.geom) DESC LIMIT 1) {ON_ITS_ROAD}""",
    "VS_FrechetMatrix": f"""
        SELECT road, array_agg(id ORDER BY id),
               ARRAY(SELECT ARRAY(SELECT {FRECHET} FROM tracks b WHERE b.road = t.road ORDER BY id)
                     FROM tracks a WHERE a.road = t.road ORDER BY id)
        FROM tracks t GROUP BY road""",
    "b.id FROM tracks a JOIN": join("tracks", "tracks", FRECHET, "d <= 60 AND a.id < b.id"),
    "distance FROM tracks a JOIN tracks b ON VS_": join(
        "tracks", "tracks", FRECHET, "d <= 60 AND a.id < b.id", columns=PAIR
    ),
    "b.geom) LIMIT 5": join("tracks", "tracks", FRECHET, OTHER, k=5),
    "any_direction => true": join(
        "tracks",
        "tracks",
        f"least({FRECHET}, ST_FrechetDistance(a.geom, ST_Reverse(b.geom)))",
        "a.id = 7 AND b.id <> 7",
        k=3,
        columns="b_id, d",
    ),
    "partial": "SELECT id, road FROM tracks",
    "ST_Contains": f"SELECT id, (SELECT count(*) FROM homes b WHERE {DISTANCE} = 0) FROM parks a",
    "NOT EXISTS": "SELECT id FROM homes EXCEPT "
    + join("homes", "stops", DISTANCE, "d <= 400", columns="a_id"),
    "AS park, distance": join("stops", "parks", DISTANCE, k=1, columns=PAIR),
    "built > 2020": f"""SELECT id, b_id, d FROM homes
                        LEFT JOIN ({join("homes", STOPS_BY_CODE, DISTANCE, "d <= 400", k=1, columns=PAIR)}) j
                        ON a_id = id WHERE built > 2020""",
    "FROM cities": join(
        "cities",
        "cities",
        "ST_Distance(a.geom::geography, b.geom::geography)",
        "a.country <> b.country",
        k=1,
        columns=PAIR,
    ),
    "VS_NeighborCount(geom, 400) ": f"""
        SELECT id, (SELECT count(*) FROM homes b WHERE {OTHER} AND {DISTANCE} <= 400
                    HAVING a.geom IS NOT NULL) FROM homes a""",
    "FROM lidar": f"""SELECT id FROM lidar a
        WHERE (SELECT count(*) FROM lidar b WHERE {OTHER} AND ST_3DDistance(a.geom, b.geom) <= 5) < 8""",
    "AS served": f"""
        SELECT id, (SELECT coalesce(sum(residents), 0) FROM homes b WHERE {DISTANCE} <= 400) FROM stops a""",
    "FROM events": f"""
        SELECT id, (SELECT count(*) FROM events b WHERE {OTHER} AND a.station = b.station
                    AND (abs(a.hour - b.hour) <= 1 OR abs(a.hour - b.hour) >= 23)) FROM events a""",
    "eps => 60": f"{ROUTES} SELECT id, cluster FROM tracks LEFT JOIN members USING (id)",
    "percentile_disc": f"""SELECT percentile_disc('{{0.5,0.9,0.99}}'::float8[]) WITHIN GROUP (ORDER BY d)
                           FROM ({join("tracks", "tracks", FRECHET, OTHER, columns="*")}) j WHERE rank = 2""",
    "VS_Medoid": f"""{ROUTES}, routed AS (SELECT * FROM tracks JOIN members USING (id))
        SELECT DISTINCT ON (a.cluster) a.cluster, count(*), a.geom FROM routed a JOIN routed b USING (cluster)
        GROUP BY a.cluster, a.id, a.geom ORDER BY a.cluster, sum({FRECHET}), a.id""",
    "min_density => 10": f"{clue(200, 10, 200, '1')} {CLUSTERS}",
    "weight => residents": f"{clue(200, 20, 500, 'residents')} {CLUSTERS}",
    "VS_CLUEDetails": f"""{clue(200, 0, 10**9, "1")}
        SELECT id, density, d FROM homes LEFT JOIN linked USING (id)
        ORDER BY density * d DESC NULLS FIRST LIMIT 50""",
    "FROM photos": join("photos", "photos", HASH_BITS, "d <= 6 AND a.id < b.id", columns=PAIR),
    "b.image <> a.image": matches(1, PAIR),
    "cross_check": f"""WITH m AS ({matches(2, "*")})
        SELECT best.a_id, best.b_id, best.d FROM m best JOIN m second USING (a_id) JOIN keypoints ON id = a_id
        WHERE image = 'left' AND (best.rank, second.rank) = (1, 2) AND best.d < 0.75 * second.d
          AND (best.b_id, best.a_id, 1) IN (SELECT a_id, b_id, rank FROM m)""",
}


@pytest.fixture(scope="module")
def tables() -> Iterator[Connection]:
    with fresh_database("vibespatial_recipes") as name, Connection(name) as sql:
        sql.run(f"CREATE EXTENSION vibespatial CASCADE; SET jit = off; {TABLES.read_text()}; {SETUP}")
        yield sql


def rounded(sql: Connection, rows: list[str]) -> list[str]:
    """Sorted, with geometries as WKT and fractions to four decimals."""
    output = re.sub(
        r"\b0102[0-9A-F]{40,}", lambda line: sql.run(f"SELECT ST_AsText('{line[0]}')"), "\n".join(rows)
    )
    return sorted(re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.4f}", output).splitlines())


def ending(recipe: str) -> str:
    return recipe[-50:]


@pytest.mark.parametrize("recipe", RECIPES, ids=ending)
def test_a_recipe_equals_brute_force(tables: Connection, recipe: str) -> None:
    [brute_force] = [query for piece, query in BRUTE_FORCE.items() if piece in recipe]
    expected = rounded(tables, usual_rows(tables, brute_force))
    assert expected
    assert rounded(tables, same_rows(tables, recipe)) == expected


ACCELERATED = re.compile(r"LATERAL|EXISTS| ON (ST|VS)_|ORDER BY (ST|VS)_|WHERE id = 7\)")


@pytest.mark.parametrize("recipe", [recipe for recipe in RECIPES if ACCELERATED.search(recipe)], ids=ending)
def test_a_join_or_search_in_a_recipe_gets_our_node(tables: Connection, recipe: str) -> None:
    assert nodes(tables, recipe)


def test_some_stops_lie_in_a_park(tables: Connection) -> None:
    assert int(tables.run("SELECT count(*) FROM stops s JOIN parks p ON ST_Within(s.geom, p.geom)")) > 3


# PostGIS measures in a plane, and wants M to rise at every fix. This projection is of our sphere, and
# true to scale within 0.002% where the ships sail.
FLAT_TRIPS = """
CREATE TABLE flat AS
SELECT id, ship, ST_Transform(ST_RemoveRepeatedPoints(geog::geometry), '+proj=longlat +R=6371008.771',
                              '+proj=aeqd +lon_0=10.35 +lat_0=54.5 +R=6371008.771') AS geom
FROM trips;
CREATE TABLE apart AS
SELECT a.id AS a, b.id AS b,
       least(ST_FrechetDistance(a.geom, b.geom), ST_FrechetDistance(a.geom, ST_Reverse(b.geom))) AS d
FROM flat a, flat b"""


@pytest.fixture(scope="module")
def ships(tables: Connection) -> Connection:
    """Also has the tables that the page on tracks makes."""
    for example in examples(ROOT / "docs/tracks.md"):
        tables.run(example.sql)
    tables.run(FLAT_TRIPS)
    return tables


def test_each_fix_is_in_one_trip(ships: Connection) -> None:
    # Six ferries sail four times and one ship once, each time with 41 distinct fixes.
    assert ships.run("SELECT count(*), ST_NPoints(geom) FROM flat GROUP BY 2") == "25|41"


def test_the_routes_and_their_typical_trips_equal_brute_force(ships: Connection) -> None:
    brute_force = """
        WITH RECURSIVE near AS (SELECT a, b FROM apart WHERE d <= 500),
        reached AS (SELECT a AS id, a AS core FROM near GROUP BY a HAVING count(*) >= 3
                    UNION SELECT b, core FROM reached JOIN near ON a = id),
        members AS (SELECT id, min(core) AS route FROM reached GROUP BY id)
        SELECT DISTINCT ON (m.route) array_agg(b ORDER BY b), a
        FROM apart JOIN members m ON m.id = a JOIN members n ON n.id = b AND n.route = m.route
        GROUP BY m.route, a ORDER BY m.route, sum(d)"""
    found = """SELECT ARRAY(SELECT unnest(r.trips) ORDER BY 1), t.id
               FROM routes r JOIN trips t ON t.geog = r.typical WHERE route IS NOT NULL"""
    expected = usual_rows(ships, brute_force)
    assert len(expected) == 3
    assert usual_rows(ships, found) == expected


def test_the_meetings_are_at_the_closest_approaches_of_postgis(ships: Connection) -> None:
    closest = """(SELECT a.ship, b.ship AS other, ST_DistanceCPA(a.geom, b.geom) AS distance,
                         ST_ClosestPointOfApproach(a.geom, b.geom) AS m
                  FROM flat a JOIN flat b ON a.ship < b.ship AND ST_DistanceCPA(a.geom, b.geom) <= 300)"""
    # A ship sends a fix a minute, so one is within 30 s of any moment.
    matched = f"""SELECT count(*), count(c.ship), count(e.ship) FROM {closest} c FULL JOIN meetings e
                  ON (c.ship, c.other) = (e.ship, e.other) AND abs(c.distance - e.distance) < 0.05
                  AND m - extract(epoch FROM began) BETWEEN 0 AND seconds AND abs(ST_M(place) - m) <= 30"""
    assert usual_rows(ships, matched) == ["13|13|13"]
