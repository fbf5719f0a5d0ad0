package postgres_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// limited opens a session whose max_body is 100 bytes.
func limited(t *testing.T, dsn string, ops ...*workload.Op) driver.Session {
	for _, op := range ops {
		op.Settings = map[string]string{"dsn": dsn, "max_body": "100"}
	}
	return optest.Open(t, postgres.New(), ops...)
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func testMaxBody(t *testing.T, dsn string) {
	const endless, huge = "SELECT generate_series(1, 1000000000000)", "SELECT repeat('x', 20000000)"
	query(t, dsn, "CREATE TABLE refused (n int)")
	ops := []*workload.Op{
		stmt("SELECT pg_backend_pid(), count(*) FROM refused"), stmt("SELECT repeat('x', {a}) AS v"),
		stmt(endless), stmt(huge), newOp(text("raw", endless)), stmt("SELECT repeat('x', 99); SELECT 1"),
		stmt("BEGIN; INSERT INTO refused VALUES (1); SELECT repeat('x', 99999); SELECT pg_sleep(5); COMMIT"),
	}
	s := limited(t, dsn, ops...)
	before := body(t, s, 0)
	assert.Len(t, body(t, s, 1, 90), 100)
	for op := 1; op < len(ops); op++ {
		assert.Less(t, allocated(func() {
			assert.Contains(t, fails(t, s, op, "BodyTooLarge", false, 91), "'max_body' is 100 bytes")
		}), uint64(2<<20))
		assert.Equal(t, before, body(t, s, 0), "the connection stays, and a transaction is rolled back")
	}

	s = limited(t, dsn, stmt("SELECT repeat('x', 2000000)::int"), stmt("SELECT 1 AS v"))
	fails(t, s, 0, "BodyTooLarge", false)
	assert.JSONEq(t, `[{"v":1}]`, body(t, s, 1))
}

func testUnreadRows(t *testing.T, dsn string) {
	const rows = "SELECT repeat('x', n) FROM unnest(ARRAY[1, 20000000, 9000, 1]) AS n"
	for _, sql := range []string{rows, "COPY (" + rows + ") TO STDOUT", strings.Repeat(rows+";", 2)} {
		op := stmt(sql)
		op.Captures, op.Verify = nil, workload.Text{Value: "count == 4"}
		s := limited(t, dsn, op)
		assert.Less(t, allocated(func() {
			reply, err := s.Do(t.Context(), 0, nil)
			require.NoError(t, err)
			assert.EqualValues(t, 4, reply.Count)
		}), uint64(2<<20))
	}
}
