-- The tables that calls.py reads, in the current schema, with :size points, descriptors or vertices. Points and tracks
-- are as dense at any size, so each call's work grows in step with it. With :faulty, the last row of each table is bad.

CREATE UNLOGGED TABLE points AS
SELECT nullif(i, bad)::bigint AS id, to_hex(hash) AS label, i % 5 AS kind, (i <> bad)::int AS divisor,
       geom::geometry(Point), ST_Force3D(geom)::geometry(PointZ) AS solid, geom::geography AS geog,
       CASE WHEN i = bad THEN ARRAY[x] ELSE ARRAY[x, y, x - y] END AS vector,
       hash, CASE WHEN i = bad THEN '' ELSE int8send(hash) || int8send(~hash) END AS bytes,
       CASE WHEN i = bad THEN '' ELSE hash::bit(64)::varbit END AS bits
FROM (SELECT *, ST_Point(x, y, CASE WHEN i = bad THEN 4269 ELSE 4326 END) AS geom
      FROM (SELECT i, :faulty::int * :size AS bad, hashint4extended(i, 3) AS hash,
                   noise(1, i) * sqrt(:size) / 2000 AS x, noise(2, i) * sqrt(:size) / 2000 AS y
            FROM generate_series(1, :size) i OFFSET 0) numbers OFFSET 0) placed;
CREATE UNLOGGED TABLE few_points AS SELECT * FROM points LIMIT least(:size - 1, 1000);

CREATE UNLOGGED TABLE tracks AS
WITH shapes AS MATERIALIZED (SELECT array_agg(ST_Scale(track(seed, 20), 1e-4, 1e-4)) AS shapes FROM generate_series(1, 7) seed)
SELECT i::bigint AS id, to_hex(hashint4(i)) AS label, i % 5 AS kind, geom, geom::geography AS geog,
       ST_AddMeasure(geom, i % 3, i % 3 + 9) AS trip
FROM shapes, greatest(:size / 5, 24) count, generate_series(1, count) i,
     ST_SetSRID(ST_Affine(shapes[1 + i % 7], 1, 0, 0, 1, noise(1, i) * sqrt(count) / 2000, noise(2, i) * sqrt(count) / 2000),
                CASE WHEN :faulty AND i = count THEN 4269 ELSE 4326 END) geom;

CREATE UNLOGGED TABLE zones AS
SELECT id, label, zone::geometry(Polygon) AS geom, zone::geography AS geog
FROM tracks, ST_Buffer('POINT(0 0)'::geometry, 8e-4, 3) disc,
     ST_SetSRID(ST_Affine(disc, 1, 0, 0, 1, ST_XMin(geom), ST_YMin(geom)), ST_SRID(geom)) zone;
CREATE INDEX ON zones USING gist (geom);

-- Compressing these would take longer than the calls.
CREATE FUNCTION store(name text, query text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE UNLOGGED TABLE %I AS %s WITH NO DATA', name, query);
    EXECUTE (SELECT format('ALTER TABLE %I %s', name, string_agg(format('ALTER %I SET STORAGE external', attname), ', '))
             FROM pg_attribute WHERE attrelid = name::regclass AND attnum > 0);
    EXECUTE format('INSERT INTO %I %s', name, query);
END $$;

SELECT store(name || '_arrays', format('SELECT %s FROM %I',
             (SELECT string_agg(format('array_agg(%1$I) AS %1$I', field), ', ') FROM unnest(fields::text[]) field), name))
FROM (VALUES ('points', '{id,label,geom,geog,hash,bytes,bits}'), ('few_points', '{id,label,geom,geog,hash,bytes,bits}'),
             ('tracks', '{id,label,geom,geog}')) tables(name, fields);

-- Long zigzags along the equator, of many copies of a piece: two lines and one of arcs. The knots leave nothing to
-- prune, and share their ends, so that those do not decide the Frechet distance.
CREATE FUNCTION zigzag(seed int, vertices int, kind text) RETURNS geometry
RETURN (SELECT ST_Collect(ST_Translate(piece, 1e-3 * i, 0))
        FROM (SELECT replace(ST_AsText(ST_MakeLine(ST_Point(1e-6 * j, 1e-5 * noise(seed, j)))), 'LINESTRING', kind)::geometry
              FROM generate_series(0, least(vertices / 2 * 2, 1000)) j) pieces(piece), generate_series(0, vertices / 1000) i);
CREATE FUNCTION knot(seed int, vertices int) RETURNS geometry
RETURN ST_MakeLine(ARRAY['POINT(0 0)', ST_Scale(scribble(seed, vertices), 1e-5, 1e-5), 'POINT(0 0)']);
SELECT store('curves', format($$
    SELECT knot AS knot_geom, knot::geography AS knot_geog, tangle AS tangle_geom, tangle::geography AS tangle_geog,
           long AS long_geom, long::geography AS long_geog, twin AS twin_geom, twin::geography AS twin_geog,
           ST_SetSRID(zigzag(3, %1$s / 10, 'CIRCULARSTRING'), 4326) AS arcs, area AS area_geom, area::geography AS area_geog,
           ST_AddMeasure(long, 0, 1) AS long_trip, ST_AddMeasure(twin, 0, 1) AS twin_trip,
           ST_AddMeasure(long, 0, 1)::geography AS long_voyage, ST_AddMeasure(twin, 0, 1)::geography AS twin_voyage,
           ST_SetSRID(ST_MakeLine(ARRAY[ST_Point(0, 0), knot(3, least(%1$s, 300) - 40), ST_Point(ST_XMax(long), 0)]), %3$s) AS short
    FROM ST_SetSRID((SELECT ST_MakeLine(geom) FROM ST_Dump(zigzag(1, %1$s, 'LINESTRING'))), 4326) long, ST_SetSRID(zigzag(2, %1$s, 'LINESTRING'), %3$s) twin,
         ST_MakePolygon(ST_MakeLine(ARRAY[long, ST_Point(0, -1, 4326), ST_StartPoint(long)])) area,
         ST_SetSRID(knot(1, %2$s), 4326) knot, ST_SetSRID(knot(2, %2$s), %3$s) tangle$$,
    greatest(:size * 5 - 200, 48), least(:size, (40 * sqrt(:size))::int), CASE WHEN :faulty THEN 4269 ELSE 4326 END));

-- At its very distance, a Within can decide nothing early.
CREATE TABLE knot_distances AS
SELECT VS_HausdorffDistance(knot_geom, tangle) AS hausdorff_geom, VS_FrechetDistance(knot_geom, tangle) AS frechet_geom,
       VS_HausdorffDistance(knot_geog, tangle::geography) AS hausdorff_geog,
       VS_FrechetDistance(knot_geog, tangle::geography) AS frechet_geog
FROM curves, ST_SetSRID(tangle_geom, 4326) tangle;

ANALYZE points (id, kind, geom, solid), few_points (id), tracks, zones;
