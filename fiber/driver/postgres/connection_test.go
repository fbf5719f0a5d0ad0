package postgres_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func with(op *workload.Op, dsn, timeout string) *workload.Op {
	op.Settings = map[string]string{"dsn": dsn, "timeout": timeout}
	return op
}

// copyOp loads {b} into the column v.
func copyOp(table string) *workload.Op {
	return newOp(text("copy", table), workload.Field{Name: "columns", Kind: workload.List, Fields: []workload.Field{text("v", "{b}")}})
}

// awaitGone waits until the server has no session of an application.
func awaitGone(t *testing.T, dsn, application string) {
	t.Helper()
	s := open(t, dsn, "10s", stmt("SELECT wait_event FROM pg_stat_activity WHERE application_name = {a}"))
	for limit := time.Now().Add(20 * time.Second); body(t, s, 0, application) != "[]"; time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(limit), "the server still has %s", body(t, s, 0, application))
	}
}

func testOwnSettings(t *testing.T, dsn string) {
	const who = "SELECT current_setting('application_name') AS name, pg_backend_pid() AS pid"
	s := optest.Open(t, postgres.New(), with(stmt(who), dsn, "10s"), with(stmt(who), dsn, "20s"),
		with(stmt(who), dsn+"&application_name=other", "10s"), with(stmt("SELECT pg_sleep(5)"), dsn, "50ms"))
	assert.Equal(t, body(t, s, 0), body(t, s, 1), "ops with one dsn share a connection")
	assert.Contains(t, body(t, s, 2), "other")
	fails(t, s, 3, "Timeout", true)
}

func testStale(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE altered AS SELECT 1 AS a; CREATE SEQUENCE runs")
	calls := transaction("TABLE altered")
	s := open(t, dsn, "10s", stmt("SELECT nextval('runs') AS run, * FROM altered"), stmt("{a}"),
		calls[3], stmt("SELECT count(*) FROM pg_prepared_statements"),
		stmt("SELECT '2000-01-01'::date - {a} + extract(hour FROM current_date)::int"), calls[0], transaction("SELECT 1")[3])
	const begin, later = 5, 6
	assert.JSONEq(t, `[{"run":1,"a":1}]`, body(t, s, 0))
	body(t, s, 1, "ALTER TABLE altered ADD b int")
	assert.JSONEq(t, `[{"run":2,"a":1,"b":null}]`, body(t, s, 0))
	body(t, s, 1, "DEALLOCATE ALL")
	assert.JSONEq(t, `[{"run":3,"a":1,"b":null}]`, body(t, s, 0))

	body(t, s, begin)
	body(t, s, 2)
	body(t, s, 1, "ALTER TABLE altered DROP b, ADD c int")
	body(t, s, begin)
	assert.JSONEq(t, `[{"a":1,"c":null}]`, body(t, s, 2), "the first statement begins again")
	body(t, s, 1, "ALTER TABLE altered DROP c")
	body(t, s, begin)
	body(t, s, later)
	fails(t, s, 2, "SQLState0A000", true)
	body(t, s, begin)
	assert.JSONEq(t, `[{"a":1}]`, body(t, s, 2))
	for range 3 {
		fails(t, s, 4, "SQLState0A000", false, 1)
	}
	assert.JSONEq(t, `[{"count":3}]`, body(t, s, 3), "the server keeps no statement that is out of use")
	fails(t, open(t, dsn, "10s", stmt("EXECUTE missing")), 0, "SQLState26000", false)
}

// testLateError has the server refuse at the commit, after it has reported the rows.
func testLateError(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE deferred (v int UNIQUE DEFERRABLE INITIALLY DEFERRED); INSERT INTO deferred VALUES (1)")
	const insert = "INSERT INTO deferred VALUES ({b}) RETURNING v"
	s := open(t, dsn, "10s", stmt(insert), newOp(text("raw", insert)), copyOp("deferred"))
	for op := range 3 {
		fails(t, s, op, "SQLState23505", false, 1, 1, 1, 1)
	}
}

func testTimeouts(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE locked (v text)")
	// This lock lets the driver read the table's columns, and holds up only the write.
	locker := open(t, dsn, "30s", transaction("LOCK locked IN SHARE MODE")...)
	body(t, locker, 0)
	body(t, locker, 3)
	late, large := dsn+"&application_name=late", strings.Repeat("x", 16<<20) // more than the sockets hold
	for _, c := range []struct {
		op             *workload.Op
		value, timeout string
	}{{stmt("INSERT INTO locked VALUES ({b})"), "x", "200ms"}, {copyOp("locked"), "x", "200ms"}, {copyOp("locked"), large, "2s"}} {
		s := optest.Open(t, postgres.New(), with(stmt("SELECT 1"), late, "10s"), with(c.op, late, c.timeout))
		fails(t, s, 1, "Timeout", true, 1, c.value, 1, 1)
		_ = s.Close() // A copy that was cut short has broken its connection.
		awaitGone(t, dsn, "late")
	}
}

func testGoodbye(t *testing.T, dsn string) {
	const timeout = 500 * time.Millisecond
	idle := strings.Replace(dsn, "/postgres?", "/template1?application_name=idle&", 1)
	s := optest.Open(t, postgres.New(), with(stmt("SELECT 1"), idle, "10s"), with(stmt("SELECT 1"), idle, timeout.String()))
	body(t, s, 0)
	body(t, s, 1)
	time.Sleep(timeout)
	require.NoError(t, s.Close())
	awaitGone(t, dsn, "idle")
	assert.JSONEq(t, `[{"n":0}]`, query(t, dsn, "SELECT sessions_abandoned AS n FROM pg_stat_database WHERE datname = 'template1'"))
}
