-- Users' views depend on these signatures.
CREATE TEMP VIEW functions AS
SELECT p.* FROM pg_proc p JOIN pg_depend d ON (d.classid, d.objid) = (p.tableoid, p.oid)
WHERE d.deptype = 'e' AND d.refobjid = (SELECT oid FROM pg_extension WHERE extname = 'vibespatial');
\pset format unaligned

SELECT proname, pg_get_function_arguments(oid) AS arguments, pg_get_function_result(oid) AS result
FROM functions ORDER BY proname COLLATE "C", oid;

SELECT proname, provolatile, proparallel, proisstrict, prosecdef, procost > 1 AS has_cost, prorows,
       obj_description(oid, 'pg_proc') <> '' AS has_comment
FROM functions ORDER BY proname COLLATE "C", oid;

SELECT obj_description('vs_last_call'::regclass, 'pg_class') <> '' AS view_has_comment;
