\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

-- The point is 3 above the line's middle, and 5 from both of its ends.
\set point '''POINT(4 3)''::geometry'
\set line '''LINESTRING(0 0,8 0)''::geometry'
SELECT VS_HausdorffDistance(:point, :line) AS "plain: 5",
       VS_HausdorffDistance(:point, :line, directed => true) AS "directed: 3",
       VS_HausdorffDistance(:line, :point, directed => true) AS "from the line: 5";
SELECT VS_HausdorffDistance(:point, :line, directed => true, vertices_only => true) AS "to vertices: 5",
       VS_HausdorffDistance(:point, :line, 0.5, true, true) AS "to samples: 3";

-- A road with a vertex every 10, and trips 1 beside it.
\set road '''LINESTRING(0 0,10 0,20 0,30 0)''::geometry'
SELECT trip, any_direction,
       round(VS_FrechetDistance(geom, :road, 1, any_direction)::numeric ^ 2) AS whole_squared,
       round(VS_FrechetDistance(geom, :road, 1, any_direction, 'prefix')::numeric ^ 2) AS prefix_squared,
       round(VS_FrechetDistance(geom, :road, 1, any_direction, 'any')::numeric ^ 2) AS any_squared
FROM (VALUES ('start', 'LINESTRING(0 1,10 1)'::geometry), ('middle', 'LINESTRING(10 1,20 1)'),
             ('end, backwards', 'LINESTRING(30 1,20 1)')) trips(trip, geom),
     (VALUES (false), (true)) directions(any_direction)
ORDER BY trip, any_direction;

-- Option words are read in any case, and bare literals are geometries.
SELECT partial, VS_FrechetDistance('POINT(13 4)', 'LINESTRING(13 0,10 4,13 9)', partial => partial) AS scalar,
       VS_FrechetPairwise('{POINT(13 4)}', ARRAY['LINESTRING(13 0,10 4,13 9)'::geometry], partial => partial) AS batch
FROM unnest(ARRAY['none', 'NONE', 'prefix', 'Prefix', 'any', 'aNY']) partial;

-- With every combination of options, the three forms agree on every pair.
CREATE TEMP TABLE sides AS
SELECT array_agg(any_shape(i, 30) ORDER BY i) AS a, array_agg(any_shape(i + 102, 30) ORDER BY i) AS b
FROM generate_series(1, 14) i;
CREATE TEMP VIEW flags AS SELECT * FROM unnest(ARRAY[false, true]) flag;

SELECT count(matrix[i][j]) AS distances,
       bool_and(matrix[i][j] IS NOT DISTINCT FROM VS_HausdorffDistance(a[i], b[j], densify, d.flag, v.flag)) AS as_scalars,
       bool_and(matrix[i][i] IS NOT DISTINCT FROM pairwise[i]) AS as_pairwise
FROM sides, unnest('{1,0.3}'::float8[]) densify, flags d, flags v,
     VS_HausdorffMatrix(a, b, densify, d.flag, v.flag) matrix,
     VS_HausdorffPairwise(a, b, densify, d.flag, v.flag) pairwise,
     generate_subscripts(a, 1) i, generate_subscripts(b, 1) j;

SELECT count(matrix[i][j]) AS distances,
       bool_and(matrix[i][j] IS NOT DISTINCT FROM VS_FrechetDistance(a[i], b[j], densify, flag, partial)) AS as_scalars,
       bool_and(matrix[i][i] IS NOT DISTINCT FROM pairwise[i]) AS as_pairwise
FROM sides, unnest('{1,0.3}'::float8[]) densify, flags, unnest('{none,prefix,any}'::text[]) partial,
     VS_FrechetMatrix(a, b, densify, flag, partial) matrix,
     VS_FrechetPairwise(a, b, densify, flag, partial) pairwise,
     generate_subscripts(a, 1) i, generate_subscripts(b, 1) j;

-- float32 stays within 1e-6 of each pair's diagonal, though the pairs lie far apart and differ in size.
WITH pairs AS (
  SELECT i, ST_Affine(track(i, 50), size, 0, 0, size, 1e6 * i * size, 0) AS a,
            ST_Affine(track(-i, 70), size, 0, 0, size, 1e6 * i * size, 0) AS b
  FROM generate_series(1, 20) i, power(1000::float8, i - 10) size),
arrays AS (SELECT array_agg(a ORDER BY i) AS all_a, array_agg(b ORDER BY i) AS all_b FROM pairs)
SELECT bool_and(abs(h[i] - VS_HausdorffDistance(a, b)) < 1e-6 * diagonal) AS hausdorff,
       bool_and(abs(f[i][i] - VS_FrechetDistance(a, b)) < 1e-6 * diagonal) AS frechet
FROM arrays, VS_HausdorffPairwise(all_a, all_b, float32 => true) h, VS_FrechetMatrix(all_a, all_b, float32 => true) f,
     pairs, ST_Length(ST_BoundingDiagonal(ST_Collect(a, b), true)) diagonal;

-- Scalars this large go to the GPU when it is forced. Each sample is 3 from its twin, and no nearer to any other.
SELECT VS_HausdorffDistance(a, b, 0.0005) AS hausdorff, VS_HausdorffDistance(a, b, 0.0005, false, true) AS vertices,
       VS_FrechetDistance(a, b, 0.0005) AS frechet, VS_FrechetDistance(a, ST_Reverse(b), 0.0005, true) AS reversed
FROM (VALUES ('LINESTRING(0 0,2000 0)'::geometry, 'LINESTRING(0 3,2000 3)'::geometry)) pair(a, b);
