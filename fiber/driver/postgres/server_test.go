package postgres_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/kernel/link/reply"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const awkward = "O'Neil \"q\" & 100% /$1 \\N \\. ; -- \t\r\n é日本"

// TestServer shares one cluster, since making one takes most of the time.
func TestServer(t *testing.T) {
	_, missing := pgtest.Program("initdb")
	servertest.Need(t, missing)
	cluster, err := pgtest.Start()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	for name, test := range map[string]func(*testing.T, string){
		"values": testValues, "text": testText, "names": testNames, "transaction": testTransaction,
		"copy": testCopy, "breaks": testBreaks, "many statements": testManyStatements,
		"bank": testBank, "captures": testCaptures, "retry": testRetry,
		"own settings": testOwnSettings, "stale": testStale, "late error": testLateError, "timeouts": testTimeouts,
		"goodbye": testGoodbye, "lexing": testLexing, "pasted minus": testPastedMinus, "max body": testMaxBody,
		"unread rows": testUnreadRows, "wire types": testWireTypes, "captured digits": testCapturedDigits,
		"shared driver": testSharedDriver, "conformance": testConformance,
		"typed literals": testTypedLiterals, "steps": testSteps, "rollbacks": testRollbacks, "clean retry": testCleanRetry, "tpcc": testTPCC,
		"missing captures": testMissingCaptures,
		"late commits":     testLateCommits, "skipped captures": testSkippedCaptures, "lone writes": testLoneWrites,
		"pipelined failures": testPipelinedFailures, "pipelined loop": testPipelinedLoop, "pipelines": testPipelines, "no allocation": testNoAllocation,
	} {
		t.Run(name, func(t *testing.T) { test(t, cluster.DSN) })
	}
}

func testValues(t *testing.T, dsn string) {
	for _, c := range []struct {
		sql, want string
		args      []any
	}{
		{"{a}", "18446744073709551615", []any{uint64(math.MaxUint64)}},
		{"{a}", "-9223372036854775808", []any{int64(math.MinInt64)}},
		{"{a} + {b}", "4000000000", []any{2000000000, 2000000000}},
		{"1-{a}", "6", []any{-5}},
		{"round({a}, 1)", "2.3", []any{2.25}},
		{"{a}::float8", `"-Infinity"`, []any{math.Inf(-1)}},
		{"NOT {a}", "false", []any{true}},
		{"{a}", "null", []any{nil}},
		{"{a} IS NULL", "true", []any{nil}},
		{"{a}", `""`, []any{""}},
		{"repeat('x', {a}) || {b} + 1", `"xx5000000001"`, []any{2, 5000000000}},
		{"'7'::text = {a}", "true", []any{7}},
		{"concat({a}, '-{b}')", `"x-1"`, []any{"x", 1}},
		{"encode({a}, 'hex')", `"00ff5c"`, []any{[]byte{0, 255, '\\'}}},
		{"{a}->'k'", "[1]", []any{json.RawMessage(`{"k":[1]}`)}},
		{"'{a}'::bytea || decode('{a}', 'hex') || '\\x{a}'::bytea", `"\\x00ff00ff00ff"`, []any{[]byte{0, 255}}},
		{"'{a}'::int[]", `"{1,-2}"`, []any{[]int32{1, -2}}},
		{"jsonb_build_array({a} + 1, {a}::jsonb)", "[12345678901234568.89, 12345678901234567.89]", []any{reply.Number("12345678901234567.89")}},
		{"{a} + 1", "8", []any{json.RawMessage(`7`)}},
		{"({a}->>0)::int + {b}", "8", []any{json.RawMessage(`7`), 1}},
		{"12345678901234567.890", "12345678901234567.890", nil},
		{"'7'::text = {a} AND {b} > {c}", "true", []any{7, 10, 9}},
		{"jsonb_build_array({b}, {c}, '7'::text = {a})", "[10, true, true]", []any{7, 10, true}},
		{"{a}::float4[]", `"{1.5,-2}"`, []any{[]float32{1.5, -2}}},
		{"{a}::jsonb", `[1.5, -2.5]`, []any{[]float32{1.5, -2.5}}},
		{"{a}::timestamptz + interval '{b} days'", `"2024-03-01 10:00:00+00"`, []any{"2024-02-28T10:00:00Z", 2}},
	} {
		assert.Equal(t, `[{"v":`+c.want+`}]`, query(t, dsn, "SELECT "+c.sql+" AS v", c.args...), c.sql)
	}
	assert.Equal(t, "[]", query(t, dsn, "SELECT 1 WHERE false"))
	assert.Equal(t, "[]", query(t, dsn, "SELECT 1; SELECT 2 WHERE false; RESET ALL"))
}

func testText(t *testing.T, dsn string) {
	got := query(t, dsn, "SELECT {a} AS bare, '<{a}>' AS quoted, $$'{a}$$ AS dollars", awkward)
	assert.Equal(t, awkward, gjson.Get(got, "0.bare").Str)
	assert.Equal(t, "<"+awkward+">", gjson.Get(got, "0.quoted").Str)
	assert.Equal(t, "'"+awkward, gjson.Get(got, "0.dollars").Str)
}

