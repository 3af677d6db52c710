-- Usage: psql -v tolerance=50 -f moved_roads.sql
--
-- Finds each of old_roads among new_roads, and says how far it has moved. A road with no match within the
-- tolerance gets NULL.

-- A file's road is a MULTILINESTRING whose parts come in any order, with vertices wherever the surveyor put them.
WITH matches AS (
    SELECT * FROM VS_FrechetJoinQuery(
        'SELECT id, ST_Segmentize(ST_LineMerge(geom), 5) FROM old_roads',
        'SELECT id, ST_Segmentize(ST_LineMerge(geom), 5) FROM new_roads',
        max_distance => :tolerance, k => 1, any_direction => true))
SELECT o.name AS old_name, n.name AS new_name, round(distance::numeric, 1) AS moved
FROM old_roads o LEFT JOIN matches ON a_id = o.id LEFT JOIN new_roads n ON n.id = b_id
ORDER BY o.id;
