"""Usage: nearest_roads.py PLACES RESULT

Reads points from a file with GeoPandas, finds the nearest of the table new_roads for each, and writes their
attributes with the line to that road. The PG* variables name the database.
"""

import sys
import warnings

import geopandas
import psycopg

# The frame is bound as arrays, so it needs no table. WKB has no SRID.
NEAREST = """
WITH places AS (
    SELECT id, ST_GeomFromWKB(wkb, %(srid)s) AS geom
    FROM unnest(%(ids)s::bigint[], %(wkb)s::bytea[]) p(id, wkb))
SELECT p.id, r.name AS road, distance, ST_ShortestLine(p.geom, r.geom) AS geom
FROM places p, LATERAL (
    SELECT name, geom, ST_Distance(geom, p.geom) AS distance FROM new_roads ORDER BY distance LIMIT 1) r"""


def main(source: str, result: str) -> None:
    # pandas would rather have SQLAlchemy, but only needs a cursor to read.
    warnings.filterwarnings("ignore", "pandas only supports SQLAlchemy")
    with psycopg.connect() as db:
        # The query calls only PostGIS. Any role can load vibespatial this way.
        db.execute("SELECT VS_Version()")
        [(srid,)] = db.execute("SELECT ST_SRID(geom) FROM new_roads LIMIT 1")
        places = geopandas.read_file(source).to_crs(epsg=srid)
        # psycopg binds lists, not NumPy's arrays or numbers.
        params = {"srid": srid, "ids": places.index.tolist(), "wkb": places.geometry.to_wkb().tolist()}
        lines = geopandas.read_postgis(NEAREST, db, params=params, index_col="id")
    lines.join(places.drop(columns="geometry")).to_file(result, index=False)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
