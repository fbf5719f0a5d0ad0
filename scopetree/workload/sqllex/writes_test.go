package sqllex_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

func TestWritesRows(t *testing.T) {
	for _, sql := range []string{
		"/**/ insert into t values (1)", "SELECT 1; DELETE FROM t", "WITH a AS (UPDATE t SET n = 1) SELECT 1",
		"WITH a AS (SELECT 1) DELETE FROM t", "CREATE TEMP TABLE t AS SELECT 1", "SELECT 1 INTO t",
	} {
		assert.True(t, sqllex.Postgres().WritesRows(sql), sql)
	}
	for _, sql := range []string{
		"", "SELECT 'DELETE'", "WITH a AS (SELECT 1) SELECT * FROM t FOR UPDATE", "VACUUM t", "CALL p()",
		"CREATE INDEX CONCURRENTLY ON t (n)", "BEGIN; DELETE FROM t; COMMIT", "EXPLAIN DELETE FROM t",
	} {
		assert.False(t, sqllex.Postgres().WritesRows(sql), sql)
	}
}
