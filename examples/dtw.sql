-- The SQL of dtw.cpp. The geography forms, and the join by position, are written as those of VS_Frechet are.

CREATE FUNCTION VS_DtwDistance(geom1 geometry, geom2 geometry, densify float8 = 1, penalty float8 = 0) RETURNS float8
AS 'MODULE_PATHNAME', 'vs_dtw_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;

CREATE FUNCTION VS_DtwDistance(geog1 geography, geog2 geography, densify float8 = 1, penalty float8 = 0) RETURNS float8
AS 'MODULE_PATHNAME', 'vs_dtw_distance_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;

-- Without _vs_within_support, which counts on the bounds and the options of the built-in measures.
CREATE FUNCTION VS_DtwWithin(geom1 geometry, geom2 geometry, max_distance float8,
    densify float8 = 1, penalty float8 = 0) RETURNS bool
AS 'MODULE_PATHNAME', 'vs_dtw_within' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;

CREATE FUNCTION VS_DtwPairwise(a geometry[], b geometry[], densify float8 = 1, penalty float8 = 0) RETURNS float8[]
AS 'MODULE_PATHNAME', 'vs_dtw_pairwise' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

CREATE FUNCTION VS_DtwMatrix(a geometry[], b geometry[], densify float8 = 1, penalty float8 = 0) RETURNS float8[][]
AS 'MODULE_PATHNAME', 'vs_dtw_matrix' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;

CREATE FUNCTION _vs_dtw_join(a_ids anyarray, a "any", b_ids anycompatiblearray, b "any", by_position bool,
    max_distance float8, k bigint, exclude_same_id bool, densify float8, penalty float8)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
AS 'MODULE_PATHNAME', 'vs_dtw_join' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000;

CREATE FUNCTION VS_DtwJoin(a_ids anyarray, a geometry[], b_ids anycompatiblearray, b geometry[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, densify float8 = 1, penalty float8 = 0)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_dtw_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, densify, penalty) AS r) matches $$;

CREATE FUNCTION _vs_dtw_join_query(a_query text, b_query text, params text[], exclude_same_group bool,
    max_distance float8, k bigint, exclude_same_id bool, densify float8, penalty float8)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
AS 'MODULE_PATHNAME', 'vs_dtw_join_query' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000 ROWS 1000;

CREATE FUNCTION VS_DtwJoinQuery(a_query text, b_query text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, densify float8 = 1, penalty float8 = 0,
    params text[] = NULL, exclude_same_group bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_dtw_join_query(a_query, b_query, params, exclude_same_group,
        max_distance, k, exclude_same_id, densify, penalty) AS r) matches $$;
