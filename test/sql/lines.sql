\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

-- A line goes from the first geometry to the second, keeps the SRID and drops Z.
\set peak '''SRID=3857;LINESTRING(0 1 7,4 3 7,9 1 7)''::geometry'
\set road '''SRID=3857;LINESTRING(0 0,9 0)''::geometry'
SELECT ST_AsEWKT(line) AS line, line::text::geometry::bytea = line::bytea AS is_sound, pg_column_size(line) AS bytes
FROM unnest(ARRAY[VS_HausdorffLine(:peak, :road), VS_HausdorffLine(:road, :peak),
                  VS_HausdorffLine(:peak, :road, vertices_only => true), VS_FrechetLine(:peak, :road)]) line;

-- Of equally far samples, Hausdorff takes the first. A distance of 0 has a line too.
SELECT ST_AsText(VS_HausdorffLine('LINESTRING(0 1,5 1,9 1)', 'LINESTRING(0 0,9 0)')) AS first,
       ST_AsText(VS_FrechetLine('POINT(1 2)', 'POINT(1 2)')) AS no_length,
       VS_HausdorffLine('POINT EMPTY', 'POINT(0 0)') IS NULL AND VS_FrechetLine('POINT(0 0)', 'POINT EMPTY') IS NULL AS empty;

-- With every combination of options, the line is as long as the distance, and ends on the geometries.
CREATE TEMP TABLE pairs AS
SELECT any_shape(i, 30) AS a, any_shape(j + 102, 30) AS b, densify, flag
FROM generate_series(1, 14) i, generate_series(1, 14) j, unnest('{1,0.3}'::float8[]) densify,
     unnest(ARRAY[false, true]) flag;

SELECT measure, count(line) AS lines, bool_and(ST_Length(line) IS NOT DISTINCT FROM distance) AS as_long,
       max(ST_Distance(ST_StartPoint(line), a) + ST_Distance(ST_EndPoint(line), b)) < 1e-12 AS on_both
FROM (SELECT 'hausdorff', a, b, VS_HausdorffLine(a, b, densify, flag, v), VS_HausdorffDistance(a, b, densify, flag, v)
      FROM pairs, unnest(ARRAY[false, true]) v
      UNION ALL
      SELECT 'frechet', a, b, VS_FrechetLine(a, b, densify, flag, p), VS_FrechetDistance(a, b, densify, flag, p)
      FROM pairs, unnest('{none,prefix,any}'::text[]) p) results(measure, a, b, line, distance)
GROUP BY measure ORDER BY measure;
