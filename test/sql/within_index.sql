\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

CREATE TABLE routes AS
SELECT id, ST_Translate(any_shape(id % 40, 12), 100 * noise(id, 1), 100 * noise(id, 2)) AS geom, id % 2 = 0 AS flag
FROM generate_series(1, 1000) id
UNION ALL VALUES (1001, 'CIRCULARSTRING(0 0, 5 5, 10 0)'::geometry, true), (1002, 'POINT(5 5.5)', true),
                 (1003, 'POINT(1e149 -1e149)', true), (1004, 'POINT(0.8 1.5)', true);
CREATE INDEX ON routes USING gist (geom);
ANALYZE routes;
SET jit = off;
SET max_parallel_workers_per_gather = 0;
SET enable_bitmapscan = off;

-- Either order of arguments, and options that vary by row.
EXPLAIN (COSTS OFF) SELECT id FROM routes WHERE VS_HausdorffWithin(geom, 'POINT(0 0)', 2, directed => flag);
EXPLAIN (COSTS OFF) SELECT id FROM routes WHERE VS_FrechetWithin('POINT(0 0)', geom, 2, partial => 'any');
-- A distance that depends on the row cannot be looked up.
EXPLAIN (COSTS OFF) SELECT id FROM routes WHERE VS_FrechetWithin(geom, 'POINT(0 0)', id);

-- Each probe finds by the index what it finds by reading all rows. IS TRUE hides a call from the index.
CREATE FUNCTION pg_temp.compare(call text, OUT uses_index bool, OUT finds_rows bool, OUT agrees bool)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    query text = 'SELECT ARRAY(SELECT (p.id, ARRAY(SELECT id FROM routes r WHERE %s ORDER BY id))::text
                               FROM routes p WHERE p.id %% 125 = 0 OR p.id > 1000 ORDER BY p.id)::text';
    plan text;
    indexed text;
    scanned text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || format(query, call) INTO plan;
    EXECUTE format(query, call) INTO indexed;
    EXECUTE format(query, call || ' IS TRUE') INTO scanned;
    SELECT plan ~ '"Index Cond": "\(geom && ', scanned ~ '\{\d', indexed = scanned INTO uses_index, finds_rows, agrees;
END $$;

SELECT count(*) AS calls, bool_and(uses_index) AS use_index, bool_and(finds_rows) AS find_rows, bool_and(agrees) AS agree
FROM (VALUES ('Hausdorff', '6'), ('Hausdorff', '0'), ('Hausdorff', '0.5, 0.5, true'), ('Hausdorff', '6, 1, r.flag, true'),
             ('Frechet', '6'), ('Frechet', '''Infinity'''), ('Frechet', '6, 1, true, ''prefix'''),
             ('Frechet', 'p.id % 7, 1, r.flag, ''any''')) kind (measure, arguments),
     unnest(ARRAY['r.geom, p.geom', 'p.geom, r.geom']) geometries,
     pg_temp.compare(format('VS_%sWithin(%s, %s)', measure, geometries, arguments));

SET enable_seqscan = off;
-- Exactly at the distance, and beside an arc's bulge.
SELECT id FROM routes WHERE VS_FrechetWithin(geom, 'POINT(0 0)', 1.7) AND id > 1000;
SELECT id FROM routes WHERE VS_HausdorffWithin('POINT(5 5.5)', geom, 0.51, directed => true) AND id > 1000 ORDER BY id;
-- NULL and EMPTY find nothing, and bad input gets the function's own error.
SELECT id FROM routes WHERE VS_FrechetWithin(geom, 'POINT(0 0)', (SELECT NULL::float8));
SELECT id FROM routes WHERE VS_FrechetWithin(geom, 'POINT EMPTY', 1e9);
SELECT id FROM routes WHERE VS_FrechetWithin(geom, 'POINT(0 0)', -1); \echo :SQLSTATE
SELECT id FROM routes WHERE VS_FrechetWithin(geom, 'POINT(NaN 0)', 1); \echo :SQLSTATE
RESET enable_seqscan;

-- Estimates follow the distance, and are within five times the truth on evenly spread rows.
DELETE FROM routes WHERE id > 1000;
ANALYZE routes;
SELECT distance,
       is_well_estimated(format('SELECT FROM routes WHERE VS_HausdorffWithin(geom, %L, %s)',
                                'LINESTRING(0 0, 3 0)', distance)) AS restriction,
       is_well_estimated(format('SELECT FROM routes WHERE VS_HausdorffWithin(geom, %L, %s, directed => true)',
                                'LINESTRING(-90 -90, 90 90)', distance)) AS along_a_line,
       is_well_estimated(format('SELECT FROM routes a, routes b WHERE VS_FrechetWithin(a.geom, b.geom, %s)'
                                || ' AND a.id <= 50', distance)) AS pairs
FROM unnest('{3,10,40,1000}'::int[]) distance;

DROP TABLE routes;
