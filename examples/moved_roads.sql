-- Usage: psql -v tolerance=50 -f moved_roads.sql
--
-- Finds each of old_roads among new_roads, and says how far it has moved. A road with no match within the
-- tolerance gets NULL.

-- A file's road is a MULTILINESTRING whose parts come in any order, with vertices wherever the surveyor put them.
SELECT o.name AS old_name, n.name AS new_name, round(moved::numeric, 1) AS moved
FROM old_roads o LEFT JOIN LATERAL (
    SELECT name, VS_FrechetDistance(ST_Segmentize(ST_LineMerge(o.geom), 5), ST_Segmentize(ST_LineMerge(r.geom), 5),
                                    any_direction => true) AS moved
    FROM new_roads r ORDER BY moved LIMIT 1) n ON moved <= :tolerance
ORDER BY o.id;
