-- A scalar keeps its arguments from row to row. Nothing that changes between rows may be missed.
\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

-- In the row, compressed and out of line; lines of one size that differ only in their last vertex.
CREATE TEMP TABLE lines AS
SELECT row_number() OVER () AS id, ST_AddPoint(line, ST_Point(0, 5000 + lift)) AS geom
FROM unnest(ARRAY[track(1, 20), ST_Segmentize('LINESTRING(0 0,1024 0)'::geometry, 1), track(2, 2000)]) line,
     generate_series(1, 2) lift;

SELECT count(*) AS pairs, bool_and(VS_HausdorffDistance(a, b, densify) = ST_HausdorffDistance(a, b, densify)) AS hausdorff,
       bool_and(VS_FrechetDistance(b, a, densify) = ST_FrechetDistance(b, a, densify)) AS frechet
FROM (SELECT geom AS a, track(i / 2, 5) AS b, densify
      FROM lines, unnest('{1,0.5}'::float8[]) densify, generate_series(2, 7) i ORDER BY densify, id, i) pairs;

-- One expression of a function serves many calls, and outlives their errors.
CREATE FUNCTION pg_temp.attempt(a geometry, b geometry) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN VS_HausdorffDistance(a, b);
EXCEPTION WHEN data_exception THEN
  RETURN SQLERRM;
END $$;
SELECT b, pg_temp.attempt('POINT(0 0)', b::geometry)
FROM unnest(ARRAY['POINT(3 4)', 'POINT(3 4)', 'POINT(NaN 4)', 'POINT(NaN 4)', 'POINT(3 4)', 'SRID=3857;POINT(3 4)',
                  'POINT EMPTY', 'POINT(3 4)', 'POINT(6 8)']) b;
