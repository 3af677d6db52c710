\echo Use "CREATE EXTENSION vibespatial CASCADE" to load this file. \quit

-- Curve distances

CREATE FUNCTION VS_HausdorffDistance(geom1 geometry, geom2 geometry,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS float8
AS 'MODULE_PATHNAME', 'vs_hausdorff_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;
COMMENT ON FUNCTION VS_HausdorffDistance(geometry, geometry, float8, bool, bool)
IS 'Hausdorff distance: the farthest that a sample of either geometry is from the other';

CREATE FUNCTION VS_FrechetDistance(geom1 geometry, geom2 geometry,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS float8
AS 'MODULE_PATHNAME', 'vs_frechet_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;
COMMENT ON FUNCTION VS_FrechetDistance(geometry, geometry, float8, bool, text)
IS 'discrete Frechet distance: the shortest leash that joins two walks along the samples, in order';

CREATE FUNCTION VS_HausdorffWithin(geom1 geometry, geom2 geometry, max_distance float8,
    densify float8 = 1, directed bool = false, vertices_only bool = false) RETURNS bool
AS 'MODULE_PATHNAME', 'vs_hausdorff_within' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;
COMMENT ON FUNCTION VS_HausdorffWithin(geometry, geometry, float8, float8, bool, bool)
IS 'whether the Hausdorff distance is at most max_distance';

CREATE FUNCTION VS_FrechetWithin(geom1 geometry, geom2 geometry, max_distance float8,
    densify float8 = 1, any_direction bool = false, partial text = 'none') RETURNS bool
AS 'MODULE_PATHNAME', 'vs_frechet_within' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 250;
COMMENT ON FUNCTION VS_FrechetWithin(geometry, geometry, float8, float8, bool, text)
IS 'whether the Frechet distance is at most max_distance';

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
