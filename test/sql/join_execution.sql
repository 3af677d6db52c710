\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/faults.sql
\set ECHO all

-- How a join runs inside a statement. Posts lie on a line, at their ids.
CREATE TABLE posts AS SELECT id, ST_Point(id, 0) AS geom FROM generate_series(1, 3000) id;
\set self '''TABLE posts'', ''TABLE posts'''

-- Its queries cannot write, not even through a function.
CREATE SEQUENCE tickets;
CREATE FUNCTION clear_posts() RETURNS int LANGUAGE sql AS 'DELETE FROM posts RETURNING id';
SELECT pg_temp.fault(format('SELECT * FROM VS_DistanceJoinQuery(%L, %L, 1)', 'TABLE posts', b))
FROM unnest(ARRAY['DELETE FROM posts RETURNING *', 'WITH gone AS (DELETE FROM posts RETURNING *) TABLE gone',
                  'SELECT * INTO copied FROM posts', 'DROP TABLE posts', 'SELECT * FROM posts FOR UPDATE',
                  'SELECT nextval(''tickets''), geom FROM posts', 'SELECT clear_posts(), geom FROM posts']) b;

-- The statement around it can, and the join does not see that.
BEGIN;
INSERT INTO posts SELECT -a_id, ST_Point(a_id, 0) FROM VS_DistanceJoinQuery(:self, 0);
SELECT count(*) FROM posts;
ROLLBACK;

-- It has the caller's rights and row security.
CREATE ROLE regress_visitor;
SET ROLE regress_visitor;
SELECT count(*) FROM VS_DistanceJoinQuery(:self, 0);
RESET ROLE;
GRANT SELECT ON posts TO regress_visitor;
ALTER TABLE posts ENABLE ROW LEVEL SECURITY;
CREATE POLICY thousands ON posts USING (id % 1000 = 0);
SET ROLE regress_visitor;
BEGIN READ ONLY;
SELECT * FROM VS_DistanceJoinQuery(:self, k => 1, exclude_same_id => true);
COMMIT;
RESET ROLE;

-- Rows stream, so a LIMIT leaves most of side a unread.
SELECT * FROM VS_DistanceJoinQuery('SELECT generate_series(1, 2000000000), ST_Point(1, 1)', 'TABLE posts', k => 2) LIMIT 3;
SELECT function_name, a_rows < 10000, b_rows, result_rows FROM vs_last_call;

-- Cursors: two at once, past a write, past an error in a savepoint, left open, backwards, and held.
BEGIN;
DECLARE near CURSOR FOR SELECT * FROM VS_DistanceJoinQuery(:self, 0);
DECLARE back SCROLL CURSOR FOR SELECT * FROM VS_DistanceJoinQuery(:self, 1);
DECLARE held CURSOR WITH HOLD FOR SELECT * FROM VS_DistanceJoinQuery(:self, k => 1);
FETCH near;
FETCH 2 FROM back;
FETCH held;
DELETE FROM posts WHERE id > 2000;
SAVEPOINT before_error;
MOVE 1500 IN near;
SELECT 1 / 0;
ROLLBACK TO before_error;
MOVE 1000 IN near;
FETCH near;
FETCH PRIOR FROM back;
COMMIT;
MOVE 2998 IN held;
FETCH ALL FROM held;
CLOSE held;
BEGIN;
DECLARE dropped CURSOR FOR SELECT * FROM VS_DistanceJoinQuery(:self, 0);
FETCH dropped;
ROLLBACK;

-- Rescans, whole and cut short; a join in a join's query; a view; the select list; a side with parallel workers.
SELECT r, (SELECT count(*) FROM VS_DistanceJoinQuery(:self, r)),
          (SELECT b_id FROM VS_DistanceJoin(ARRAY[ST_Point(r, 0)], ARRAY(SELECT geom FROM posts ORDER BY id), 9) LIMIT 1)
FROM generate_series(0, 2) r;
SELECT count(*) FROM VS_DistanceJoinQuery(
  $$SELECT a_id, ST_Point(b_id, 0) FROM VS_DistanceJoinQuery('TABLE posts', 'TABLE posts', 1)$$, 'TABLE posts', 0);
CREATE VIEW next_posts AS SELECT * FROM VS_DistanceJoinQuery(:self, k => 1, exclude_coincident => true);
SELECT * FROM next_posts WHERE a_id IN (1, 2000);
SELECT VS_DistanceJoin('{POINT(0 0)}', '{POINT(0 1):POINT(0 2)}', 2);
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT count(*), sum(b_id) FROM next_posts;
SELECT sum((SELECT count(*) FROM VS_DistanceJoin(ARRAY[geom], '{POINT(7 0)}', 2))) FROM posts;
RESET ALL;

-- Only side b has to fit.
SET vibespatial.work_mem = '1MB';
\set many '''SELECT i, ST_Point(i % 80, 0) FROM generate_series(1, 100000) i'''
SELECT count(*), sum(distance) FROM VS_DistanceJoinQuery(:many, 'SELECT id - 2, ST_Point(id - 2, 0) FROM posts', 1);
SELECT a_rows, b_rows, result_rows, peak_bytes <= 1 << 20 FROM vs_last_call;
SELECT count(*) FROM VS_DistanceJoinQuery('SELECT id, ST_Point(0, 0) FROM posts WHERE id <= 100', 'TABLE posts', 'Infinity');
\set on_globe '''SELECT id, ST_Point(id / 1000.0, 0)::geography FROM posts WHERE id <= 500'''
SELECT count(*) FROM VS_DistanceJoinQuery(:on_globe, :on_globe, 1e6);
SELECT count(*) FROM VS_DistanceJoinQuery(:on_globe, :on_globe, k => 300);
SELECT regexp_replace(line, '\d+( kB| of)', 'N\1', 'g')
FROM pg_temp.fault(format('SELECT * FROM VS_DistanceJoinQuery(%L, %L, 1)', 'TABLE posts', :many)) line;

-- One point with very many neighbours.
SET vibespatial.work_mem = '64MB';
SELECT count(*), bool_and(rank = b_id AND distance = b_id) FROM VS_DistanceJoinQuery(
  'SELECT 1, ST_Point(0, 0)', 'SELECT i, ST_Point(0, i) FROM generate_series(300000, 1, -1) i', 'Infinity');

DROP VIEW next_posts;
DROP FUNCTION clear_posts;
DROP SEQUENCE tickets;
DROP TABLE posts;
DROP ROLE regress_visitor;
