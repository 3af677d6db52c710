-- The shape of arguments and results. All points lie on one axis, so each distance is a difference.
CREATE FUNCTION pg_temp.points(VARIADIC xs float8[]) RETURNS geometry[]
RETURN ARRAY(SELECT ST_MakePoint(x, 0) FROM unnest(xs) x);
\pset null NULL

SELECT VS_HausdorffPairwise(a, b), VS_FrechetPairwise(a, b)
FROM pg_temp.points(1, 2, 3) a, pg_temp.points(10, 20, 30) b;

SELECT VS_HausdorffMatrix(a, b), VS_FrechetMatrix(b, a) FROM pg_temp.points(1, 2) a, pg_temp.points(10, 20, 30) b;

-- One element is paired with every element of the other side, and keeps its own side.
SELECT VS_HausdorffPairwise(one, many, directed => true), VS_HausdorffPairwise(many, one, directed => true)
FROM (SELECT ARRAY['LINESTRING(0 0,10 0)'::geometry]) side(one), pg_temp.points(4, 12, 30) many;

-- NULL and EMPTY elements give NULL in their places.
SELECT VS_HausdorffPairwise(a, b), VS_FrechetPairwise(b, a), VS_FrechetMatrix(a, b[:2])
FROM (SELECT ARRAY['POINT(1 0)'::geometry, NULL, 'POINT EMPTY', 'POINT(4 0)', 'POINT(5 0)'],
             ARRAY[NULL, 'POINT(20 0)'::geometry, 'POINT(30 0)', 'GEOMETRYCOLLECTION(POINT EMPTY)', 'POINT(50 0)']) sides(a, b);

SELECT label, VS_HausdorffPairwise(a, b) AS h_pairwise, VS_FrechetPairwise(a, b) AS f_pairwise,
       VS_HausdorffMatrix(a, b) AS h_matrix, VS_FrechetMatrix(a, b) AS f_matrix
FROM (VALUES ('NULL a', NULL, pg_temp.points(1)), ('NULL b', pg_temp.points(1), NULL),
             ('no elements', '{}', '{}'), ('one against none', pg_temp.points(1), '{}'),
             ('none against one', '{}', pg_temp.points(1)), ('only NULL', '{NULL}', pg_temp.points(1, 2)),
             ('only EMPTY', pg_temp.points(1, 2), '{POINT EMPTY}')) sides(label, a, b);

-- The bitmap of NULLs stays right over many bytes.
SELECT count(*) AS cells, count(m[i][j]) AS distances,
       every(m[i][j] IS NOT DISTINCT FROM abs(ST_X(a[i]) - ST_X(a[j]))) AS as_arithmetic
FROM (SELECT array_agg(CASE WHEN x % 7 <> 0 THEN ST_MakePoint(x, 0) END ORDER BY x) FROM generate_series(1, 101) x) side(a),
     VS_HausdorffMatrix(a, a) m, generate_subscripts(a, 1) i, generate_subscripts(a, 1) j;

-- Elements are taken by position, and results count from 1.
SELECT VS_FrechetPairwise(a, b), VS_FrechetMatrix(a, b)
FROM (SELECT '[5:6]={POINT(1 0):POINT(2 0)}'::geometry[], '[-1:0]={POINT(10 0):POINT(20 0)}'::geometry[]) sides(a, b);

-- The SRID of an EMPTY element does not count.
SELECT VS_FrechetPairwise(ARRAY['SRID=3857;POINT EMPTY'::geometry, 'SRID=4326;POINT(0 0)'], ARRAY['SRID=4326;POINT(3 4)'::geometry]);

-- Scalars are STRICT, and give NULL for every EMPTY.
SELECT count(*) AS types, count(coalesce(VS_HausdorffDistance(empty, point), VS_HausdorffDistance(point, empty),
                                         VS_FrechetDistance(empty, point), VS_FrechetDistance(point, empty))) AS distances
FROM ST_MakePoint(0, 0) point,
     unnest('{POINT,LINESTRING,POLYGON,MULTIPOINT,MULTILINESTRING,MULTIPOLYGON,GEOMETRYCOLLECTION,CIRCULARSTRING,
              COMPOUNDCURVE,CURVEPOLYGON,MULTICURVE,MULTISURFACE,POLYHEDRALSURFACE,TRIANGLE,TIN}'::text[]) type,
     ST_GeomFromText(type || ' EMPTY') empty;
SELECT VS_HausdorffDistance(p, p, directed => NULL), VS_FrechetDistance(p, p, partial => NULL), VS_FrechetDistance(NULL, p)
FROM ST_MakePoint(0, 0) p;

-- One call site sees changing options and a constant argument.
SELECT densify, VS_HausdorffDistance('LINESTRING(0 0,12 0)', 'MULTIPOINT(0 0,12 0)', densify)
FROM unnest('{1,0.5,0.3,1,0.25}'::float8[]) densify;
