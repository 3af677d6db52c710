-- What a user may store on top of the extension. stored_check.sql tells whether it came through a dump or an upgrade.
CREATE SCHEMA gis;
CREATE EXTENSION postgis SCHEMA gis;
CREATE SCHEMA "Curve Tools";
CREATE EXTENSION vibespatial SCHEMA "Curve Tools";
CREATE SCHEMA app;
SET search_path = app, gis, "Curve Tools";

CREATE TABLE tracks (
    id int PRIMARY KEY,
    geom geometry CHECK (VS_HausdorffWithin(geom, 'POINT(0 0)', 1000)),
    wkt text,
    -- Not on WGS 84, so that its sphere is looked up in spatial_ref_sys. pg_upgrade restores this table before that
    -- one, so PostGIS would refuse the SRID in the column's type or in a constant.
    place geography,
    hash bigint,
    from_base float8 GENERATED ALWAYS AS (VS_FrechetDistance(geom, 'LINESTRING(4 0, 0 0)', any_direction => true)) STORED,
    from_text float8 GENERATED ALWAYS AS (VS_HausdorffDistance(wkt, 'LINESTRING(0 0, 4 0)')) STORED,
    from_both float8[] GENERATED ALWAYS AS (VS_HausdorffPairwise(ARRAY[geom], ARRAY[geom, ST_Point(0, id)])) STORED,
    from_texts float8[] GENERATED ALWAYS AS (VS_FrechetMatrix('{' || wkt || '}', '{LINESTRING(0 0, 4 0)}')) STORED,
    gap geometry GENERATED ALWAYS AS (VS_HausdorffLine(geom, 'LINESTRING(0 0, 4 0)')) STORED,
    metres float8 GENERATED ALWAYS AS (VS_HausdorffDistance(place, ST_Point(id + 1, 0, 4269)::geography)) STORED
);
CREATE INDEX tracks_by_distance ON tracks (VS_HausdorffDistance(geom, 'LINESTRING(0 0, 4 0)'));
CREATE INDEX tracks_by_bits ON tracks (VS_HammingDistance(hash, 0));
CREATE INDEX tracks_near_base ON tracks (id) WHERE VS_FrechetWithin(geom, 'LINESTRING(0 0, 4 0)', 2);
CREATE INDEX tracks_by_box ON tracks USING gist (geom);

-- Track y runs at height y, lies y degrees east, and has y bits set.
CREATE FUNCTION add_track(y int) RETURNS void
BEGIN ATOMIC
    INSERT INTO tracks
    SELECT y, line, ST_AsText(line), ST_Point(y, 0, 4269), (1 << y) - 1 FROM ST_MakeLine(ST_Point(0, y), ST_Point(4, y)) line;
END;
SELECT FROM unnest(ARRAY[1, 2, 4]) y, add_track(y);

-- Distances that are not round, so that a change in their last bits shows.
CREATE FUNCTION measures(a geometry, b geometry) RETURNS float8[] IMMUTABLE
RETURN ARRAY[VS_HausdorffDistance(a, b), VS_HausdorffDistance(a, b, 0.3, directed => true),
             VS_HausdorffDistance(a, b, vertices_only => true), VS_FrechetDistance(a, b),
             VS_FrechetDistance(a, b, 0.3, any_direction => true), VS_FrechetDistance(a, b, partial => 'any'),
             VS_HausdorffDistance(a::geography, b::geography, 0.3), VS_FrechetDistance(a::geography, b::geography),
             ST_X(ST_EndPoint(VS_HausdorffLine(a, b))), ST_X(ST_EndPoint(VS_FrechetLine(a, b)))];
CREATE TABLE scribbles (a geometry, b geometry, measured float8[]);
INSERT INTO scribbles
SELECT a, b, measures(a, b)
FROM (SELECT ST_MakeLine(ST_Point(step / 7.0 + sin(id * step), id / 3.0 + cos(step * step)) ORDER BY step) AS a,
             ST_MakeLine(ST_Point(step / 7.0 + cos(id + step), id / 3.0 + sin(id * step)) ORDER BY step) AS b
      FROM generate_series(1, 100) id, generate_series(0, id) step GROUP BY id) pairs;

CREATE VIEW alike AS SELECT a.id AS a_id, b.id AS b_id
FROM tracks a JOIN tracks b ON VS_FrechetWithin(a.geom, b.geom, 2) AND a.id < b.id;

CREATE VIEW nearest AS SELECT j.*
FROM (SELECT array_agg('t' || id) AS ids, array_agg(geom) AS geoms FROM tracks) t,
     VS_HausdorffJoin(ids, geoms, ids, geoms, k => 1, exclude_same_id => true) j;

CREATE VIEW of_literals AS SELECT * FROM VS_DistanceJoin('{POINT(0 0)}', '{POINT(3 4):POINT(6 8)}', k => 1);

CREATE VIEW crowding AS
SELECT id, VS_NeighborCount(ST_StartPoint(geom), 2) OVER w AS neighbors, VS_CLUEDetails(ST_StartPoint(geom), 1, 1) OVER w AS clue
FROM tracks WINDOW w AS (ORDER BY id);

-- Later releases have other functions in the place of these four.
CREATE VIEW on_the_globe AS
SELECT a_id, b_id, round(distance) AS metres, VS_NeighborCount(places[a_id], 150000, use_spheroid => false) OVER () AS neighbors
FROM (SELECT array_agg(place ORDER BY id) AS places FROM tracks) t,
     VS_DistanceJoin(places, places, k => 1, exclude_same_id => true, use_spheroid => false);

CREATE VIEW peaks_on_the_globe AS
SELECT id, VS_ClusterCLUE(place, 150000, 1) OVER w AS cluster, (VS_CLUEDetails(place, 150000, 1) OVER w).density
FROM tracks WINDOW w AS (ORDER BY id);

-- A restore fills this one with an empty search_path, so the queries name their schema.
CREATE MATERIALIZED VIEW same_bits AS
SELECT * FROM VS_HammingJoinQuery('SELECT id, hash FROM app.tracks', 'SELECT id, hash FROM app.tracks', 1, exclude_same_id => true);

CREATE VIEW last_function AS SELECT function_name FROM vs_last_call;
