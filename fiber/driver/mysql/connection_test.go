package mysql_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
)

// The places of a transaction's calls in a session.
const begin, commit, rollback, first = 0, 1, 2, 3

// awaitRunning waits until so many statements that hold some text are running.
func awaitRunning(t *testing.T, dsn, text string, want int64) {
	t.Helper()
	s := open(t, dsn, stmt("SELECT COUNT(*) AS n FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND LOCATE({a}, info)"))
	require.Eventually(t, func() bool { return gjson.GetBytes(do(t, s, 0, text).Body, "0.n").Int() == want }, 20*time.Second, 10*time.Millisecond)
}

func testTransaction(t *testing.T, dsn string) {
	const insert, pasted, alone = first, first + 1, first + 2
	query(t, dsn, "CREATE TABLE ledger (n INT PRIMARY KEY); CREATE PROCEDURE ends() COMMIT")
	query(t, dsn, "CREATE PROCEDURE leaves() BEGIN START TRANSACTION; INSERT INTO ledger VALUES (9); END")
	s := open(t, dsn, append(optest.Transaction("INSERT INTO ledger VALUES ({a})", "{a}"), stmt("{a}"))...)
	start := func(n int) { do(t, s, begin); do(t, s, insert, n) }
	start(1)
	do(t, s, pasted, "SAVEPOINT mine")
	do(t, s, insert, 8)
	do(t, s, pasted, "ROLLBACK TO mine")
	do(t, s, commit)
	start(2)
	do(t, s, rollback)
	start(3)
	fails(t, s, insert, "SQLState23000", 1)
	fails(t, s, commit, "SQLState08006")
	for _, sql := range []string{"COMMIT", "CREATE TABLE other (n INT)", "DO 1; LOCK TABLES ledger READ"} {
		start(4)
		fails(t, s, pasted, "BindError", sql)
	}
	do(t, s, begin)
	fails(t, s, pasted, "BindError", "CALL ends()")
	for _, sql := range []string{"BEGIN", "CALL leaves()", "SET autocommit = 0"} {
		fails(t, s, alone, "BindError", sql)
	}
	fails(t, s, alone, "SQLState42S22", "BEGIN; INSERT INTO ledger VALUES (6); DO nothing; COMMIT")
	fails(t, s, alone, "SQLState42S22", "SET autocommit = 0; LOCK TABLES ledger READ; DO nothing; UNLOCK TABLES")
	do(t, s, alone, "INSERT INTO ledger VALUES (7)")
	do(t, s, begin)
	do(t, s, pasted, "SET autocommit = 0")
	do(t, s, commit)
	do(t, s, alone, "INSERT INTO ledger VALUES (10)")
	assert.JSONEq(t, `[{"n":1},{"n":7},{"n":10}]`, query(t, dsn, "SELECT n FROM ledger ORDER BY n"))
}

func testConflicts(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE pair (id INT PRIMARY KEY, n INT); INSERT INTO pair VALUES (1, 0), (2, 0)")
	const update = "UPDATE pair SET n = n + 1 WHERE id = {a}"
	a, b := open(t, dsn, optest.Transaction(update)...), open(t, dsn, optest.Transaction(update)...)
	do(t, a, begin)
	do(t, b, begin)
	do(t, a, first, 1)
	do(t, b, first, 2)
	assert.True(t, fails(t, open(t, dsn+"?innodb_lock_wait_timeout=0", stmt(update)), 0, "MySQL1205", 1).Conflict)
	other := make(chan error)
	go func() { _, err := a.Do(t.Context(), first, optest.Values(t, 2)); other <- err }()
	_, err := b.Do(t.Context(), first, optest.Values(t, 1))
	if theirs := <-other; err == nil {
		err = theirs
	}
	e := optest.Failure(t, err, "SQLState40001")
	assert.True(t, e.Conflict && e.Retryable)
}

func testTimeouts(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE held (n INT PRIMARY KEY); INSERT INTO held VALUES (1)")
	holder := open(t, dsn, optest.Transaction("SELECT n FROM held FOR UPDATE")...)
	do(t, holder, begin)
	do(t, holder, first)
	for _, sql := range []string{"SELECT BENCHMARK(1e12, MD5('overdue'))", "UPDATE held SET n = 2 WHERE 'overdue' <> ''"} {
		s := open(t, dsn, with(stmt(sql), "timeout", "200ms"), stmt("SELECT 1"))
		assert.True(t, fails(t, s, 0, "Timeout").Retryable)
		awaitRunning(t, dsn, "overdue", 0)
		do(t, s, 1)
	}
	do(t, holder, commit)
	assert.JSONEq(t, `[{"n":1}]`, query(t, dsn, "SELECT n FROM held"))
}

// testLateCommits has writes end near their timeout. Those that succeed must be exactly those that are stored.
func testLateCommits(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE late (n INT, slept INT)")
	s := open(t, dsn+"?ssl-mode=disabled", with(stmt("INSERT INTO late VALUES ({a}, SLEEP({b}))"), "timeout", "30ms"), stmt("DO 1"))
	var succeeded []string
	for n := range 16 {
		do(t, s, 1) // It connects again, with time enough.
		args := optest.Values(t, n, 0.026+float64(n)/2000)
		if _, err := s.Do(t.Context(), 0, args); err == nil {
			succeeded = append(succeeded, args[0].String())
		} else {
			assert.True(t, optest.Failure(t, err, "Timeout").Retryable)
		}
	}
	assert.Equal(t, "["+strings.Join(succeeded, ",")+"]", gjson.Get(query(t, dsn, "SELECT n FROM late ORDER BY n"), "#.n").Raw)
}

func testBreaks(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE once (n INT)")
	s := open(t, dsn, stmt("SELECT CONNECTION_ID() AS id"), stmt("INSERT INTO once VALUES ({a})"))
	do(t, s, 1, 1)
	id := gjson.GetBytes(do(t, s, 0).Body, "0.id").Int()
	query(t, dsn, "KILL {a!}", id)
	require.Eventually(t, func() bool {
		return query(t, dsn, "SELECT id FROM information_schema.processlist WHERE id = {a}", id) == "[]"
	}, 20*time.Second, 10*time.Millisecond)
	assert.True(t, fails(t, s, 1, "SQLState08006", 2).Retryable)
	do(t, s, 1, 3)
	assert.JSONEq(t, `[{"n":1},{"n":3}]`, query(t, dsn, "SELECT n FROM once ORDER BY n"), "the attempt that failed is not sent again")
}

func testMaxBody(t *testing.T, dsn string) {
	counted := with(stmt("SELECT REPEAT('x', {a}) FROM seq_1_to_300"), "max_body", "100")
	counted.Captures = nil
	s := open(t, dsn, with(stmt("SELECT REPEAT('x', {a}) AS v"), "max_body", "100"), counted,
		with(stmt("SELECT seq AS endless FROM seq_1_to_9000000000000"), "max_body", "100"))
	assert.Len(t, do(t, s, 0, 90).Body, 100)
	fails(t, s, 0, "BodyTooLarge", 91)
	assert.Equal(t, uint64(300), do(t, s, 1, 10_000).Count)
	fails(t, s, 1, "BodyTooLarge", 3<<20)
	fails(t, s, 2, "BodyTooLarge")
	awaitRunning(t, dsn, "endless", 0)
	do(t, s, 0, 1)
}
