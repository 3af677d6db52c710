\getenv tests PG_ABS_SRCDIR
\set ECHO none
\i :tests/support/shapes.sql
\set ECHO all

-- The nearest road to each stop. The diagonal's box holds all three.
SELECT * FROM VS_HausdorffJoin(
    ARRAY['north', 'middle', 'south'], ARRAY['POINT(1 9)', 'POINT(5 5)', 'POINT(8 1)']::geometry[],
    ARRAY[10, 20, 30], ARRAY['LINESTRING(0 0, 10 10)', 'LINESTRING(-2 0, -2 20)', 'LINESTRING(0 -1, 20 -1)']::geometry[],
    k => 1, directed => true);

-- Positions count NULL and EMPTY, which match nothing. Ties go to the lower id.
SELECT * FROM VS_FrechetJoin(
    ARRAY[NULL, 'LINESTRING(0 0, 4 0)']::geometry[],
    ARRAY['LINESTRING EMPTY', 'LINESTRING(4 3, 0 3)', 'LINESTRING(0 3, 4 3)', 'LINESTRING(0 1, 4 1)']::geometry[],
    k => 5, any_direction => true);

SELECT * FROM VS_FrechetJoin(ARRAY['POINT(0 0)'::geometry], ARRAY['POINT(0 0)'::geometry]); \echo :SQLSTATE
SELECT * FROM VS_FrechetJoin(ARRAY['POINT(0 0)'::geometry], ARRAY['POINT(0 0)'::geometry], 1, partial => 'some'); \echo :SQLSTATE
SELECT * FROM VS_HausdorffJoin(ARRAY['POINT(0 0)'::geometry], ARRAY['POINT(0 0)'::geometry], 1, densify => 2); \echo :SQLSTATE
SELECT * FROM VS_HausdorffJoin(ARRAY['POINT(0 0)'::geometry], ARRAY['POINT(0 0)', 'SRID=3857;POINT(0 0)']::geometry[], 1); \echo :SQLSTATE
SELECT * FROM VS_FrechetJoinQuery($$SELECT 7, 'LINESTRING(0 0, NaN 1)'::geometry$$, $$SELECT 1, 'POINT(0 0)'::geometry$$, 1); \echo :SQLSTATE
SELECT * FROM VS_FrechetJoinQuery('SELECT 1, point(0, 0)', 'SELECT 1, point(0, 0)', 1); \echo :SQLSTATE

-- Every combination of options against all pairs, on shapes of every type and their twins.
CREATE TEMP TABLE shapes AS
SELECT id, id % 3 AS team,
       CASE WHEN id % 10 = 0
            THEN ST_Translate('COMPOUNDCURVE(CIRCULARSTRING(0 0, 2 2, 4 0), (4 0, 6 1))', id % 4, 0)
            ELSE any_shape(id % 34, 12) END AS geom
FROM generate_series(1, 50) id;

CREATE TEMP VIEW options AS
SELECT measure, format('%s, %L, %L', densify, flag, third) AS arguments
FROM (VALUES ('Hausdorff', 'false'), ('Hausdorff', 'true'),
             ('Frechet', 'none'), ('Frechet', 'prefix'), ('Frechet', 'any')) kind (measure, third),
     unnest(ARRAY[false, true]) flag, unnest('{1,0.5}'::float8[]) densify;

-- Returns the rows that a join should have, and how many of its own differ.
CREATE FUNCTION pg_temp.compare(measure text, arguments text, OUT expected bigint, OUT wrong bigint)
RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
    at_pair float8;
    request record;
BEGIN
    EXECUTE format('CREATE TEMP TABLE all_pairs AS
        SELECT a.id AS a_id, b.id AS b_id, a.team = b.team AS same_team, VS_%sDistance(a.geom, b.geom, %s) AS distance
        FROM shapes a, shapes b WHERE a.id <> b.id', measure, arguments);
    at_pair = (SELECT percentile_disc(0.2) WITHIN GROUP (ORDER BY distance) FROM all_pairs);
    FOR request IN SELECT * FROM (VALUES
        (at_pair, NULL, NULL), (at_pair * (1 - 2::float8 ^ -53), NULL, NULL), (0, NULL, NULL),
        (NULL, 1, NULL), (at_pair, 3, NULL), (NULL, 2, true), (NULL, 1000, false)) r (max_distance, k, same_team)
    LOOP
        RETURN QUERY EXECUTE format('
            SELECT count(ranked.rank), count(*) FILTER (WHERE ranked.rank IS NULL OR joined.rank IS NULL)
            FROM (SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY a_id ORDER BY distance, b_id) AS rank
                                 FROM all_pairs WHERE distance <= coalesce($1, ''Infinity'')
                                                  AND (same_team = $3) IS NOT FALSE) numbered
                  WHERE (rank <= $2) IS NOT FALSE) ranked
            FULL JOIN VS_%sJoinQuery($4, $4, $1, $2, true, %s, exclude_same_group => $3 IS FALSE) joined
            USING (a_id, b_id, distance, rank)', measure, arguments)
        USING request.max_distance, request.k, request.same_team,
              format('SELECT id, geom %s FROM shapes', CASE WHEN request.same_team IS NOT NULL THEN ', team' END);
    END LOOP;
    DROP TABLE all_pairs;
END $$;

SELECT measure, count(*) AS joins, min(expected) > 0 AS all_have_rows, sum(wrong) AS wrong
FROM options, pg_temp.compare(measure, arguments) GROUP BY measure ORDER BY measure;
