package postgres_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
)

// testPipelinedFailures has the first cycle prepare every statement, so that the second, which fails, is a pipeline.
func testPipelinedFailures(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE piped (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
	const source = `
params: {adapter: postgres}
phases:
  fail:
    cycles: 3
    bindings: bad := cycle %% 2
    ops:
      write:
        errors: "%s"
        transaction: ["INSERT INTO piped VALUES ({cycle})", %s, "INSERT INTO piped VALUES ({cycle} + 10)"]
        %s
`
	for _, c := range []struct{ statement, own, name, message string }{
		{`"SELECT 1/(1 - {bad})"`, "", "SQLState22012", "statement 2: ERROR: division by zero"},
		{`"INSERT INTO piped SELECT 0 WHERE {bad} = 1"`, "", "SQLState23505", "SQLState23505: ERROR: duplicate"},
		{`{stmt: "SELECT WHERE {bad} = 0", verify: count == 1}`, "", "VerifyFailed", "statement 2: "},
		{`"SELECT WHERE {bad} = 0"`, "verify: bad == 0", "VerifyFailed", "bad == 0"},
		{`{stmt: "SELECT 1 AS a WHERE {bad} = 0", capture: {x: a}}, "SELECT {x}"`, "", "BindError", "statement 3: {x} has no value"},
		{`{stmt: "SELECT 1 AS a WHERE {bad} = 0", capture: {x: a}, verify: ok}, "SELECT 1/(1 - {bad})", "SELECT {x}"`, "", "SQLState22012", "statement 3: "},
		{`{stmt: "SELECT repeat('x', 2000 * {bad}) AS a", capture: {x: a}}`, "params: {max_body: 1000}", "BodyTooLarge", "statement 2: "},
		{`"SELECT pg_sleep(30 * {bad})"`, "params: {timeout: 500ms}", "Timeout", "statements 2 to 3: "},
		{`"SELECT pg_terminate_backend(pg_backend_pid()) WHERE {bad} = 1"`, "", "SQLState57P01", "FATAL"},
	} {
		for policy, want := range map[string]string{"stop": "0,10", c.name + ":ignore": "0,2,10,12"} {
			err := run(t, dsn+"&application_name=piped", fmt.Sprintf(source, policy, c.statement, c.own))
			if policy == "stop" {
				assert.ErrorContains(t, err, c.name, c)
				assert.ErrorContains(t, err, c.message, c)
			} else {
				assert.NoError(t, err, c)
			}
			awaitGone(t, dsn, "piped")
			assert.JSONEq(t, `[{"n":"`+want+`"}]`, query(t, dsn, "SELECT string_agg(n::text, ',' ORDER BY n) AS n FROM piped; TRUNCATE piped"), c)
		}
	}
}

// testPipelinedLoop fills the queue more than once, with text that each turn makes anew.
func testPipelinedLoop(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE looped (n int, v text)")
	require.NoError(t, run(t, dsn, `
ops:
  loop:
    adapter: postgres
    bindings: word := "w{i}"
    transaction: [{for_each: i in 0..600, stmt: "INSERT INTO looped VALUES ({i}, {word})"}]
`))
	assert.JSONEq(t, `[{"count":600}]`, query(t, dsn, "SELECT count(DISTINCT n) FROM looped WHERE v = 'w' || n"))
}

func testPipelines(t *testing.T, dsn string) {
	const begin, commit, insert, read, echo, pasted = 0, 1, 3, 4, 5, 6
	query(t, dsn, "CREATE TABLE sent AS SELECT 1 AS a")
	calls := transaction("INSERT INTO sent VALUES ({a})", "TABLE sent LIMIT 1", "SELECT {a}::text AS v")
	calls[insert].Captures = nil
	s := open(t, dsn, "60s", append(calls, stmt("{a}"))...)
	call := func(op int, args ...any) driver.Call { return driver.Call{Op: op, Args: values(t, args...)} }
	var bodies []string
	doAll := func(calls ...driver.Call) error {
		bodies = nil
		return s.(driver.Pipeliner).DoAll(t.Context(), calls, func(r driver.Reply) error {
			bodies = append(bodies, string(r.Body))
			return nil
		})
	}
	require.NoError(t, doAll(call(begin), call(insert, 2), call(read), call(echo, ""), call(commit)))

	// The server has the later calls before the first reply is taken.
	require.NoError(t, s.(driver.Pipeliner).DoAll(t.Context(), []driver.Call{call(begin), call(insert, 3), call(commit)}, func(driver.Reply) error {
		assert.JSONEq(t, `[{"count":3}]`, query(t, dsn, "SELECT count(*) FROM sent"))
		return nil
	}))

	body(t, s, pasted, "ALTER TABLE sent ADD b int")
	require.NoError(t, doAll(call(begin), call(read), call(insert, 4), call(commit)), "a stale first statement begins again")
	assert.Equal(t, []string{"", `[{"a":1,"b":null}]`, "", ""}, bodies)
	body(t, s, pasted, "ALTER TABLE sent DROP b")
	assert.ErrorContains(t, doAll(call(begin), call(insert, 5), call(read), call(commit)), "SQLState0A000")
	assert.JSONEq(t, `[{"sum":10}]`, body(t, s, pasted, "SELECT sum(a) FROM sent"))

	// Each way, there is more than the sockets hold.
	large := []driver.Call{call(begin), call(echo, "")}
	for range 24 {
		large = append(large, call(echo, fmt.Sprintf("%1000000d", 0)))
	}
	require.NoError(t, doAll(large...))
	require.Len(t, bodies, len(large))
	assert.Len(t, bodies[len(large)-1], 1000000+len(`[{"v":""}]`))
}

func testNoAllocation(t *testing.T, dsn string) {
	s, args := open(t, dsn, "10s", stmt("SELECT {a} AS number")), values(t, 123456)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		if _, err := s.Do(t.Context(), 0, args); err != nil {
			t.Error(err)
		}
	}))
}
