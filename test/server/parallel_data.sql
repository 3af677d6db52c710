-- Tables of many pages, so that every process of a parallel plan gets some. Whole coordinates put many pairs
-- exactly on the distance.
SELECT setseed(0.5);
CREATE SCHEMA team;
SET search_path = team, public;
CREATE TABLE sites WITH (fillfactor = 20) AS
SELECT id, id % 7 AS kind, nullif(id % 11, 0) AS score, repeat(md5(id::text), id % 3) AS label, geom,
       ST_SetSRID(ST_Scale(geom, 1e-5, 1e-5), 4326)::geography AS geog, id % 9 + 0.5::float8 AS reach,
       -- Stretches of points alone lie between those with other shapes.
       CASE WHEN id / 700 % 2 = 0 THEN geom WHEN id % 2 = 0 THEN ST_Buffer(geom, 3, 1)
            WHEN id % 401 = 0 THEN ST_ForceCollection(geom) ELSE ST_Boundary(ST_Expand(geom, 2)) END AS shape,
       ST_MakeLine(ARRAY[geom, ST_Translate(geom, 9, id % 4), ST_Translate(geom, 20, 0)]) AS line,
       ST_AddMeasure(ST_MakeLine(geom, ST_Translate(geom, 9, id % 4)), id % 5, id % 5 + 3) AS trip,
       (hashint4(id) & 1048575)::int8 AS bits
FROM (SELECT id, CASE WHEN id % 97 <> 0 THEN ST_Point(floor(random() * 400), floor(random() * 400)) END AS geom
      FROM generate_series(1, 2400) id) s;
CREATE TABLE visitors WITH (fillfactor = 10) AS SELECT * FROM sites WHERE id % 12 = 1;
CREATE TABLE sites_parts (LIKE sites) PARTITION BY HASH (id);
CREATE TABLE sites_even PARTITION OF sites_parts FOR VALUES WITH (modulus 2, remainder 0);
CREATE TABLE sites_odd PARTITION OF sites_parts FOR VALUES WITH (modulus 2, remainder 1);
INSERT INTO sites_parts SELECT * FROM sites;
CREATE TABLE crowd AS
SELECT id, id % 5 AS kind, ST_Point(floor(random() * 400), floor(random() * 400)) AS geom
FROM generate_series(1, 24000) id;
CREATE INDEX ON crowd USING gist (geom);

-- True, and slow for every so many rows, so that the processes overlap even on one core.
CREATE FUNCTION dawdle(id int, every int, seconds float8 DEFAULT 0.004) RETURNS bool
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1
AS 'BEGIN IF id % every = 0 THEN PERFORM pg_sleep(seconds); END IF; RETURN true; END';
CREATE FUNCTION costly(int) RETURNS bool LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1e4 AS 'BEGIN RETURN true; END';
CREATE VIEW slow_visitors AS SELECT * FROM visitors WHERE dawdle(id / 12, 20);
CREATE VIEW slow_sites AS SELECT * FROM sites WHERE dawdle(id, 200);
CREATE VIEW slow_crowd AS SELECT * FROM crowd WHERE dawdle(id, 2000);
ANALYZE;
