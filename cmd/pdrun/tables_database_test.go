package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const library = `tables:
  pages:
    per: books
    rows: 3
    columns: {Book ID: book}
    bindings: |
      book := books.id
  books:
    rows: 10
    bindings: |
      id := cycle + 1
  migrations:
    rows: 0
`

func TestDatabaseFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	tables, program := tempFile(t, "library.yaml", library), tempFile(t, "p.polydat", sample)
	const url = "postgres://me:hunter2@127.0.0.1/db"
	for want, args := range map[string][]string{
		"only a workload's 'tables'":   {program, "--out", url},
		"--append is for a database":   {tables, "--out", "data/", "--append"},
		"--no-header is for files":     {tables, "--out", "me:hunter2@tcp(127.0.0.1)/db", "--no-header"},
		"not both":                     {tables, "--out", url, "--append", "--truncate"},
		"the rows of the other shards": {tables, "--out", url, "--shard", "0/2", "--truncate"},
		"--emit is for files":          {tables, "--out", "host=127.0.0.1 password=hunter2", "--emit", "csv"},
		"starts with postgres://":      {tables, "--out", strings.Replace(url, "postgres", "oracle", 1)},
		"address starts with":          {tables, "--out", strings.Replace(url, "://", ":/", 1)},
		"mysql:// or mariadb://":       {tables, "--out", strings.Replace(url, "://", "//", 1)},
		"a database's address":         {tables, "--out", strings.TrimPrefix(url, "postgres://")},
		"PDRUN_TEST_UNSET is not set":  {tables, "--out", "env:PDRUN_TEST_UNSET"},
		"not its value":                {tables, "--out", "env:" + url},
	} {
		got := pdrun(t, "", append([]string{"run"}, args...)...)
		assert.Equal(t, 2, got.status, want)
		assert.Contains(t, got.stderr, want)
		assert.NotContains(t, got.stderr, "hunter2")
	}
}

func TestDatabaseShards(t *testing.T) {
	cluster, sql := startPostgresWithSQL(t)
	sql(`CREATE TABLE books (id serial PRIMARY KEY); CREATE TABLE pages ("Book ID" int REFERENCES books); CREATE TABLE migrations AS SELECT 1`)
	file := tempFile(t, "library.yaml", library)
	load := func(flags string) string {
		return pdrun(t, "", append([]string{"run", file, "--out", cluster.DSN}, strings.Fields(flags)...)...).stderr
	}
	assert.Contains(t, load("--tables pages"), `violates foreign key constraint "pages_Book ID_fkey"`)
	assert.Contains(t, load("--shard 1/2"), "loaded 20 rows")
	assert.Contains(t, load("--shard 0/2"), "give each shard --append")
	assert.Contains(t, load("--shard 0/2 --append"), "loaded 20 rows")
	assert.Contains(t, load("--tables pages --truncate"), "loaded 30 rows")
	assert.Equal(t, "30|10|11|1", sql(`SELECT count(*), count(DISTINCT "Book ID"), nextval('books_id_seq'), (TABLE migrations) FROM pages`))
}

func TestDatabaseLoadsChildrenThatTheFirstParentLacks(t *testing.T) {
	cluster, sql := startPostgresWithSQL(t)
	sql(`CREATE TABLE a (id int); CREATE TABLE b (id int); CREATE TABLE c (id int); CREATE TABLE stale AS SELECT 1 AS id;
		CREATE TABLE off AS SELECT 1 AS id; CREATE TABLE below AS SELECT 1 AS id`)
	file := tempFile(t, "w.yaml", `params: {n: 0}
tables:
  a:     {rows: 3, columns: {id: cycle}}
  b:     {per: a, rows: "{cycle}", columns: {id: a.id}}
  c:     {per: b, rows: 2, columns: {id: cycle}}
  stale: {per: a, rows: "{cycle / 10}", columns: {id: cycle}}
  off:   {per: a, rows: "{n}", columns: {id: cycle}}
  below: {per: off, rows: 1, columns: {id: cycle}}
`)
	assert.Contains(t, pdrun(t, "", "run", file, "--out", cluster.DSN, "--truncate").stderr, "loaded 12 rows")
	for table, want := range map[string]string{"a": "3", "b": "3", "c": "6", "stale": "0", "off": "1", "below": "1"} {
		assert.Equal(t, want, sql("SELECT count(*) FROM "+table), table)
	}
}
