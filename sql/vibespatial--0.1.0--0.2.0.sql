\echo Use "ALTER EXTENSION vibespatial UPDATE" to load this file. \quit

-- Planner support of the joins

CREATE FUNCTION _vs_join_query_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'vs_join_query_support' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION _vs_join_query_support IS 'the row estimate of a Query form';

ALTER FUNCTION VS_HausdorffJoinQuery SUPPORT _vs_join_query_support;
ALTER FUNCTION _vs_hausdorff_join_query SUPPORT _vs_join_query_support;
ALTER FUNCTION VS_FrechetJoinQuery SUPPORT _vs_join_query_support;
ALTER FUNCTION _vs_frechet_join_query SUPPORT _vs_join_query_support;
ALTER FUNCTION VS_DistanceJoinQuery SUPPORT _vs_join_query_support;
ALTER FUNCTION _vs_distance_join_query SUPPORT _vs_join_query_support;
ALTER FUNCTION VS_HammingJoinQuery SUPPORT _vs_join_query_support;
ALTER FUNCTION _vs_hamming_join_query SUPPORT _vs_join_query_support;

CREATE FUNCTION _vs_hamming_join_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'vs_hamming_join_support' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION _vs_hamming_join_support IS 'puts _vs_hamming_join_int in the place of a join of widened integers';

ALTER FUNCTION VS_HammingJoin(anyarray, bigint[], anycompatiblearray, bigint[], float8, bigint, bool, float8, bool)
SUPPORT _vs_hamming_join_support;
ALTER FUNCTION VS_HammingJoin(bigint[], bigint[], float8, bigint, bool, float8, bool) SUPPORT _vs_hamming_join_support;

CREATE FUNCTION _vs_hamming_join_int(a_ids anyarray, a int[], b_ids anycompatiblearray, b int[],
    max_distance float8, k bigint, exclude_same_id bool, ratio float8, cross_check bool)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION _vs_hamming_join_int(anyarray, int[], anycompatiblearray, int[], float8, bigint, bool, float8, bool)
IS 'VS_HammingJoin of int hashes, which warns where their signs differ';

CREATE FUNCTION _vs_hamming_join_int(a int[], b int[],
    max_distance float8, k bigint, exclude_same_id bool, ratio float8, cross_check bool)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION _vs_hamming_join_int(int[], int[], float8, bigint, bool, float8, bool)
IS 'VS_HammingJoin of int hashes, which warns where their signs differ; ids are positions';

-- Distances by any metric. The scalars of geometry take NULL for dims and period, so they are not STRICT
-- themselves. They are inlined to functions that are, and in which no period is an empty array.

CREATE FUNCTION VS_Metrics() RETURNS TABLE (name text, options text[], description text)
AS 'MODULE_PATHNAME', 'vs_metrics' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10 ROWS 8;
COMMENT ON FUNCTION VS_Metrics IS 'each metric, with its options and what it is for';

CREATE FUNCTION _vs_distance(geom1 geometry, geom2 geometry,
    metric text, dims int, period float8[]) RETURNS float8
AS 'MODULE_PATHNAME', 'vs_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION _vs_distance IS 'the result of VS_Distance on geometry';

