-- Seeded shapes for the SQL and server tests. They come from hashes, so no plan or order of calls changes them.

-- From -1 to 1.
CREATE OR REPLACE FUNCTION noise(seed int, i int) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN hashint4extended(i, seed) / 2.0::float8 ^ 63;

-- A random walk that drifts east.
CREATE OR REPLACE FUNCTION track(seed int, vertices int) RETURNS geometry IMMUTABLE PARALLEL SAFE
RETURN (SELECT ST_MakeLine(ST_MakePoint(x, y) ORDER BY i)
        FROM (SELECT i, sum(0.5 + noise(seed, i)) OVER walk AS x, sum(noise(seed, -i)) OVER walk AS y
              FROM generate_series(1, vertices) i WINDOW walk AS (ORDER BY i)) fixes);

-- Long strokes all over one square, which leave little to prune.
CREATE OR REPLACE FUNCTION scribble(seed int, vertices int) RETURNS geometry IMMUTABLE PARALLEL SAFE
RETURN (SELECT ST_MakeLine(ST_MakePoint(100 * noise(seed, i), 100 * noise(seed, -i)) ORDER BY i)
        FROM generate_series(1, vertices) i);

-- Of any type, with up to about so many vertices; now and then EMPTY or NULL.
CREATE OR REPLACE FUNCTION any_shape(seed int, longest int) RETURNS geometry IMMUTABLE PARALLEL SAFE
RETURN (SELECT CASE seed % 11
                 WHEN 0 THEN NULL
                 WHEN 1 THEN 'LINESTRING EMPTY'::geometry
                 WHEN 2 THEN ST_EndPoint(line)
                 WHEN 3 THEN ST_Points(line)
                 WHEN 4 THEN ST_Collect(ARRAY[line, ST_StartPoint(line), track(-seed, 5)])
                 WHEN 5 THEN ST_MakePolygon(ST_AddPoint(line, ST_StartPoint(line)))
                 WHEN 6 THEN scribble(seed, ST_NPoints(line))
                 WHEN 7 THEN ST_Reverse(line)
                 ELSE line
               END
        FROM track(seed, 3 + (longest * noise(seed, 0) ^ 2)::int) line);

-- Whether the planner's row count is within five times the true one.
CREATE OR REPLACE FUNCTION is_well_estimated(query text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || query INTO plan;
    RETURN (plan #>> '{0,Plan,Plan Rows}')::float8 / greatest((plan #>> '{0,Plan,Actual Rows}')::float8, 1)
           BETWEEN 0.2 AND 5;
END $$;
