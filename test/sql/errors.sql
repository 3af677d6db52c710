-- Each refusal, followed by its SQLSTATE.
\set point '''POINT(0 0)''::geometry'
\set line '''LINESTRING(0 0,1 1)''::geometry'

-- Mixed SRIDs
SELECT VS_HausdorffDistance(ST_SetSRID(:point, 4326), ST_SetSRID(:point, 3857)); \echo :SQLSTATE
SELECT VS_FrechetDistance(:point, ST_SetSRID(:point, 4326)); \echo :SQLSTATE
SELECT VS_FrechetPairwise(ARRAY[:point, ST_SetSRID(:point, 4326)], ARRAY[:point, ST_SetSRID(:point, 4326)]); \echo :SQLSTATE
SELECT VS_HausdorffMatrix(ARRAY[:point], ARRAY[:point, NULL, ST_SetSRID(:point, 3857)]); \echo :SQLSTATE

-- Coordinates
SELECT VS_HausdorffDistance(ST_MakePoint(1, 'NaN'), :point); \echo :SQLSTATE
SELECT VS_FrechetDistance(:point, ST_MakeLine(:point, ST_MakePoint('-Infinity', 1))); \echo :SQLSTATE
SELECT VS_HausdorffPairwise(ARRAY[:point, :line, ST_MakePoint(1.1e150, 0)], ARRAY[:point]); \echo :SQLSTATE
SELECT VS_FrechetMatrix(ARRAY[:point], ARRAY[:point, 'CIRCULARSTRING(0 0,NaN 1,2 0)']); \echo :SQLSTATE

-- Types
SELECT VS_FrechetDistance(:point, 'POLYHEDRALSURFACE(((0 0 0,6 0 0,0 6 0,0 0 0)))'); \echo :SQLSTATE
SELECT VS_HausdorffMatrix(ARRAY['GEOMETRYCOLLECTION(POLYHEDRALSURFACE(((0 0,6 0,0 6,0 0))))'::geometry], ARRAY[:point]); \echo :SQLSTATE

-- Options
SELECT VS_HausdorffDistance(:line, :line, 0); \echo :SQLSTATE
SELECT VS_FrechetDistance(:line, :line, 1.5); \echo :SQLSTATE
SELECT VS_FrechetDistance(:line, :line, 1.0000000000000002); \echo :SQLSTATE
SELECT VS_HausdorffPairwise(ARRAY[:line], ARRAY[:line], 'NaN'); \echo :SQLSTATE
SELECT VS_FrechetMatrix(ARRAY[:line], ARRAY[:line], 1e-30); \echo :SQLSTATE
SELECT VS_FrechetDistance(:line, :line, partial => 'suffix'); \echo :SQLSTATE
SELECT VS_FrechetPairwise(ARRAY[:line], ARRAY[:line], partial => ''); \echo :SQLSTATE
SELECT VS_FrechetMatrix(ARRAY[:line], ARRAY[:line], partial => 'anything'); \echo :SQLSTATE

-- NULL for an option of a batch
SELECT VS_HausdorffPairwise(ARRAY[:line], ARRAY[:line], densify => NULL); \echo :SQLSTATE
SELECT VS_HausdorffPairwise(ARRAY[:line], ARRAY[:line], directed => NULL); \echo :SQLSTATE
SELECT VS_HausdorffMatrix(ARRAY[:line], ARRAY[:line], vertices_only => NULL); \echo :SQLSTATE
SELECT VS_FrechetPairwise(ARRAY[:line], ARRAY[:line], any_direction => NULL); \echo :SQLSTATE
SELECT VS_FrechetMatrix(ARRAY[:line], ARRAY[:line], partial => NULL); \echo :SQLSTATE
SELECT VS_FrechetMatrix(ARRAY[:line], ARRAY[:line], float32 => NULL); \echo :SQLSTATE

-- Arrays
SELECT VS_HausdorffPairwise(ARRAY[:line, :line], ARRAY[:line, :line, :line]); \echo :SQLSTATE
SELECT VS_FrechetPairwise('{}', ARRAY[:line, :line]); \echo :SQLSTATE
SELECT VS_FrechetPairwise(ARRAY[[:line], [:line]], ARRAY[:line, :line]); \echo :SQLSTATE
SELECT VS_HausdorffMatrix(ARRAY[:line], ARRAY[[:line, :line]]); \echo :SQLSTATE

-- Limits: 100 million samples and one, a result above 1 GB, and 257 collections
SELECT VS_HausdorffDistance(:line, :point, 1e-8); \echo :SQLSTATE
SELECT VS_FrechetPairwise(ARRAY[:point], ARRAY[:point, :line], 1e-8); \echo :SQLSTATE
SELECT VS_FrechetMatrix(points, points) FROM array_fill(:point, ARRAY[11586]) points; \echo :SQLSTATE
SELECT VS_HausdorffMatrix(points, points) FROM array_fill(:point, ARRAY[65536]) points; \echo :SQLSTATE
SELECT VS_HausdorffDistance(:point, (repeat('GEOMETRYCOLLECTION(', 257) || 'POINT(3 4)' || repeat(')', 257))::geometry); \echo :SQLSTATE

-- The connection goes on, and takes what is just within the limits.
SELECT VS_HausdorffDistance(:point, (repeat('GEOMETRYCOLLECTION(', 256) || 'POINT(3 4)' || repeat(')', 256))::geometry);
SELECT VS_FrechetPairwise(ARRAY[ST_MakePoint(-1e150, 0)], ARRAY[ST_MakePoint(1e150, 0)]) = ARRAY[2e150::float8] AS largest;
