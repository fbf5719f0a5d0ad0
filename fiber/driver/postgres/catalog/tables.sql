-- One JSON object for each table. The members of a table are itself and its partitions.
WITH routines AS MATERIALIZED (
  SELECT p.proname, p.prosrc FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
  WHERE l.lanname IN ('sql', 'plpgsql') AND p.provolatile = 'v' AND p.prorettype <> 'trigger'::regtype AND p.pronamespace <> 'pg_catalog'::regnamespace)
SELECT json_build_object(
  'OID', c.oid::int8, 'Schema', n.nspname, 'Name', c.relname, 'SQL', c.oid::regclass::text,
  'Partitioned', c.relkind = 'p',
  'Used', pg_relation_size(c.oid) > 0 AND (pg_stat_get_live_tuples(c.oid) > 0 OR pg_stat_get_dead_tuples(c.oid) = 0),
  'Writable', has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'INSERT') AND NOT row_security_active(c.oid),
  'Columns', (
    SELECT json_agg(json_build_object(
      'Name', a.attname, 'NotNull', a.attnotnull, 'Generated', a.attgenerated <> '', 'Identity', a.attidentity <> '',
      'Type', json_build_object('Name', a.atttypid::text, 'Modifier', a.atttypmod, 'SQL', format_type(a.atttypid, a.atttypmod)),
      'Default', pg_get_expr(d.adbin, d.adrelid),
      'Sequence', q.seqrelid::regclass::text, 'SequenceMin', q.seqmin, 'SequenceMax', q.seqmax
    ) ORDER BY a.attnum)
    FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    LEFT JOIN pg_sequence q ON q.seqrelid = coalesce(
      (SELECT min(s.oid) FROM pg_depend p JOIN pg_class s ON s.oid = p.refobjid AND s.relkind = 'S'
       WHERE p.classid = 'pg_attrdef'::regclass AND p.objid = d.oid AND p.refclassid = 'pg_class'::regclass),
      (SELECT min(s.oid) FROM pg_depend p JOIN pg_class s ON s.oid = p.objid AND s.relkind = 'S'
       WHERE p.classid = 'pg_class'::regclass AND p.refclassid = 'pg_class'::regclass AND p.refobjid = c.oid AND p.refobjsubid = a.attnum))
    WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped),
  'Keys', (
    SELECT json_agg(json_build_object(
      'Name', x.relname, 'Primary', i.indisprimary, 'Exclusion', i.indisexclusion,
      'NullsAreEqual', to_jsonb(i) -> 'indnullsnotdistinct', -- The column came with PostgreSQL 15.
      'Where', pg_get_expr(i.indpred, i.indrelid),
      'Parts', (SELECT json_agg(pg_get_indexdef(i.indexrelid, k, false) ORDER BY k) FROM generate_series(1, i.indnkeyatts) k)
    ) ORDER BY NOT i.indisprimary, x.relname)
    FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
    WHERE i.indrelid = ANY (m.members) AND (i.indisunique OR i.indisexclusion) AND NOT x.relispartition),
  'ForeignKeys', (
    SELECT json_agg(json_build_object(
      'Name', k.conname, 'Deferrable', k.condeferrable, 'MatchFull', k.confmatchtype = 'f',
      'Table', coalesce(pg_partition_root(k.confrelid)::oid, k.confrelid)::int8,
      'Partition', pg_get_partition_constraintdef(k.confrelid),
      'Columns', (SELECT json_agg(attname ORDER BY array_position(k.conkey, attnum)) FROM pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey)),
      'Targets', (SELECT json_agg(attname ORDER BY array_position(k.confkey, attnum)) FROM pg_attribute WHERE attrelid = k.confrelid AND attnum = ANY (k.confkey))
    ) ORDER BY k.conname, k.oid)
    FROM pg_constraint k WHERE k.conrelid = ANY (m.members) AND k.contype = 'f' AND k.conparentid = 0),
  'Checks', (
    SELECT json_agg(json_build_object('Name', k.conname,
      'Sources', (SELECT json_agg(f.prosrc) FROM pg_depend p JOIN pg_proc f ON f.oid = p.refobjid
        WHERE p.classid = 'pg_constraint'::regclass AND p.objid = k.oid AND p.refclassid = 'pg_proc'::regclass AND f.provolatile <> 'i'),
      'SQL', CASE
      WHEN k.conrelid = c.oid THEN pg_get_expr(k.conbin, k.conrelid)
      ELSE format('((NOT %s) OR %s)', coalesce(pg_get_partition_constraintdef(k.conrelid), 'true'), pg_get_expr(k.conbin, k.conrelid)) END
    ) ORDER BY k.conname, k.oid)
    FROM pg_constraint k WHERE k.conrelid = ANY (m.members) AND k.contype = 'c' AND (k.conrelid = c.oid OR k.coninhcount = 0)),
  'Partitions', (
    SELECT json_agg(json_build_object('Name', p.relname, 'SQL', coalesce(pg_get_partition_constraintdef(p.oid), 'true')) ORDER BY p.relname)
    FROM pg_class p WHERE p.oid = ANY (m.members) AND p.relispartition AND p.relkind <> 'p'),
  'Triggers', (
    SELECT json_agg(json_build_object(
      'Name', g.tgname, 'Source', f.prosrc,
      'Called', (
        WITH RECURSIVE called AS (
          SELECT f.prosrc COLLATE "C" AS prosrc
          UNION SELECT r.prosrc FROM called JOIN routines r ON strpos(replace(lower(called.prosrc), ' (', '('), r.proname || '(') > 0)
        SELECT json_agg(prosrc ORDER BY prosrc) FROM called WHERE prosrc <> f.prosrc),
      'Arguments', (string_to_array(encode(g.tgargs, 'escape'), '\000'))[1:g.tgnargs]
    ) ORDER BY g.tgname, g.oid)
    FROM pg_trigger g JOIN pg_proc f ON f.oid = g.tgfoid
    WHERE g.tgrelid = ANY (m.members) AND NOT g.tgisinternal AND g.tgparentid = 0 AND g.tgenabled IN ('O', 'A') AND g.tgtype & 4 <> 0))
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN LATERAL (SELECT c.oid || array(SELECT relid::oid FROM pg_partition_tree(c.oid) WHERE level > 0) AS members OFFSET 0) m
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND NOT EXISTS (SELECT FROM pg_depend e WHERE e.classid = 'pg_class'::regclass AND e.objid = c.oid AND e.deptype = 'e')
ORDER BY n.nspname, c.relname
