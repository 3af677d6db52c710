-- A similarity join whose answer is known: parallel tracks one unit apart, so each has two neighbours a side within 2.5.
-- It fails on any other answer, and prints the version and the engine.
\set ON_ERROR_STOP on
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS vibespatial CASCADE;

CREATE TEMP TABLE tracks AS
SELECT id, ST_MakeLine(ST_Point(x, id + x % 2) ORDER BY x) AS geom
FROM generate_series(1, 500) id, generate_series(1, 100) x GROUP BY id;

DO $$ BEGIN
    ASSERT (SELECT array_agg(ARRAY[a_id, b_id, distance] ORDER BY a_id, b_id)
            FROM VS_FrechetJoinQuery('TABLE tracks', 'TABLE tracks', 2.5, exclude_same_id => true))
         = (SELECT array_agg(ARRAY[a.id, b.id, abs(a.id - b.id)]::float8[] ORDER BY a.id, b.id)
            FROM tracks a JOIN tracks b ON abs(a.id - b.id) IN (1, 2)),
        'the similarity join gave other rows';
END $$;

SELECT VS_Version(), engine, result_rows FROM vs_last_call;
