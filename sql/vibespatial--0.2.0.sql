\echo Use "CREATE EXTENSION vibespatial CASCADE" to load this file. \quit

-- Curve distances

-- The distance functions name this support function too, so that a query loads the library
-- in time for its own plan.
CREATE FUNCTION _vs_within_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'vs_within_support' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION _vs_within_support(internal) IS 'the index condition and the row estimate of a Within';

CREATE FUNCTION VS_HausdorffDistance(geom1 geometry, geom2 geometry,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS float8
AS 'MODULE_PATHNAME', 'vs_hausdorff_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_HausdorffDistance(geometry, geometry, float8, bool, bool)
IS 'Hausdorff distance: the farthest that a sample of either geometry is from the other';

CREATE FUNCTION VS_FrechetDistance(geom1 geometry, geom2 geometry,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS float8
AS 'MODULE_PATHNAME', 'vs_frechet_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_FrechetDistance(geometry, geometry, float8, bool, text)
IS 'discrete Frechet distance: the shortest leash that joins two walks along the samples, in order';

CREATE FUNCTION _vs_search_box(geom geometry, max_distance float8) RETURNS geometry
AS 'MODULE_PATHNAME', 'vs_search_box' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _vs_search_box(geometry, float8)
IS 'a geometry whose box holds all that is within max_distance, for the index condition of a Within';

CREATE FUNCTION VS_HausdorffWithin(geom1 geometry, geom2 geometry, max_distance float8,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS bool
AS 'MODULE_PATHNAME', 'vs_hausdorff_within' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_HausdorffWithin(geometry, geometry, float8, float8, bool, bool)
IS 'whether the Hausdorff distance is at most max_distance';

CREATE FUNCTION VS_FrechetWithin(geom1 geometry, geom2 geometry, max_distance float8,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS bool
AS 'MODULE_PATHNAME', 'vs_frechet_within' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_FrechetWithin(geometry, geometry, float8, float8, bool, text)
IS 'whether the Frechet distance is at most max_distance';

CREATE FUNCTION _vs_decide(geom1 geometry, geom2 geometry, bound float8, is_frechet bool, densify float8) RETURNS bool
AS 'MODULE_PATHNAME', 'vs_decide' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;
COMMENT ON FUNCTION _vs_decide
IS 'whether ST_HausdorffDistance or ST_FrechetDistance is below the bound, or NULL where only PostGIS can tell';

-- Curve joins. The public functions are inlined, so that the internal ones stream their rows.

CREATE FUNCTION _vs_hausdorff_join(a_ids anyarray, a "any", b_ids anycompatiblearray, b "any", by_position bool,
    max_distance float8, k bigint, exclude_same_id bool,
    densify float8, directed bool, vertices_only bool)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
AS 'MODULE_PATHNAME', 'vs_hausdorff_join' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION _vs_hausdorff_join IS 'the rows of VS_HausdorffJoin';

CREATE FUNCTION _vs_hausdorff_join_query(a_query text, b_query text, params text[], exclude_same_group bool,
    max_distance float8, k bigint, exclude_same_id bool,
    densify float8, directed bool, vertices_only bool)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
AS 'MODULE_PATHNAME', 'vs_hausdorff_join_query' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION _vs_hausdorff_join_query IS 'the rows of VS_HausdorffJoinQuery';

CREATE FUNCTION VS_HausdorffJoin(a_ids anyarray, a geometry[], b_ids anycompatiblearray, b geometry[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, directed bool = false, vertices_only bool = false)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hausdorff_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, densify, directed, vertices_only) AS r) matches $$;
COMMENT ON FUNCTION VS_HausdorffJoin(anyarray, geometry[], anycompatiblearray, geometry[],
    float8, bigint, bool, float8, bool, bool)
IS 'for each of a, those of b within max_distance or the k nearest, by Hausdorff distance';

CREATE FUNCTION VS_HausdorffJoin(a geometry[], b geometry[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, directed bool = false, vertices_only bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hausdorff_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, densify, directed, vertices_only) AS r) matches $$;
COMMENT ON FUNCTION VS_HausdorffJoin(geometry[], geometry[], float8, bigint, bool, float8, bool, bool)
IS 'the Hausdorff join of two arrays, with positions as ids';

CREATE FUNCTION VS_HausdorffJoinQuery(a_query text, b_query text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, directed bool = false, vertices_only bool = false,
    params text[] = NULL, exclude_same_group bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hausdorff_join_query(a_query, b_query, params, exclude_same_group,
        max_distance, k, exclude_same_id, densify, directed, vertices_only) AS r) matches $$;
COMMENT ON FUNCTION VS_HausdorffJoinQuery
IS 'the Hausdorff join of two queries, each SELECT id, geometry or geography [, group]';

CREATE FUNCTION _vs_frechet_join(a_ids anyarray, a "any", b_ids anycompatiblearray, b "any", by_position bool,
    max_distance float8, k bigint, exclude_same_id bool,
    densify float8, any_direction bool, partial text)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
AS 'MODULE_PATHNAME', 'vs_frechet_join' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION _vs_frechet_join IS 'the rows of VS_FrechetJoin';

CREATE FUNCTION _vs_frechet_join_query(a_query text, b_query text, params text[], exclude_same_group bool,
    max_distance float8, k bigint, exclude_same_id bool,
    densify float8, any_direction bool, partial text)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
AS 'MODULE_PATHNAME', 'vs_frechet_join_query' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION _vs_frechet_join_query IS 'the rows of VS_FrechetJoinQuery';

CREATE FUNCTION VS_FrechetJoin(a_ids anyarray, a geometry[], b_ids anycompatiblearray, b geometry[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, any_direction bool = false, partial text = 'none')
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_frechet_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, densify, any_direction, partial) AS r) matches $$;
COMMENT ON FUNCTION VS_FrechetJoin(anyarray, geometry[], anycompatiblearray, geometry[],
    float8, bigint, bool, float8, bool, text)
IS 'for each of a, those of b within max_distance or the k nearest, by Frechet distance';

CREATE FUNCTION VS_FrechetJoin(a geometry[], b geometry[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, any_direction bool = false, partial text = 'none')
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_frechet_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, densify, any_direction, partial) AS r) matches $$;
COMMENT ON FUNCTION VS_FrechetJoin(geometry[], geometry[], float8, bigint, bool, float8, bool, text)
IS 'the Frechet join of two arrays, with positions as ids';

CREATE FUNCTION VS_FrechetJoinQuery(a_query text, b_query text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, any_direction bool = false, partial text = 'none',
    params text[] = NULL, exclude_same_group bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_frechet_join_query(a_query, b_query, params, exclude_same_group,
        max_distance, k, exclude_same_id, densify, any_direction, partial) AS r) matches $$;
COMMENT ON FUNCTION VS_FrechetJoinQuery
IS 'the Frechet join of two queries, each SELECT id, geometry or geography [, group]';

CREATE FUNCTION VS_HausdorffLine(geom1 geometry, geom2 geometry,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS geometry
AS 'MODULE_PATHNAME', 'vs_hausdorff_line' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION VS_HausdorffLine(geometry, geometry, float8, bool, bool)
IS 'the line from the first geometry to the second whose length is their Hausdorff distance';

CREATE FUNCTION VS_FrechetLine(geom1 geometry, geom2 geometry,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS geometry
AS 'MODULE_PATHNAME', 'vs_frechet_line' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION VS_FrechetLine(geometry, geometry, float8, bool, text)
IS 'the line from the first geometry to the second where the Frechet leash is longest';

-- Batches. They are not STRICT, because a NULL option is an error.

CREATE FUNCTION VS_HausdorffPairwise(a geometry[], b geometry[],
    densify float8 = 1, directed bool = false, vertices_only bool = false, float32 bool = false) RETURNS float8[]
AS 'MODULE_PATHNAME', 'vs_hausdorff_pairwise' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION VS_HausdorffPairwise(geometry[], geometry[], float8, bool, bool, bool)
IS 'Hausdorff distance of a[i] and b[i]; a one-element array is paired with every element of the other';

CREATE FUNCTION VS_FrechetPairwise(a geometry[], b geometry[],
    densify float8 = 1, any_direction bool = false, partial text = 'none', float32 bool = false) RETURNS float8[]
AS 'MODULE_PATHNAME', 'vs_frechet_pairwise' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION VS_FrechetPairwise(geometry[], geometry[], float8, bool, text, bool)
IS 'Frechet distance of a[i] and b[i]; a one-element array is paired with every element of the other';

CREATE FUNCTION VS_HausdorffMatrix(a geometry[], b geometry[],
    densify float8 = 1, directed bool = false, vertices_only bool = false, float32 bool = false) RETURNS float8[][]
AS 'MODULE_PATHNAME', 'vs_hausdorff_matrix' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION VS_HausdorffMatrix(geometry[], geometry[], float8, bool, bool, bool)
IS 'Hausdorff distances of all against all; element [i][j] is that of a[i] and b[j]';

CREATE FUNCTION VS_FrechetMatrix(a geometry[], b geometry[],
    densify float8 = 1, any_direction bool = false, partial text = 'none', float32 bool = false) RETURNS float8[][]
AS 'MODULE_PATHNAME', 'vs_frechet_matrix' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION VS_FrechetMatrix(geometry[], geometry[], float8, bool, text, bool)
IS 'Frechet distances of all against all; element [i][j] is that of a[i] and b[j]';

-- Curves on the globe

CREATE FUNCTION _vs_search_box(geog geography, max_distance float8) RETURNS geography
AS 'MODULE_PATHNAME', 'vs_search_box_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _vs_search_box(geography, float8)
IS 'a geography whose stored box holds all that is within max_distance, for the index condition of a Within';

CREATE FUNCTION VS_HausdorffDistance(geog1 geography, geog2 geography,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS float8
AS 'MODULE_PATHNAME', 'vs_hausdorff_distance_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_HausdorffDistance(geography, geography, float8, bool, bool)
IS 'Hausdorff distance, in metres on the sphere';

CREATE FUNCTION VS_FrechetDistance(geog1 geography, geog2 geography,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS float8
AS 'MODULE_PATHNAME', 'vs_frechet_distance_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_FrechetDistance(geography, geography, float8, bool, text)
IS 'Frechet distance, in metres on the sphere';

CREATE FUNCTION VS_HausdorffWithin(geog1 geography, geog2 geography, max_distance float8,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS bool
AS 'MODULE_PATHNAME', 'vs_hausdorff_within_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_HausdorffWithin(geography, geography, float8, float8, bool, bool)
IS 'whether the Hausdorff distance is at most max_distance metres';

CREATE FUNCTION VS_FrechetWithin(geog1 geography, geog2 geography, max_distance float8,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS bool
AS 'MODULE_PATHNAME', 'vs_frechet_within_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_FrechetWithin(geography, geography, float8, float8, bool, text)
IS 'whether the Frechet distance is at most max_distance metres';

CREATE FUNCTION VS_HausdorffLine(geog1 geography, geog2 geography,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS geography
AS 'MODULE_PATHNAME', 'vs_hausdorff_line_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION VS_HausdorffLine(geography, geography, float8, bool, bool)
IS 'the arc from the first geography to the second whose length is their Hausdorff distance';

CREATE FUNCTION VS_FrechetLine(geog1 geography, geog2 geography,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS geography
AS 'MODULE_PATHNAME', 'vs_frechet_line_geography' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION VS_FrechetLine(geography, geography, float8, bool, text)
IS 'the arc from the first geography to the second whose length is their Frechet distance';

CREATE FUNCTION VS_HausdorffPairwise(a geography[], b geography[],
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS float8[]
AS 'MODULE_PATHNAME', 'vs_hausdorff_pairwise_geography' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION VS_HausdorffPairwise(geography[], geography[], float8, bool, bool)
IS 'Hausdorff distance of a[i] and b[i], in metres on the sphere';

CREATE FUNCTION VS_FrechetPairwise(a geography[], b geography[],
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS float8[]
AS 'MODULE_PATHNAME', 'vs_frechet_pairwise_geography' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION VS_FrechetPairwise(geography[], geography[], float8, bool, text)
IS 'Frechet distance of a[i] and b[i], in metres on the sphere';

CREATE FUNCTION VS_HausdorffMatrix(a geography[], b geography[],
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS float8[][]
AS 'MODULE_PATHNAME', 'vs_hausdorff_matrix_geography' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION VS_HausdorffMatrix(geography[], geography[], float8, bool, bool)
IS 'Hausdorff distances of all against all, in metres on the sphere';

CREATE FUNCTION VS_FrechetMatrix(a geography[], b geography[],
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS float8[][]
AS 'MODULE_PATHNAME', 'vs_frechet_matrix_geography' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION VS_FrechetMatrix(geography[], geography[], float8, bool, text)
IS 'Frechet distances of all against all, in metres on the sphere';

CREATE FUNCTION VS_HausdorffJoin(a_ids anyarray, a geography[], b_ids anycompatiblearray, b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, directed bool = false, vertices_only bool = false)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hausdorff_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, densify, directed, vertices_only) AS r) matches $$;
COMMENT ON FUNCTION VS_HausdorffJoin(anyarray, geography[], anycompatiblearray, geography[],
    float8, bigint, bool, float8, bool, bool)
IS 'for each of a, those of b within max_distance metres or the k nearest, by Hausdorff distance';

CREATE FUNCTION VS_HausdorffJoin(a geography[], b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, directed bool = false, vertices_only bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hausdorff_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, densify, directed, vertices_only) AS r) matches $$;
COMMENT ON FUNCTION VS_HausdorffJoin(geography[], geography[], float8, bigint, bool, float8, bool, bool)
IS 'for each of a, those of b within max_distance metres or the k nearest, by Hausdorff distance; ids are positions';

CREATE FUNCTION VS_FrechetJoin(a_ids anyarray, a geography[], b_ids anycompatiblearray, b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, any_direction bool = false, partial text = 'none')
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_frechet_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, densify, any_direction, partial) AS r) matches $$;
COMMENT ON FUNCTION VS_FrechetJoin(anyarray, geography[], anycompatiblearray, geography[],
    float8, bigint, bool, float8, bool, text)
IS 'for each of a, those of b within max_distance metres or the k nearest, by Frechet distance';

CREATE FUNCTION VS_FrechetJoin(a geography[], b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, any_direction bool = false, partial text = 'none')
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_frechet_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, densify, any_direction, partial) AS r) matches $$;
COMMENT ON FUNCTION VS_FrechetJoin(geography[], geography[], float8, bigint, bool, float8, bool, text)
IS 'for each of a, those of b within max_distance metres or the k nearest, by Frechet distance; ids are positions';

-- Bare literals and untyped parameters mean geometry. Without these they would fit geography as well. The pair of
-- text and varchar loses to geometry wherever one argument is a geometry.

-- PostGIS parts the elements of geometry[] by colons, and lets WKT go unquoted. Drivers send a list of strings as a
-- text[], with commas and quotes. A literal that fits both has one element, and means the same in both.
CREATE FUNCTION _vs_geometries(literal text) RETURNS geometry[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 100
RETURN CASE WHEN literal LIKE '%:%' OR (literal LIKE '%(%' AND literal NOT LIKE '%"%') THEN literal::geometry[]
            ELSE literal::text[]::geometry[] END;
COMMENT ON FUNCTION _vs_geometries IS 'what a bare literal or an untyped parameter means as an array of values';

CREATE FUNCTION VS_HausdorffDistance(geom1 text, geom2 varchar,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS float8
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 250
RETURN VS_HausdorffDistance(geom1::geometry, geom2::text::geometry, densify, directed, vertices_only);
COMMENT ON FUNCTION VS_HausdorffDistance(text, varchar, float8, bool, bool) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_FrechetDistance(geom1 text, geom2 varchar,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS float8
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 250
RETURN VS_FrechetDistance(geom1::geometry, geom2::text::geometry, densify, any_direction, partial);
COMMENT ON FUNCTION VS_FrechetDistance(text, varchar, float8, bool, text) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_HausdorffWithin(geom1 text, geom2 varchar, max_distance float8,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS bool
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 250
RETURN VS_HausdorffWithin(geom1::geometry, geom2::text::geometry, max_distance, densify, directed, vertices_only);
COMMENT ON FUNCTION VS_HausdorffWithin(text, varchar, float8, float8, bool, bool) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_FrechetWithin(geom1 text, geom2 varchar, max_distance float8,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS bool
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 250
RETURN VS_FrechetWithin(geom1::geometry, geom2::text::geometry, max_distance, densify, any_direction, partial);
COMMENT ON FUNCTION VS_FrechetWithin(text, varchar, float8, float8, bool, text) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_HausdorffLine(geom1 text, geom2 varchar,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS geometry
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 500
RETURN VS_HausdorffLine(geom1::geometry, geom2::text::geometry, densify, directed, vertices_only);
COMMENT ON FUNCTION VS_HausdorffLine(text, varchar, float8, bool, bool) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_FrechetLine(geom1 text, geom2 varchar,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS geometry
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 500
RETURN VS_FrechetLine(geom1::geometry, geom2::text::geometry, densify, any_direction, partial);
COMMENT ON FUNCTION VS_FrechetLine(text, varchar, float8, bool, text) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_HausdorffPairwise(a text, b text,
    densify float8 = 1, directed bool = false, vertices_only bool = false, float32 bool = false) RETURNS float8[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000
RETURN VS_HausdorffPairwise(_vs_geometries(a), _vs_geometries(b), densify, directed, vertices_only, float32);
COMMENT ON FUNCTION VS_HausdorffPairwise(text, text, float8, bool, bool, bool) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_FrechetPairwise(a text, b text,
    densify float8 = 1, any_direction bool = false, partial text = 'none', float32 bool = false) RETURNS float8[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000
RETURN VS_FrechetPairwise(_vs_geometries(a), _vs_geometries(b), densify, any_direction, partial, float32);
COMMENT ON FUNCTION VS_FrechetPairwise(text, text, float8, bool, text, bool) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_HausdorffMatrix(a text, b text,
    densify float8 = 1, directed bool = false, vertices_only bool = false, float32 bool = false) RETURNS float8[][]
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 100000
RETURN VS_HausdorffMatrix(_vs_geometries(a), _vs_geometries(b), densify, directed, vertices_only, float32);
COMMENT ON FUNCTION VS_HausdorffMatrix(text, text, float8, bool, bool, bool) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_FrechetMatrix(a text, b text,
    densify float8 = 1, any_direction bool = false, partial text = 'none', float32 bool = false) RETURNS float8[][]
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 100000
RETURN VS_FrechetMatrix(_vs_geometries(a), _vs_geometries(b), densify, any_direction, partial, float32);
COMMENT ON FUNCTION VS_FrechetMatrix(text, text, float8, bool, text, bool) IS 'the form for geometry, given as text';

CREATE FUNCTION VS_HausdorffJoin(a_ids anyarray, a text, b_ids anycompatiblearray, b text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, directed bool = false, vertices_only bool = false)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hausdorff_join(
        a_ids, @extschema@._vs_geometries(a), b_ids, @extschema@._vs_geometries(b), false,
        max_distance, k, exclude_same_id, densify, directed, vertices_only) AS r) matches $$;
COMMENT ON FUNCTION VS_HausdorffJoin(anyarray, text, anycompatiblearray, text,
    float8, bigint, bool, float8, bool, bool)
IS 'the join of geometry, for bare literals and untyped parameters';

CREATE FUNCTION VS_HausdorffJoin(a text, b text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, directed bool = false, vertices_only bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hausdorff_join(
        NULL::bigint[], @extschema@._vs_geometries(a), NULL::bigint[], @extschema@._vs_geometries(b), true,
        max_distance, k, exclude_same_id, densify, directed, vertices_only) AS r) matches $$;
COMMENT ON FUNCTION VS_HausdorffJoin(text, text, float8, bigint, bool, float8, bool, bool)
IS 'the join of geometry, for bare literals and untyped parameters; ids are positions';

CREATE FUNCTION VS_FrechetJoin(a_ids anyarray, a text, b_ids anycompatiblearray, b text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, any_direction bool = false, partial text = 'none')
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_frechet_join(
        a_ids, @extschema@._vs_geometries(a), b_ids, @extschema@._vs_geometries(b), false,
        max_distance, k, exclude_same_id, densify, any_direction, partial) AS r) matches $$;
COMMENT ON FUNCTION VS_FrechetJoin(anyarray, text, anycompatiblearray, text,
    float8, bigint, bool, float8, bool, text)
IS 'the join of geometry, for bare literals and untyped parameters';

CREATE FUNCTION VS_FrechetJoin(a text, b text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    densify float8 = 1, any_direction bool = false, partial text = 'none')
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_frechet_join(
        NULL::bigint[], @extschema@._vs_geometries(a), NULL::bigint[], @extschema@._vs_geometries(b), true,
        max_distance, k, exclude_same_id, densify, any_direction, partial) AS r) matches $$;
COMMENT ON FUNCTION VS_FrechetJoin(text, text, float8, bigint, bool, float8, bool, text)
IS 'the join of geometry, for bare literals and untyped parameters; ids are positions';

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

-- Joins by any metric. The public functions are inlined, and call these two from a select list, where rows stream.

CREATE FUNCTION _vs_distance_join(a_ids anyarray, a "any", b_ids anycompatiblearray, b "any", by_position bool,
    max_distance float8, k bigint, exclude_same_id bool, exclude_coincident bool,
    metric text, dims int, period float8[], use_spheroid bool)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
AS 'MODULE_PATHNAME', 'vs_distance_join' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000;
COMMENT ON FUNCTION _vs_distance_join IS 'the rows of VS_DistanceJoin';

CREATE FUNCTION _vs_distance_join_query(a_query text, b_query text, params text[], exclude_same_group bool,
    max_distance float8, k bigint, exclude_same_id bool, exclude_coincident bool,
    metric text, dims int, period float8[], use_spheroid bool)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
AS 'MODULE_PATHNAME', 'vs_distance_join_query' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000 ROWS 10000;
COMMENT ON FUNCTION _vs_distance_join_query IS 'the rows of VS_DistanceJoinQuery';

CREATE FUNCTION VS_DistanceJoin(a_ids anyarray, a geometry[], b_ids anycompatiblearray, b geometry[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    metric text = 'l2', dims int = NULL, period float8[] = NULL)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, exclude_coincident, metric, dims, period, true) AS r) matches $$;
COMMENT ON FUNCTION VS_DistanceJoin(anyarray, geometry[], anycompatiblearray, geometry[],
    float8, bigint, bool, bool, text, int, float8[])
IS 'for each of a, those of b within max_distance, or the k nearest';

CREATE FUNCTION VS_DistanceJoin(a geometry[], b geometry[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    metric text = 'l2', dims int = NULL, period float8[] = NULL)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, exclude_coincident, metric, dims, period, true) AS r) matches $$;
COMMENT ON FUNCTION VS_DistanceJoin(geometry[], geometry[], float8, bigint, bool, bool, text, int, float8[])
IS 'for each of a, those of b within max_distance, or the k nearest; ids are positions';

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

CREATE FUNCTION VS_DistanceJoin(a geography[], b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    use_spheroid bool = true, metric text = 'l2')
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, exclude_coincident, metric, NULL, NULL, use_spheroid) AS r) matches $$;
COMMENT ON FUNCTION VS_DistanceJoin(geography[], geography[], float8, bigint, bool, bool, bool, text)
IS 'for each of a, those of b within max_distance metres, or the k nearest; ids are positions';

CREATE FUNCTION VS_DistanceJoin(a_ids anyarray, a text, b_ids anycompatiblearray, b text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    metric text = 'l2', dims int = NULL, period float8[] = NULL)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(
        a_ids, @extschema@._vs_geometries(a), b_ids, @extschema@._vs_geometries(b), false,
        max_distance, k, exclude_same_id, exclude_coincident, metric, dims, period, true) AS r) matches $$;
COMMENT ON FUNCTION VS_DistanceJoin(anyarray, text, anycompatiblearray, text,
    float8, bigint, bool, bool, text, int, float8[])
IS 'the join of geometry, for bare literals and untyped parameters';

CREATE FUNCTION VS_DistanceJoin(a text, b text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    metric text = 'l2', dims int = NULL, period float8[] = NULL)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(
        NULL::bigint[], @extschema@._vs_geometries(a), NULL::bigint[], @extschema@._vs_geometries(b), true,
        max_distance, k, exclude_same_id, exclude_coincident, metric, dims, period, true) AS r) matches $$;
COMMENT ON FUNCTION VS_DistanceJoin(text, text, float8, bigint, bool, bool, text, int, float8[])
IS 'the join of geometry, for bare literals and untyped parameters; ids are positions';

CREATE FUNCTION VS_DistanceJoinQuery(a_query text, b_query text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    metric text = 'l2', dims int = NULL, period float8[] = NULL, use_spheroid bool = true,
    params text[] = NULL, exclude_same_group bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join_query(a_query, b_query, params, exclude_same_group,
        max_distance, k, exclude_same_id, exclude_coincident, metric, dims, period, use_spheroid) AS r) matches $$;
COMMENT ON FUNCTION VS_DistanceJoinQuery
IS 'VS_DistanceJoin of two queries, each SELECT id, value [, group]; only side b has to fit in memory';

-- Neighbour counts

CREATE FUNCTION VS_NeighborCount(geom geometry, max_distance float8, weight bigint = 1, exclude_coincident bool = false,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS bigint
AS 'MODULE_PATHNAME', 'vs_neighbor_count_geometry' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION VS_NeighborCount(geometry, float8, bigint, bool, text, int, float8[])
IS 'the sum of the weights of the partition''s other rows within max_distance';

CREATE FUNCTION VS_NeighborCount(geom geography, max_distance float8, weight bigint = 1, exclude_coincident bool = false,
    use_spheroid bool = true, metric text = 'l2') RETURNS bigint
AS 'MODULE_PATHNAME', 'vs_neighbor_count_geography_metric' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION VS_NeighborCount(geography, float8, bigint, bool, bool, text)
IS 'the sum of the weights of the partition''s other rows within max_distance metres';

CREATE FUNCTION VS_NeighborCount(geom float8[], max_distance float8, weight bigint = 1, exclude_coincident bool = false,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS bigint
AS 'MODULE_PATHNAME', 'vs_neighbor_count_array' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION VS_NeighborCount(float8[], float8, bigint, bool, text, int, float8[])
IS 'the sum of the weights of the partition''s other rows within max_distance';

-- Hamming matching. The public joins are inlined, so that the internal ones stream their rows.

CREATE FUNCTION VS_HammingDistance(a bytea, b bytea) RETURNS int
AS 'MODULE_PATHNAME', 'vs_hamming_distance_bytea' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_HammingDistance(bytea, bytea) IS 'the number of bits in which a and b differ';

CREATE FUNCTION VS_HammingDistance(a bit varying, b bit varying) RETURNS int
AS 'MODULE_PATHNAME', 'vs_hamming_distance_varbit' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_HammingDistance(bit varying, bit varying) IS 'the number of bits in which a and b differ';

CREATE FUNCTION VS_HammingDistance(a bigint, b bigint) RETURNS int
AS 'MODULE_PATHNAME', 'vs_hamming_distance_bigint' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2
SUPPORT _vs_within_support;
COMMENT ON FUNCTION VS_HammingDistance(bigint, bigint) IS 'the number of bits in which a and b differ';

CREATE FUNCTION _vs_hamming_join(a_ids anyarray, a "any", b_ids anycompatiblearray, b "any", by_position bool,
    max_distance float8, k bigint, exclude_same_id bool, ratio float8, cross_check bool)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
AS 'MODULE_PATHNAME', 'vs_hamming_join' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000;
COMMENT ON FUNCTION _vs_hamming_join IS 'the rows of VS_HammingJoin';

CREATE FUNCTION _vs_hamming_join_query(a_query text, b_query text, params text[], exclude_same_group bool,
    max_distance float8, k bigint, exclude_same_id bool, ratio float8, cross_check bool)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
AS 'MODULE_PATHNAME', 'vs_hamming_join_query' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000 ROWS 10000;
COMMENT ON FUNCTION _vs_hamming_join_query IS 'the rows of VS_HammingJoinQuery';

CREATE FUNCTION VS_HammingJoin(a_ids anyarray, a bytea[], b_ids anycompatiblearray, b bytea[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    ratio float8 = NULL, cross_check bool = false)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION VS_HammingJoin(anyarray, bytea[], anycompatiblearray, bytea[],
    float8, bigint, bool, float8, bool)
IS 'for each descriptor of a, the best of b, the k best, or those within max_distance';

CREATE FUNCTION VS_HammingJoin(a bytea[], b bytea[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    ratio float8 = NULL, cross_check bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION VS_HammingJoin(bytea[], bytea[], float8, bigint, bool, float8, bool)
IS 'for each descriptor of a, the best of b, the k best, or those within max_distance; ids are positions';

CREATE FUNCTION VS_HammingJoin(a_ids anyarray, a bit varying[], b_ids anycompatiblearray, b bit varying[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    ratio float8 = NULL, cross_check bool = false)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION VS_HammingJoin(anyarray, bit varying[], anycompatiblearray, bit varying[],
    float8, bigint, bool, float8, bool)
IS 'for each descriptor of a, the best of b, the k best, or those within max_distance';

CREATE FUNCTION VS_HammingJoin(a bit varying[], b bit varying[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    ratio float8 = NULL, cross_check bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION VS_HammingJoin(bit varying[], bit varying[], float8, bigint, bool, float8, bool)
IS 'for each descriptor of a, the best of b, the k best, or those within max_distance; ids are positions';

CREATE FUNCTION VS_HammingJoin(a_ids anyarray, a bigint[], b_ids anycompatiblearray, b bigint[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    ratio float8 = NULL, cross_check bool = false)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION VS_HammingJoin(anyarray, bigint[], anycompatiblearray, bigint[],
    float8, bigint, bool, float8, bool)
IS 'for each descriptor of a, the best of b, the k best, or those within max_distance';

CREATE FUNCTION VS_HammingJoin(a bigint[], b bigint[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    ratio float8 = NULL, cross_check bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION VS_HammingJoin(bigint[], bigint[], float8, bigint, bool, float8, bool)
IS 'for each descriptor of a, the best of b, the k best, or those within max_distance; ids are positions';

CREATE FUNCTION VS_HammingJoinQuery(a_query text, b_query text,
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false,
    ratio float8 = NULL, cross_check bool = false, params text[] = NULL, exclude_same_group bool = false)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint, group_key text)
LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_hamming_join_query(a_query, b_query, params, exclude_same_group,
        max_distance, k, exclude_same_id, ratio, cross_check) AS r) matches $$;
COMMENT ON FUNCTION VS_HammingJoinQuery IS 'VS_HammingJoin of the rows of two queries: SELECT id, descriptor [, group]';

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

-- Clustering

CREATE TYPE vs_clue_result AS (cluster int, is_seed bool, density float8, parent_distance float8);
COMMENT ON TYPE vs_clue_result IS 'what CLUE finds for one row';

CREATE FUNCTION VS_ClusterCLUE(geom geometry, density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS int
AS 'MODULE_PATHNAME', 'vs_cluster_clue_geometry' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_ClusterCLUE(geometry, float8, float8, float8, float8, float8, text, float8[], text, int, float8[])
IS 'the row''s cluster among the partition''s density peaks';

CREATE FUNCTION VS_ClusterCLUE(geom geography, density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL,
    metric text = 'l2') RETURNS int
AS 'MODULE_PATHNAME', 'vs_cluster_clue_geography_metric' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_ClusterCLUE(geography, float8, float8, float8, float8, float8, text, float8[], text)
IS 'the row''s cluster among the partition''s density peaks, in metres on the sphere';

CREATE FUNCTION VS_ClusterCLUE(geom float8[], density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS int
AS 'MODULE_PATHNAME', 'vs_cluster_clue_array' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_ClusterCLUE(float8[], float8, float8, float8, float8, float8, text, float8[], text, int, float8[])
IS 'the row''s cluster among the partition''s density peaks';

CREATE FUNCTION VS_CLUEDetails(geom geometry, density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS vs_clue_result
AS 'MODULE_PATHNAME', 'vs_clue_details_geometry' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_CLUEDetails(geometry, float8, float8, float8, float8, float8, text, float8[], text, int, float8[])
IS 'the row''s CLUE cluster, density and distance to its parent';

CREATE FUNCTION VS_CLUEDetails(geom geography, density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL,
    metric text = 'l2') RETURNS vs_clue_result
AS 'MODULE_PATHNAME', 'vs_clue_details_geography_metric' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_CLUEDetails(geography, float8, float8, float8, float8, float8, text, float8[], text)
IS 'the row''s CLUE cluster, density and distance to its parent, in metres on the sphere';

CREATE FUNCTION VS_CLUEDetails(geom float8[], density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL,
    metric text = 'l2', dims int = NULL, period float8[] = NULL) RETURNS vs_clue_result
AS 'MODULE_PATHNAME', 'vs_clue_details_array' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION VS_CLUEDetails(float8[], float8, float8, float8, float8, float8, text, float8[], text, int, float8[])
IS 'the row''s CLUE cluster, density and distance to its parent';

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

CREATE FUNCTION _vs_distance_join_v1(a_ids anyarray, a geography[], b_ids anycompatiblearray, b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    use_spheroid bool = true)
RETURNS TABLE (a_id anyelement, b_id anycompatible, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(a_ids, a, b_ids, b, false,
        max_distance, k, exclude_same_id, exclude_coincident, 'l2', NULL, NULL, use_spheroid) AS r) matches $$;
COMMENT ON FUNCTION _vs_distance_join_v1(anyarray, geography[], anycompatiblearray, geography[],
    float8, bigint, bool, bool, bool)
IS 'for each point of a, those of b within max_distance metres, or the k nearest';

CREATE FUNCTION _vs_distance_join_v1(a geography[], b geography[],
    max_distance float8 = NULL, k bigint = NULL, exclude_same_id bool = false, exclude_coincident bool = false,
    use_spheroid bool = true)
RETURNS TABLE (a_id bigint, b_id bigint, distance float8, rank bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT @extschema@._vs_distance_join(NULL::bigint[], a, NULL::bigint[], b, true,
        max_distance, k, exclude_same_id, exclude_coincident, 'l2', NULL, NULL, use_spheroid) AS r) matches $$;
COMMENT ON FUNCTION _vs_distance_join_v1(geography[], geography[], float8, bigint, bool, bool, bool)
IS 'for each point of a, those of b within max_distance metres, or the k nearest; ids are positions';

CREATE FUNCTION _vs_neighbor_count_v1(geom geography, max_distance float8, weight bigint = 1, exclude_coincident bool = false,
    use_spheroid bool = true) RETURNS bigint
AS 'MODULE_PATHNAME', 'vs_neighbor_count_geography' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _vs_neighbor_count_v1(geography, float8, bigint, bool, bool)
IS 'the sum of the weights of the partition''s other rows within max_distance metres';

CREATE FUNCTION _vs_cluster_clue_v1(geom geography, density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL) RETURNS int
AS 'MODULE_PATHNAME', 'vs_cluster_clue_geography' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION _vs_cluster_clue_v1(geography, float8, float8, float8, float8, float8, text, float8[])
IS 'the row''s cluster among the partition''s density peaks, in metres on the sphere';

CREATE FUNCTION _vs_clue_details_v1(geom geography, density_radius float8, min_density float8, outlier_distance float8 = NULL,
    seed_distance float8 = NULL, weight float8 = 1, kernel text = 'flat', kernel_args float8[] = NULL) RETURNS vs_clue_result
AS 'MODULE_PATHNAME', 'vs_clue_details_geography' LANGUAGE c WINDOW IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION _vs_clue_details_v1(geography, float8, float8, float8, float8, float8, text, float8[])
IS 'the row''s CLUE cluster, density and distance to its parent, in metres on the sphere';

-- State

CREATE FUNCTION VS_Version() RETURNS text
AS 'MODULE_PATHNAME', 'vs_version' LANGUAGE c VOLATILE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION VS_Version() IS 'the release, the SIMD target and the CUDA build';

CREATE FUNCTION VS_Devices()
RETURNS TABLE (device int, name text, compute_capability text, memory_bytes bigint, usable bool, problem text)
AS 'MODULE_PATHNAME', 'vs_devices' LANGUAGE c VOLATILE PARALLEL SAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION VS_Devices() IS 'the graphics cards, or why none is usable';

-- Restricted to the leader, since a parallel worker has not seen the connection's calls.
CREATE FUNCTION _vs_last_call()
RETURNS TABLE (function_name text, engine text, a_rows bigint, b_rows bigint, result_rows bigint,
    gather_ms float8, transfer_ms float8, compute_ms float8, return_ms float8, peak_bytes bigint)
AS 'MODULE_PATHNAME', 'vs_last_call' LANGUAGE c VOLATILE PARALLEL RESTRICTED COST 10 ROWS 1;
COMMENT ON FUNCTION _vs_last_call() IS 'the row of the view vs_last_call';

CREATE VIEW vs_last_call AS SELECT * FROM _vs_last_call();
COMMENT ON VIEW vs_last_call IS 'this connection''s latest batch call: its engine, its rows and where the time went';
GRANT SELECT ON vs_last_call TO PUBLIC;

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
