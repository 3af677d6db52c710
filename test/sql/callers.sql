\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

-- The places that a call can be made from.
CREATE TABLE trips AS SELECT id, track(id, 20) AS a, track(-id, 30) AS b FROM generate_series(1, 2000) id;
ALTER TABLE trips SET (parallel_workers = 2);
ANALYZE trips;

-- An ordinary role in a read-only transaction
CREATE ROLE regress_vibespatial_user;
BEGIN READ ONLY;
SET LOCAL ROLE regress_vibespatial_user;
SET LOCAL vibespatial.max_threads = 2;
SET LOCAL vibespatial.work_mem = '10MB';
SELECT VS_HausdorffDistance(a, b), VS_FrechetDistance(a, b), VS_HausdorffPairwise(ARRAY[a], ARRAY[b]),
       VS_FrechetMatrix(ARRAY[a], ARRAY[b])
FROM ST_MakePoint(0, 0) a, ST_MakePoint(3, 4) b;
SELECT (SELECT count(*) FROM vs_last_call) AS last_calls, (SELECT count(*) > 0 FROM VS_Devices()) AS lists_devices,
       VS_Version() <> '' AS has_version;
COMMIT;
DROP ROLE regress_vibespatial_user;

-- Parallel workers, which here do all the work
CREATE VIEW digest AS
SELECT count(*) AS pairs, sum(hashfloat8(VS_HausdorffDistance(a, b))) AS hausdorff, sum(hashfloat8(VS_FrechetDistance(a, b))) AS frechet,
       sum(hash_array(VS_FrechetMatrix(ARRAY[a, b], ARRAY[b]))) FILTER (WHERE id % 50 = 0) AS matrices
FROM trips;
SET max_parallel_workers_per_gather = 0;
SELECT digest::text AS serial FROM digest \gset
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) TABLE digest;
SELECT pairs, digest::text = :'serial' AS as_serial FROM digest;

-- An error in a worker keeps its SQLSTATE.
\set VERBOSITY sqlstate
SELECT max(VS_FrechetDistance(a, ST_SetSRID(b, 4326))) FROM trips;

-- An index expression, which needs an IMMUTABLE function
CREATE INDEX ON trips (VS_FrechetDistance(a, b));
SET enable_seqscan = off;
SELECT count(*) FROM trips WHERE VS_FrechetDistance(a, b) > 0;

DROP VIEW digest;
DROP TABLE trips;
