\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

-- PostGIS's own reading of a geometry: its parts as 2D points and lines.
CREATE FUNCTION pg_temp.parts(geom geometry) RETURNS geometry
RETURN (SELECT ST_Collect(CASE WHEN ST_NPoints(run) = 1 THEN ST_PointN(run, 1) ELSE run END ORDER BY member, ring)
        FROM (SELECT m.path AS member, p.path[:cardinality(p.path) - 1] AS ring,
                     ST_LineFromMultiPoint(ST_Collect(ST_Force2D(p.geom) ORDER BY p.path)) AS run
              FROM ST_Dump(geom) m, ST_DumpPoints(m.geom) p GROUP BY 1, 2) runs);

-- 0 if both have the same samples in the same order. The midpoints show where parts end.
CREATE FUNCTION pg_temp.mismatch(a geometry, b geometry) RETURNS float8
RETURN greatest(VS_FrechetDistance(a, b, 0.5), (VS_FrechetPairwise(ARRAY[a], ARRAY[b], 0.5))[1]);

CREATE TEMP TABLE types (id serial, geom geometry);
INSERT INTO types (geom) VALUES
  ('POINT(1 2)'),
  ('LINESTRING(0 0,3 1)'),
  ('LINESTRING(0 0,3 1,4 7,9 2,8 8,1 9,5 5,2 6)'),
  ('POLYGON((0 0,9 0,9 9,0 0))'),
  ('POLYGON((0 0,9 0,9 9,0 0),(5 1,7 1,7 3,5 1))'),
  ('POLYGON((0 0,9 0,9 9,0 0),(5 1,7 1,7 3,5 1),(8 4,8 6,7 5,8 4))'),
  ('MULTIPOINT(1 2)'),
  ('MULTIPOINT(1 2,8 3,4 9)'),
  ('MULTILINESTRING((0 0,3 1),EMPTY,(7 7,9 2,4 4))'),
  ('MULTIPOLYGON(((0 0,4 0,4 4,0 0)),((5 0,9 0,9 9,5 0),(7 1,8 1,8 3,7 1)))'),
  ('GEOMETRYCOLLECTION(POINT(9 9),GEOMETRYCOLLECTION(LINESTRING EMPTY,MULTIPOINT(1 1,2 5)),POLYGON((0 0,4 0,4 4,0 0)))'),
  ('TRIANGLE((0 0,6 0,0 8,0 0))'),
  ('TIN(((0 0,6 0,0 6,0 0)),((6 0,6 6,0 6,6 0)))'),
  ('CIRCULARSTRING(0 0,4 3,9 1,12 -4,7 -6)'),
  ('CIRCULARSTRING(0 0,1 1,2 2)'),
  ('COMPOUNDCURVE((-3 0,0 0),CIRCULARSTRING(0 0,4 3,9 1),(9 1,9 -5,2 -5))'),
  ('CURVEPOLYGON(COMPOUNDCURVE(CIRCULARSTRING(0 0,4 5,9 0),(9 0,0 0)),(3 1,5 1,4 2,3 1))'),
  ('MULTICURVE((0 0,5 5),CIRCULARSTRING(4 0,4 4,8 5))'),
  ('MULTISURFACE(CURVEPOLYGON(CIRCULARSTRING(0 0,4 1,5 5,1 4,0 0)),((10 10,14 12,11 10,10 10)))');

SELECT id, GeometryType(geom) AS type, ST_NPoints(parts) AS vertices,
       every(pg_temp.mismatch(variant, parts) <= CASE WHEN ST_HasArc(geom) THEN 1e-12 ELSE 0 END) AS as_postgis
FROM types, pg_temp.parts(ST_CurveToLine(geom)) parts,
     unnest(ARRAY[geom, ST_Force3DZ(geom, 50), ST_Force3DM(geom, 60), ST_Force4D(geom, 'NaN', 1e300),
                  postgis_addbbox(geom), postgis_dropbbox(geom)]) variant
GROUP BY id, type, vertices ORDER BY id;

-- Arcs of all sweeps and both directions.
SELECT count(*) AS arcs, max(pg_temp.mismatch(arc, ST_CurveToLine(arc)) / ST_Length(arc)) < 1e-9 AS as_postgis
FROM generate_series(1, 300) seed,
     LATERAL (SELECT replace(ST_AsText(scribble(seed, 3)), 'LINESTRING', 'CIRCULARSTRING')::geometry) arcs(arc);

-- A full circle has 128 equal chords, anticlockwise. PostGIS 3.3 merges the last two.
SELECT pg_temp.mismatch('CIRCULARSTRING(1 0,-1 0,1 0)', ST_MakeLine(ST_MakePoint(cos(angle), sin(angle)) ORDER BY angle)) < 1e-12
       AS is_regular
FROM generate_series(0, 128) k, radians(k * 360.0 / 128) angle;

-- Each way that a value can be stored. A round trip through WKB gives a plain copy.
-- A plain value's size is a multiple of 8, and a short header takes 3 from that.
CREATE TEMP TABLE stored (storage text, geom geometry);
INSERT INTO stored VALUES ('short header', 'POINT(1 2)'), ('short header', 'LINESTRING(1 2,3 4)'),
  ('compressed', ST_Segmentize('LINESTRING(0 0,512 0)'::geometry, 1));
ALTER TABLE stored ALTER geom SET STORAGE EXTENDED;
INSERT INTO stored VALUES ('compressed and external', ST_Segmentize('LINESTRING(0 0,4096 0)'::geometry, 1));
ALTER TABLE stored ALTER geom SET STORAGE EXTERNAL;
INSERT INTO stored VALUES ('external', track(1, 1000));

SELECT storage, pg_column_size(geom) % 8 = 5 AND pg_column_size(geom) < 128 AS is_short,
       pg_column_compression(geom) IS NOT NULL AS is_compressed,
       pg_temp.mismatch(geom, plain), VS_HausdorffDistance(plain, geom) AS hausdorff
FROM stored, ST_GeomFromWKB(ST_AsBinary(geom)) plain;

-- An array can be compressed and external too.
CREATE TEMP TABLE stored_array AS SELECT array_agg(geom) AS geoms FROM stored;
SELECT pg_column_compression(geoms) IS NOT NULL AS is_compressed, VS_FrechetPairwise(geoms, geoms) FROM stored_array;