CREATE FUNCTION VS_Distance(geom1 geometry, geom2 geometry,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 250
RETURN _vs_distance(geom1, geom2, metric, coalesce(dims, 2), coalesce(period, '{}'));
COMMENT ON FUNCTION VS_Distance(geometry, geometry, text, int, float8[])
IS 'the distance by a metric';

CREATE FUNCTION VS_Distance(geom1 text, geom2 varchar,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 250
RETURN VS_Distance(geom1::geometry, geom2::text::geometry, metric, dims, period);
COMMENT ON FUNCTION VS_Distance(text, varchar, text, int, float8[]) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_Distance(geog1 geography, geog2 geography,
    metric text = 'l2', use_spheroid bool = true) RETURNS float8
AS 'MODULE_PATHNAME', 'vs_distance_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_Distance(geography, geography, text, bool)
IS 'the distance by a metric, in metres';

-- The body is text, because pg_upgrade cannot restore a parsed one that uses an unnamed parameter beside named ones.
CREATE FUNCTION VS_Distance(geog1 geography, geog2 geography, bool) RETURNS float8
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 250
AS $$ SELECT @extschema@.VS_Distance($1, $2, 'l2'::pg_catalog.text, $3) $$;
COMMENT ON FUNCTION VS_Distance(geography, geography, bool) IS 'the form that ends in use_spheroid, as in PostGIS';

CREATE FUNCTION _vs_dwithin(geom1 geometry, geom2 geometry, max_distance float8,
    metric text, dims int, period float8[]) RETURNS bool
AS 'MODULE_PATHNAME', 'vs_dwithin' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION _vs_dwithin IS 'the result of VS_DWithin on geometry';

CREATE FUNCTION VS_DWithin(geom1 geometry, geom2 geometry, max_distance float8,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS bool
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 250
RETURN _vs_dwithin(geom1, geom2, max_distance, metric, coalesce(dims, 2), coalesce(period, '{}'));
COMMENT ON FUNCTION VS_DWithin(geometry, geometry, float8, text, int, float8[])
IS 'whether the distance by a metric is at most max_distance';

CREATE FUNCTION VS_DWithin(geom1 text, geom2 varchar, max_distance float8,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS bool
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 250
RETURN VS_DWithin(geom1::geometry, geom2::text::geometry, max_distance, metric, dims, period);
COMMENT ON FUNCTION VS_DWithin(text, varchar, float8, text, int, float8[]) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_DWithin(geog1 geography, geog2 geography, max_distance float8,
    metric text = 'l2', use_spheroid bool = true) RETURNS bool
AS 'MODULE_PATHNAME', 'vs_dwithin_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_DWithin(geography, geography, float8, text, bool)
IS 'whether the distance by a metric is at most max_distance metres';

CREATE FUNCTION VS_DWithin(geog1 geography, geog2 geography, max_distance float8, bool) RETURNS bool
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 250
AS $$ SELECT @extschema@.VS_DWithin($1, $2, $3, 'l2'::pg_catalog.text, $4) $$;
COMMENT ON FUNCTION VS_DWithin(geography, geography, float8, bool) IS 'the form that ends in use_spheroid, as in PostGIS';

CREATE FUNCTION VS_DistancePairwise(a geometry[], b geometry[],
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS float8[]
AS 'MODULE_PATHNAME', 'vs_distance_pairwise' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION VS_DistancePairwise(geometry[], geometry[], text, int, float8[])
IS 'the distance of a[i] and b[i] by a metric';

CREATE FUNCTION VS_DistancePairwise(a text, b text,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS float8[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000
RETURN VS_DistancePairwise(_vs_geometries(a), _vs_geometries(b), metric, dims, period);
COMMENT ON FUNCTION VS_DistancePairwise(text, text, text, int, float8[]) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_DistancePairwise(a geography[], b geography[],
    metric text = 'l2', use_spheroid bool = true) RETURNS float8[]
AS 'MODULE_PATHNAME', 'vs_distance_pairwise_geography' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION VS_DistancePairwise(geography[], geography[], text, bool)
IS 'the distance of a[i] and b[i] by a metric, in metres';

CREATE FUNCTION VS_DistanceMatrix(a geometry[], b geometry[],
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS float8[][]
AS 'MODULE_PATHNAME', 'vs_distance_matrix' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION VS_DistanceMatrix(geometry[], geometry[], text, int, float8[])
IS 'the distances of all against all by a metric';

CREATE FUNCTION VS_DistanceMatrix(a text, b text,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS float8[][]
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 100000
RETURN VS_DistanceMatrix(_vs_geometries(a), _vs_geometries(b), metric, dims, period);
COMMENT ON FUNCTION VS_DistanceMatrix(text, text, text, int, float8[]) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_DistanceMatrix(a geography[], b geography[],
    metric text = 'l2', use_spheroid bool = true) RETURNS float8[][]
AS 'MODULE_PATHNAME', 'vs_distance_matrix_geography' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION VS_DistanceMatrix(geography[], geography[], text, bool)
IS 'the distances of all against all by a metric, in metres';

-- How two curves line up. The form for geometry takes NULL for dims, so it is not STRICT.

CREATE FUNCTION VS_MatchPath(geom1 geometry, geom2 geometry, metric text = 'frechet', dims int = NULL)
RETURNS TABLE (i bigint, j bigint, distance float8, link geometry)
AS 'MODULE_PATHNAME', 'vs_match_path' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 200;
COMMENT ON FUNCTION VS_MatchPath(geometry, geometry, text, int)
IS 'the pairs of samples along a best coupling by frechet or dtw';

CREATE FUNCTION VS_MatchPath(geom1 text, geom2 varchar, metric text = 'frechet', dims int = NULL)
RETURNS TABLE (i bigint, j bigint, distance float8, link geometry)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 200
BEGIN ATOMIC SELECT * FROM VS_MatchPath(geom1::geometry, geom2::text::geometry, metric, dims); END;
COMMENT ON FUNCTION VS_MatchPath(text, varchar, text, int) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_MatchPath(geog1 geography, geog2 geography, metric text = 'frechet')
RETURNS TABLE (i bigint, j bigint, distance float8, link geography)
AS 'MODULE_PATHNAME', 'vs_match_path_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 200;
COMMENT ON FUNCTION VS_MatchPath(geography, geography, text)
IS 'the pairs of samples along a best coupling by frechet or dtw, in metres on the sphere';

-- DBSCAN

CREATE FUNCTION VS_ClusterDBSCAN(geom geometry, eps float8, minpoints int,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS int
AS 'MODULE_PATHNAME', 'vs_cluster_dbscan_geometry' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_ClusterDBSCAN(geometry, float8, int, text, int, float8[])
IS 'the row''s DBSCAN cluster in the partition, by a symmetric metric';

CREATE FUNCTION VS_ClusterDBSCAN(geom geography, eps float8, minpoints int,
    metric text = 'l2', use_spheroid bool = true) RETURNS int
AS 'MODULE_PATHNAME', 'vs_cluster_dbscan_geography' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_ClusterDBSCAN(geography, float8, int, text, bool)
IS 'the row''s DBSCAN cluster in the partition, by a symmetric metric in metres';

CREATE FUNCTION VS_ClusterDBSCAN(geom float8[], eps float8, minpoints int,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS int
AS 'MODULE_PATHNAME', 'vs_cluster_dbscan_array' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_ClusterDBSCAN(float8[], float8, int, text, int, float8[])
IS 'the row''s DBSCAN cluster in the partition';

-- The medoid. Its steps see NULLs, so that they check the metric and count the rows.

CREATE FUNCTION _vs_medoid_add(state internal, geom geometry) RETURNS internal
AS 'MODULE_PATHNAME', 'vs_medoid_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _vs_medoid_add(internal, geometry) IS 'adds a row to VS_Medoid';

CREATE FUNCTION _vs_medoid_add(state internal, geom geometry, metric text) RETURNS internal
AS 'MODULE_PATHNAME', 'vs_medoid_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _vs_medoid_add(internal, geometry, text) IS 'adds a row to VS_Medoid';

CREATE FUNCTION _vs_medoid_geometry(state internal) RETURNS geometry
AS 'MODULE_PATHNAME', 'vs_medoid_finish' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION _vs_medoid_geometry IS 'the result of VS_Medoid on geometry';

CREATE AGGREGATE VS_Medoid(geom geometry)
(SFUNC = _vs_medoid_add, STYPE = internal, FINALFUNC = _vs_medoid_geometry, PARALLEL = SAFE);
COMMENT ON AGGREGATE VS_Medoid(geometry) IS 'the member with the least sum of distances to all';

CREATE AGGREGATE VS_Medoid(geom geometry, metric text)
(SFUNC = _vs_medoid_add, STYPE = internal, FINALFUNC = _vs_medoid_geometry, PARALLEL = SAFE);
COMMENT ON AGGREGATE VS_Medoid(geometry, text) IS 'the member with the least sum of distances to all by a symmetric metric';

CREATE FUNCTION _vs_medoid_add(state internal, geom geography) RETURNS internal
AS 'MODULE_PATHNAME', 'vs_medoid_add_geography' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _vs_medoid_add(internal, geography) IS 'adds a row to VS_Medoid';

CREATE FUNCTION _vs_medoid_add(state internal, geom geography, metric text) RETURNS internal
AS 'MODULE_PATHNAME', 'vs_medoid_add_geography' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _vs_medoid_add(internal, geography, text) IS 'adds a row to VS_Medoid';

CREATE FUNCTION _vs_medoid_geography(state internal) RETURNS geography
AS 'MODULE_PATHNAME', 'vs_medoid_finish' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION _vs_medoid_geography IS 'the result of VS_Medoid on geography';

CREATE AGGREGATE VS_Medoid(geom geography)
(SFUNC = _vs_medoid_add, STYPE = internal, FINALFUNC = _vs_medoid_geography, PARALLEL = SAFE);
COMMENT ON AGGREGATE VS_Medoid(geography) IS 'the member with the least sum of distances to all';

CREATE AGGREGATE VS_Medoid(geom geography, metric text)
(SFUNC = _vs_medoid_add, STYPE = internal, FINALFUNC = _vs_medoid_geography, PARALLEL = SAFE);
COMMENT ON AGGREGATE VS_Medoid(geography, text) IS 'the member with the least sum of distances to all by a symmetric metric';

-- When two tracks meet. The form for geometry takes NULL for dims, so it is not STRICT.

CREATE FUNCTION VS_Encounters(geom1 geometry, geom2 geometry, max_distance float8, metric text = 'approach', dims int = NULL)
RETURNS TABLE (m_start float8, m_end float8, m_closest float8, distance float8)
AS 'MODULE_PATHNAME', 'vs_encounters' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000 ROWS 2;
COMMENT ON FUNCTION VS_Encounters(geometry, geometry, float8, text, int)
IS 'the spans of M in which two tracks are within max_distance';

CREATE FUNCTION VS_Encounters(geom1 text, geom2 varchar, max_distance float8, metric text = 'approach', dims int = NULL)
RETURNS TABLE (m_start float8, m_end float8, m_closest float8, distance float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 1000 ROWS 2
BEGIN ATOMIC SELECT * FROM VS_Encounters(geom1::geometry, geom2::text::geometry, max_distance, metric, dims); END;
COMMENT ON FUNCTION VS_Encounters(text, varchar, float8, text, int) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_Encounters(geog1 geography, geog2 geography, max_distance float8, metric text = 'approach')
RETURNS TABLE (m_start float8, m_end float8, m_closest float8, distance float8)
AS 'MODULE_PATHNAME', 'vs_encounters_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 2;
COMMENT ON FUNCTION VS_Encounters(geography, geography, float8, text)
IS 'the spans of M in which two tracks are within max_distance metres on the sphere';

-- The forms of release 0.1.0 that lack `metric`. Views from then hold them, and so their dumps name them.

ALTER FUNCTION VS_DistanceJoin(anyarray, geography[], anycompatiblearray, geography[], float8, bigint, bool, bool, bool)
RENAME TO _vs_distance_join_v1;

CREATE FUNCTION VS_DistanceJoin(a_ids anyarray, a geography[], b_ids anycompatiblearray, b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    use_spheroid bool = true, metric text = 'l2')
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, exclude_coincident, metric, NULL, NULL, use_spheroid) AS r) matches $$;
COMMENT ON FUNCTION VS_DistanceJoin(anyarray, geography[], anycompatiblearray, geography[],
    float8, bigint, bool, bool, bool, text)
IS 'for each of a, those of b within max_distance metres, or the k nearest';

ALTER FUNCTION VS_DistanceJoin(geography[], geography[], float8, bigint, bool, bool, bool)
RENAME TO _vs_distance_join_v1;

CREATE FUNCTION VS_DistanceJoin(a geography[], b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    use_spheroid bool = true, metric text = 'l2')
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, exclude_coincident, metric, NULL, NULL, use_spheroid) AS r) matches $$;
COMMENT ON FUNCTION VS_DistanceJoin(geography[], geography[], float8, bigint, bool, bool, bool, text)
IS 'for each of a, those of b within max_distance metres, or the k nearest; ids are positions';

ALTER FUNCTION VS_NeighborCount(geography, float8, bigint, bool, bool)
RENAME TO _vs_neighbor_count_v1;

CREATE FUNCTION VS_NeighborCount(geom geography, max_distance float8, weight bigint = 1, exclude_coincident bool = false,
    use_spheroid bool = true, metric text = 'l2') RETURNS bigint
AS 'MODULE_PATHNAME', 'vs_neighbor_count_geography_metric' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION VS_NeighborCount(geography, float8, bigint, bool, bool, text)
IS 'the sum of the weights of the partition''s other rows within max_distance metres';

ALTER FUNCTION VS_ClusterCLUE(geography, float8, float8, float8, float8, float8, text, float8[])
RENAME TO _vs_cluster_clue_v1;

CREATE FUNCTION VS_ClusterCLUE(geom geography, density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL,
    metric text = 'l2') RETURNS int
AS 'MODULE_PATHNAME', 'vs_cluster_clue_geography_metric' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_ClusterCLUE(geography, float8, float8, float8, float8, float8, text, float8[], text)
IS 'the row''s cluster among the partition''s density peaks, in metres on the sphere';

ALTER FUNCTION VS_CLUEDetails(geography, float8, float8, float8, float8, float8, text, float8[])
RENAME TO _vs_clue_details_v1;

CREATE FUNCTION VS_CLUEDetails(geom geography, density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL,
    metric text = 'l2') RETURNS vs_clue_result
AS 'MODULE_PATHNAME', 'vs_clue_details_geography_metric' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_CLUEDetails(geography, float8, float8, float8, float8, float8, text, float8[], text)
IS 'the row''s CLUE cluster, density and distance to its parent, in metres on the sphere';

COMMENT ON FUNCTION VS_DistanceJoin(anyarray, geometry[], anycompatiblearray, geometry[],
    float8, bigint, bool, bool, text, int, float8[])
IS 'for each of a, those of b within max_distance, or the k nearest';
COMMENT ON FUNCTION VS_DistanceJoin(geometry[], geometry[], float8, bigint, bool, bool, text, int, float8[])
IS 'for each of a, those of b within max_distance, or the k nearest; ids are positions';
COMMENT ON FUNCTION VS_DistanceJoinQuery
IS 'VS_DistanceJoin of two queries, each SELECT id, value [, group]; only side b has to fit in memory';

-- Distances as conditions of joins

ALTER FUNCTION VS_HausdorffDistance(geometry, geometry, float8, bool, bool) SUPPORT _vs_within_support;
ALTER FUNCTION VS_HausdorffDistance(geography, geography, float8, bool, bool) SUPPORT _vs_within_support;
ALTER FUNCTION VS_FrechetDistance(geometry, geometry, float8, bool, text) SUPPORT _vs_within_support;
ALTER FUNCTION VS_FrechetDistance(geography, geography, float8, bool, text) SUPPORT _vs_within_support;
ALTER FUNCTION VS_HammingDistance(bytea, bytea) SUPPORT _vs_within_support;
ALTER FUNCTION VS_HammingDistance(bit varying, bit varying) SUPPORT _vs_within_support;
ALTER FUNCTION VS_HammingDistance(bigint, bigint) SUPPORT _vs_within_support;

CREATE FUNCTION _vs_decide(geom1 geometry, geom2 geometry, bound float8, is_frechet bool, densify float8) RETURNS bool
AS 'MODULE_PATHNAME', 'vs_decide' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;
COMMENT ON FUNCTION _vs_decide
IS 'whether ST_HausdorffDistance or ST_FrechetDistance is below the bound, or NULL where only PostGIS can tell';

-- An array of a domain over geometry fits geometry[] and geography[] equally well, and the server settles such a tie only
-- for a preferred type. So each function of geometry[] gets a second form, whose arrays are of a preferred domain.

CREATE DOMAIN _vs_geometry_array AS geometry[];
COMMENT ON DOMAIN _vs_geometry_array IS 'what an array of a domain over geometry is taken as';

CREATE FUNCTION _vs_plain_array(items _vs_geometry_array) RETURNS geometry[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 2
RETURN items;
COMMENT ON FUNCTION _vs_plain_array IS 'the same array, without its domain';

-- From here on, no name is looked up in a schema that others may write to.
SET LOCAL search_path = pg_catalog, pg_temp;

UPDATE pg_type SET typispreferred = true WHERE oid = '@extschema@._vs_geometry_array'::regtype;
DO $$
DECLARE
    preferred regtype := '@extschema@._vs_geometry_array';
    plain regtype := (SELECT typbasetype FROM pg_type WHERE oid = preferred);
    f record;
BEGIN
    FOR f IN
        SELECT p.oid, format('%s.%I', pronamespace::regnamespace, proname) AS name, pronamespace::regnamespace AS home,
               proargtypes::oid[] AS types, procost, prorows
        FROM pg_proc p JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e')
             JOIN pg_extension e ON (d.refclassid, d.refobjid) = (e.tableoid, e.oid)
        WHERE extname = 'vibespatial' AND proname LIKE 'vs%' AND plain = ANY (proargtypes)
    LOOP
        EXECUTE format('CREATE FUNCTION %s(%s) RETURNS %s LANGUAGE sql IMMUTABLE PARALLEL SAFE COST %s %s AS %L',
            f.name, replace(pg_get_function_arguments(f.oid), ' ' || plain, ' ' || preferred), pg_get_function_result(f.oid),
            f.procost, 'ROWS ' || nullif(f.prorows, 0),
            format(CASE WHEN f.prorows > 0 THEN 'SELECT * FROM %s(%s)' ELSE 'SELECT %s(%s)' END, f.name,
                (SELECT string_agg(CASE type WHEN plain THEN format('%s._vs_plain_array($%s)', f.home, n) ELSE '$' || n END,
                                   ', ' ORDER BY n)
                 FROM unnest(f.types) WITH ORDINALITY argument (type, n))));
        EXECUTE format('COMMENT ON FUNCTION %s(%s) IS %L', f.name,
            replace(pg_get_function_identity_arguments(f.oid), ' ' || plain, ' ' || preferred),
            'the form for an array of a domain over geometry');
    END LOOP;
END $$;

-- The types above were looked up in this schema before PostGIS's. A type of the same name there would have the library
-- read any bytes as a geometry, and its owner's checks run with each caller's rights. This must stay last.

DO $$
DECLARE
    impostor regtype := (
        SELECT used.refobjid
        FROM pg_extension own JOIN pg_depend part ON (part.refclassid, part.refobjid) = (own.tableoid, own.oid)
             JOIN pg_depend used USING (classid, objid) JOIN pg_type t ON (used.refclassid, used.refobjid) = (t.tableoid, t.oid)
        WHERE own.extname = 'vibespatial' AND NOT EXISTS (
            SELECT FROM pg_depend d JOIN pg_extension e ON (d.refclassid, d.refobjid) = (e.tableoid, e.oid)
            WHERE d.classid = t.tableoid AND d.objid IN (t.oid, t.typelem) AND e.extname IN ('postgis', 'vibespatial'))
        ORDER BY t.typelem LIMIT 1);
BEGIN
    IF impostor IS NOT NULL THEN
        RAISE 'type % hides the one of PostGIS', impostor USING ERRCODE = 'duplicate_object',
            HINT = 'Rename it, or install vibespatial in another schema.';
    END IF;
END $$;
