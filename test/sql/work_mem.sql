\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

-- Each side, and the matrix of points, is larger than the smallest work_mem.
CREATE TEMP TABLE sides AS
SELECT array_agg(any_shape(i, 1000) ORDER BY i) AS a, array_agg(any_shape(i + 1002, 1000) ORDER BY i) AS b,
       array_agg(ST_MakePoint(i, 0) ORDER BY i) AS points
FROM generate_series(1, 500) i;
SELECT sum(ST_NPoints(geom)) * 16 > 1 << 20 AS exceeds_1mb FROM sides, unnest(a) geom;

CREATE TEMP VIEW results (job, distances) AS
SELECT 'pairwise Hausdorff', VS_HausdorffPairwise(a, b) FROM sides UNION ALL
SELECT 'pairwise Frechet', VS_FrechetPairwise(a, b) FROM sides UNION ALL
SELECT 'one against all', VS_FrechetPairwise(a[8:8], b, 0.5) FROM sides UNION ALL
SELECT 'all against one', VS_HausdorffPairwise(a, b[8:8], directed => true) FROM sides UNION ALL
SELECT 'wide matrix', VS_HausdorffMatrix(a[9:12], b) FROM sides UNION ALL
SELECT 'tall matrix', VS_FrechetMatrix(a, b[8:11]) FROM sides UNION ALL
SELECT 'matrix of two large sides', VS_FrechetMatrix(lines, lines[2:], 0.0001)
  FROM (SELECT array_agg(ST_MakeLine(points[i], points[i * i])) FROM sides, generate_series(1, 9) i) side(lines) UNION ALL
SELECT 'large result', VS_HausdorffMatrix(points, points) FROM sides;

CREATE TEMP TABLE at_once AS TABLE results;
SET vibespatial.work_mem = '1MB';
CREATE TEMP TABLE in_pieces AS TABLE results;
SELECT job, array_dims(p.distances), p.distances = o.distances AS same FROM in_pieces p JOIN at_once o USING (job) ORDER BY job;

SELECT cardinality(VS_FrechetPairwise(a, b)) FROM sides;
SELECT peak_bytes BETWEEN 1 AND 1 << 20 AS within_work_mem FROM vs_last_call;

-- A pair cannot be split. The detail's figure depends on the engine.
\set VERBOSITY terse
\set line '''LINESTRING(0 0,1 0)''::geometry'
SELECT VS_FrechetDistance(:line, 'POINT(0 0)', 1e-5); \echo :SQLSTATE
SELECT VS_HausdorffPairwise(ARRAY[:line], '{POINT(0 0)}', 1e-5); \echo :SQLSTATE
SELECT VS_FrechetMatrix('{POINT(0 0)}', ARRAY[:line], 1e-5); \echo :SQLSTATE
\set VERBOSITY default
DO $$
DECLARE
  hint text;
BEGIN
  PERFORM VS_HausdorffDistance('LINESTRING(0 0,1 0)', 'POINT(0 0)', 1e-5);
EXCEPTION WHEN out_of_memory THEN
  GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
  RAISE NOTICE '%', hint;
END $$;

RESET vibespatial.work_mem;
SELECT VS_FrechetDistance(:line, 'POINT(0 0)', 1e-5), VS_HausdorffPairwise(ARRAY[:line], '{POINT(0 0)}', 1e-5);
