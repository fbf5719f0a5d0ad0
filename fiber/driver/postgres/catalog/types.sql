-- One JSON object for each type.
SELECT json_build_object(
  'ID', t.oid::text, 'Name', t.typname, 'SQL', format_type(t.oid, NULL), 'Kind', t.typtype, 'Modifier', t.typtypmod,
  'NotNull', t.typnotnull, 'Array', t.typcategory = 'A',
  'Inner', CASE
    WHEN t.typtype = 'd' THEN t.typbasetype
    WHEN t.typtype = 'r' THEN (SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid)
    WHEN t.typtype = 'm' THEN (SELECT rngtypid FROM pg_range r WHERE to_jsonb(r) ->> 'rngmultitypid' = t.oid::text) -- Version 13 has no such column.
    WHEN t.typcategory = 'A' THEN t.typelem END::text,
  'Labels', (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid),
  'Checks', (
    SELECT json_agg(json_build_object('Name', conname, 'SQL', pg_get_expr(conbin, 0),
      'Sources', (SELECT json_agg(f.prosrc) FROM pg_depend p JOIN pg_proc f ON f.oid = p.refobjid
        WHERE p.classid = 'pg_constraint'::regclass AND p.objid = k.oid AND p.refclassid = 'pg_proc'::regclass AND f.provolatile <> 'i')
    ) ORDER BY conname)
    FROM pg_constraint k WHERE contypid = t.oid AND contype = 'c'),
  'Fields', (
    SELECT json_agg(json_build_object('Name', attname, 'Type',
      json_build_object('Name', atttypid::text, 'Modifier', atttypmod, 'SQL', format_type(atttypid, atttypmod))) ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped))
FROM pg_type t
