-- Fails unless all that stored.sql made is there and works, with nothing on the search_path. It changes nothing.
BEGIN;
SET LOCAL search_path = '';
SET LOCAL enable_seqscan = off;

CREATE FUNCTION pg_temp.expect(query text, expected text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE found text;
BEGIN
    EXECUTE format('SELECT string_agg(r::text, '' '' ORDER BY r::text) FROM (%s) r', query) INTO found;
    ASSERT found = expected, format('%s gave %s', query, found);
END $$;

CREATE FUNCTION pg_temp.expect_by_index(index_name text, condition text, expected text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    query text = 'SELECT id FROM app.tracks WHERE ' || condition;
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    ASSERT plan::text ~ index_name, format('%s does not use %s', query, index_name);
    PERFORM pg_temp.expect(query, expected);
END $$;

DO $$ BEGIN
    PERFORM pg_temp.expect('TABLE app.alike', '(1,2) (2,4)');
    PERFORM pg_temp.expect('TABLE app.nearest', '(t1,t2,1,1) (t2,t1,1,1) (t4,t2,2,1)');
    PERFORM pg_temp.expect('TABLE app.last_function', '(VS_HausdorffJoin)');
    PERFORM pg_temp.expect('TABLE app.of_literals', '(1,1,5,1)');
    PERFORM pg_temp.expect('SELECT id, neighbors, (clue).cluster, (clue).density FROM app.crowding',
                           '(1,1,0,1.5) (2,2,0,1.5) (4,1,1,1)');
    PERFORM pg_temp.expect('TABLE app.on_the_globe', '(1,2,111195,1) (2,1,111195,1) (3,2,222390,0)');
    PERFORM pg_temp.expect('TABLE app.peaks_on_the_globe', '(1,0,1.5) (2,0,1.5) (4,1,1)');
    PERFORM pg_temp.expect('SELECT a_id, b_id FROM app.same_bits', '(1,2) (2,1)');

    PERFORM pg_temp.expect('SELECT count(*) FROM app.scribbles WHERE measured = app.measures(a, b)', '(100)');

    -- A degree is 111,195 m on the sphere.
    PERFORM app.add_track(3);
    PERFORM pg_temp.expect('SELECT from_base, from_text, from_both[2], from_texts[1][1],
                                   gis.ST_Length(gap), round(metres) FROM app.tracks',
                           '(1,1,4,1,1,111195) (2,2,4,2,2,111195) (3,3,4,3,3,111195) (4,4,4,4,4,111195)');

    PERFORM pg_temp.expect_by_index('tracks_by_distance',
        $q$"Curve Tools".VS_HausdorffDistance(geom, 'LINESTRING(0 0, 4 0)') >= 3$q$, '(3) (4)');
    PERFORM pg_temp.expect_by_index('tracks_by_bits', '"Curve Tools".VS_HammingDistance(hash, 0) = 2', '(2)');
    PERFORM pg_temp.expect_by_index('tracks_near_base',
        $q$"Curve Tools".VS_FrechetWithin(geom, 'LINESTRING(0 0, 4 0)', 2)$q$, '(1) (2)');
    PERFORM pg_temp.expect_by_index('tracks_by_box',
        $q$"Curve Tools".VS_HausdorffWithin(geom, 'LINESTRING(0 5, 4 5)', 1)$q$, '(4)');

    BEGIN
        INSERT INTO app.tracks VALUES (5, 'POINT(1001 0)');
        RAISE 'the constraint is gone';
    EXCEPTION WHEN check_violation THEN
    END;
END $$;
ROLLBACK;
