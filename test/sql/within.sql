\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

-- The threshold tests the distance as returned: 0.8² + 1.5² rounds to more than 1.7² does.
SELECT max_distance, VS_HausdorffWithin('POINT(0 0)', 'POINT(0.8 1.5)', max_distance) AS hausdorff,
       VS_FrechetWithin('POINT(0 0)', 'POINT(0.8 1.5)', max_distance) AS frechet
FROM unnest('{0,1.6999999999999997,1.7,1e300,Infinity,NULL}'::float8[]) max_distance;

-- EMPTY is within no distance.
SELECT VS_HausdorffWithin('POINT EMPTY', 'POINT(0 0)', 'Infinity') AS hausdorff,
       VS_FrechetWithin('POINT(0 0)', 'LINESTRING EMPTY', 'Infinity') AS frechet;

SELECT VS_HausdorffWithin('POINT(0 0)'::geometry, 'POINT(0 0)', -1); \echo :SQLSTATE
SELECT VS_FrechetWithin('POINT(0 0)'::geometry, 'POINT(0 0)', 'NaN'); \echo :SQLSTATE
SELECT VS_FrechetWithin('POINT(0 0)'::geometry, 'POINT(NaN 0)', 'Infinity'); \echo :SQLSTATE

-- With every combination of options, Within turns true exactly at the distance.
CREATE TEMP TABLE pairs AS
SELECT any_shape(i, 30) AS a, any_shape(j + 102, 30) AS b, densify, flag
FROM generate_series(1, 14) i, generate_series(1, 14) j, unnest('{1,0.3}'::float8[]) densify,
     unnest(ARRAY[false, true]) flag;
\set just_below '(1 - 2::float8 ^ -53)'

SELECT count(*) AS pairs, bool_and(VS_HausdorffWithin(a, b, d, densify, flag, vertices_only)) AS at_distance,
       bool_or(VS_HausdorffWithin(a, b, d * :just_below, densify, flag, vertices_only)) AS below
FROM pairs, unnest(ARRAY[false, true]) vertices_only, VS_HausdorffDistance(a, b, densify, flag, vertices_only) d
WHERE d > 0;

SELECT count(*) AS pairs, bool_and(VS_FrechetWithin(a, b, d, densify, flag, partial)) AS at_distance,
       bool_or(VS_FrechetWithin(a, b, d * :just_below, densify, flag, partial)) AS below
FROM pairs, unnest('{none,prefix,any}'::text[]) partial, VS_FrechetDistance(a, b, densify, flag, partial) d
WHERE d > 0;
