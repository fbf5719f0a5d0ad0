package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportFlags(t *testing.T) {
	const url = "postgres://me:hunter2@127.0.0.1/db"
	for want, args := range map[string][]string{
		"--rows is for a database":    {"visit.har", "--rows", "5"},
		"--hosts is for a recording":  {url, "--hosts", "a"},
		"only a PostgreSQL schema":    {"mysql://me:hunter2@127.0.0.1/db"},
		"at least 1":                  {url, "--rows", "0"},
		"--out names the file":        {url, "--out", url},
		"PDRUN_TEST_UNSET is not set": {"env:PDRUN_TEST_UNSET"},
	} {
		got := pdrun(t, "", append([]string{"import"}, args...)...)
		assert.Equal(t, 2, got.status, want)
		assert.Contains(t, got.stderr, want)
		assert.NotContains(t, got.stderr, "hunter2")
	}
}

func TestImportedSchemaFills(t *testing.T) {
	cluster, sql := startPostgresWithSQL(t)
	schema, err := os.ReadFile("../../fiber/driver/postgres/pgimport/testdata/schema.sql")
	require.NoError(t, err)

	for _, rows := range []string{"3", "300"} {
		sql(`DROP SCHEMA IF EXISTS public, "odd one" CASCADE; CREATE SCHEMA public;` + string(schema))
		imported := pdrun(t, "", "import", cluster.DSN, "--rows", rows)
		require.Zero(t, imported.status, imported.stderr)
		assert.Contains(t, imported.stdout, "rows: 0 # it needs rows of never_checked")
		loaded := pdrun(t, "", "run", tempFile(t, "schema.yaml", imported.stdout), "--out", cluster.DSN)
		require.Zero(t, loaded.status, loaded.stderr)
		assert.Equal(t, "never_allowed never_bare never_checked never_needed never_parted never_read", sql(`
			SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class
			WHERE relkind IN ('r', 'p') AND NOT relispartition AND relnamespace::regnamespace::text IN ('public', '"odd one"')
			AND query_to_xml('SELECT 1 FROM ' || oid::regclass || ' LIMIT 1', false, true, '')::text = ''`), imported.stderr)
	}
	for query, want := range map[string]string{
		`SELECT count(*), count(DISTINCT mood) FROM users`:                                  "300|4",
		`SELECT bool_and(updated_at >= created_at AND email LIKE '%@example.%') FROM users`: "t",
		`SELECT count(share) BETWEEN 240 AND 295 FROM kinds`:                                "t",
		`SELECT count(*), min(total) < max(total) FROM stays`:                               "300|t",
		`SELECT (SELECT count(*) FROM levels), count(*) FROM user_levels`:                   "4|24",
		`SELECT count(DISTINCT tableoid) FROM events`:                                       "3",
		`SELECT count(DISTINCT zone) FROM marks`:                                            "3",
		`SELECT count(*) FROM friends`:                                                      "300",
		`SELECT count(*), count(DISTINCT area) > 9 FROM computed`:                           "300|t",
		`SELECT (SELECT count(*) FROM teams), count(*) FROM tails`:                          "300|300",
		`SELECT (SELECT count(*) FROM skus), count(*) FROM shapes`:                          "99|300",
		`SELECT count(*), min(y), max(d) FROM terms`:                                        "300|1 year|9 days",
		`SELECT count(*), min(id), max(id) FROM few`:                                        "50|1|50",
		`SELECT count(*), min(id), max(id) FROM badges`:                                     "100|5000|5099",
		`SELECT count(*), max(id) < 0, nextval('falling_id_seq') < min(id) FROM falling`:    "300|t|t",
		`TABLE schema_migrations`:                                                           "1",
	} {
		assert.Equal(t, want, sql(query), query)
	}
}
