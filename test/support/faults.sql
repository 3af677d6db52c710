\pset format unaligned
\pset tuples_only on

-- The error of a statement with its SQLSTATE, on lines of their own.
CREATE OR REPLACE FUNCTION pg_temp.fault(statement text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  detail text;
  hint text;
BEGIN
  EXECUTE statement;
  RETURN NEXT 'no error';
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
  RETURN QUERY SELECT line FROM unnest(ARRAY[SQLSTATE || ': ' || SQLERRM, detail, hint]) line WHERE line <> '';
END $$;