func testNames(t *testing.T, dsn string) {
	s := open(t, dsn, "10s", stmt("SELECT 'é', {b} FROM {a}"), stmt("CREATE TABLE {a!} (n int); SELECT count(*) FROM {a!}"))
	assert.Contains(t, fails(t, s, 0, "SQLState42601", false, "named", 1), "write {a!}")
	assert.JSONEq(t, `[{"count":0}]`, body(t, s, 1, "named"))
	fails(t, s, 1, "BindError", false, "a\x00b")
	fails(t, open(t, dsn, "10s", copyOp("{a}")), 0, "BindError", false, "a\x00b", 1, 1, 1)
}

func testTransaction(t *testing.T, dsn string) {
	const begin, commit, rollback, insert, pasted, empty, script = 0, 1, 2, 3, 4, 5, 6
	query(t, dsn, "CREATE TABLE ledger (n int PRIMARY KEY)")
	s := open(t, dsn, "10s", append(transaction("INSERT INTO ledger VALUES ({a})", "{a}"), stmt("DELETE FROM ledger"), stmt("{a}"))...)
	start := func(n int) { body(t, s, begin); body(t, s, insert, n) }
	start(1)
	body(t, s, commit)
	start(2)
	body(t, s, rollback)
	start(3)
	fails(t, s, insert, "SQLState23505", false, 1)
	fails(t, s, insert, "SQLState08006", true, 4) // Nothing runs outside its transaction.
	start(5)
	assert.Contains(t, fails(t, s, pasted, "BindError", false, "ROLLBACK"), "ended the transaction")
	assert.Contains(t, fails(t, s, script, "BindError", false, "BEGIN; DELETE FROM ledger"), "left a transaction open")
	fails(t, s, script, "SQLState22012", false, "BEGIN; DELETE FROM ledger; SELECT 1/0; COMMIT")
	start(6) // The next op finds this one unfinished.
	done, err := s.Do(t.Context(), empty, nil)
	require.NoError(t, err)
	assert.EqualValues(t, 1, done.Count, "the failed transactions left no trace")
}

func testCopy(t *testing.T, dsn string) {
	query(t, dsn, `CREATE TABLE loaded (id numeric PRIMARY KEY, "user" text, blob bytea, v float4[])`)
	op := newOp(text("copy", "loaded"), workload.Field{Name: "columns", Kind: workload.List,
		Fields: []workload.Field{text("ID", "{a}"), text("user", "{b}"), text("blob", "{c}"), text("v", "{d}")}})
	op.Batch = 10
	s := open(t, dsn, "10s", op)
	fails(t, s, 0, "SQLState23505", false, 1, "", nil, nil, 1, "", nil, nil)
	refused, err := s.Do(t.Context(), 0, values(t, 1, "", nil, nil, 1, "", nil, nil))
	assert.NotContains(t, err.Error(), "(id)=(1)", "a row's values are for a trace alone")
	assert.ErrorContains(t, err, "in row 2 of the batch")
	assert.Contains(t, string(refused.Body), "Key (id)=(1) already exists")
	done, err := s.Do(t.Context(), 0, values(t, -1, awkward, []byte{0, 9}, []float32{1, 2}, uint64(math.MaxUint64), "", nil, nil))
	require.NoError(t, err)
	assert.EqualValues(t, 2, done.Count)
	quoted, _ := json.Marshal(awkward)
	want := `[{"id":-1,"user":` + strings.ReplaceAll(string(quoted), `\u0026`, "&") + `,"blob":"\\x0009","v":"{1,2}"},{"id":18446744073709551615,"user":"","blob":null,"v":null}]`
	assert.Equal(t, want, query(t, dsn, "SELECT * FROM loaded ORDER BY id"))
}

func testBreaks(t *testing.T, dsn string) {
	s := open(t, dsn, "10s", stmt("SELECT pg_backend_pid() AS pid"), stmt("SELECT 1/{a}"), stmt("SELECT pg_sleep(30)"))
	first := body(t, s, 0)
	fails(t, s, 1, "SQLState22012", false, 0)
	assert.Equal(t, first, body(t, s, 0), "an error keeps the connection")

	query(t, dsn, "SELECT pg_terminate_backend({a}, 5000)", gjson.Get(first, "0.pid").Int())
	fails(t, s, 0, "SQLState57P01", true)
	assert.NotEqual(t, first, body(t, s, 0))

	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(20*time.Millisecond, cancel).Stop()
	_, err := s.Do(ctx, 2, nil)
	assert.ErrorIs(t, err, context.Canceled)
	body(t, s, 0)

	fails(t, open(t, dsn, "300ms", stmt("SELECT pg_sleep(30)")), 0, "Timeout", true)
	wrong := open(t, strings.Replace(dsn, "@", "hunter2@", 1), "10s", stmt("SELECT 1"))
	assert.NotContains(t, fails(t, wrong, 0, "SQLState28P01", false), "hunter2")
}

func testManyStatements(t *testing.T, dsn string) {
	s := open(t, dsn, "10s", append(transaction("SELECT {a!} + {a} AS v"), stmt("SELECT count(*) FROM pg_prepared_statements"))...)
	body(t, s, 0)
	for i := range 520 {
		require.Equal(t, fmt.Sprintf(`[{"v":%d}]`, 2*i), body(t, s, 3, i))
	}
	assert.JSONEq(t, `[{"count":512}]`, body(t, s, 4))
}
