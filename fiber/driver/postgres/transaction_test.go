package postgres_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestRefusedTransactions(t *testing.T) {
	for op, want := range map[string]string{
		`begin`:                      "list the statements under 'transaction:'",
		`{raw: "/**/ Rollback;"}`:    "list the statements under 'transaction:'",
		`{transaction: [a, COMMIT]}`: "COMMIT cannot stand within",
		`{transaction: []}`:          "list of statements",
		`{transaction: a}`:           "list of statements",
		`{transaction: [[a]]}`:       "must be SQL text",
		`{transaction: [{if: 1}]}`:   "a step needs",
		`{transaction: [a], raw: b}`: "not both",

		`{stmt: a, isolation: serializable}`:                               "only with 'transaction'",
		`{transaction: [a], isolation: "x; DROP"}`:                         "must be one of",
		`{transaction: [{stmt: a, verfy: 1}]}`:                             "'verify'",
		`{transaction: [{statements: [a], verify: 1}]}`:                    "beside 'statements'",
		`{transaction: [{stmt: a, capture: {size: n}}]}`:                   "since that is a param",
		`{transaction: [{stmt: a, capture: {count: n}}]}`:                  "a wire of every op",
		`{transaction: [{stmt: a, capture: {n: n}}], capture: {n: n}}`:     "both the op and",
		`{transaction: [{stmt: a, for_each: i in 1..3}, "SELECT {i}"]}`:    "only within its 'for_each'",
		`{transaction: [{stmt: a, for_each: i in 1..3, capture: {i: i}}]}`: "use another name",
		`{transaction: ["SELECT {n}", {stmt: a, capture: {n: n}}]}`:        "before any statement",
		`{transaction: [{stmt: a, if: n, capture: {n: n}}]}`:               "before any statement",
		`{transaction: [{stmt: a, for_each: i in}]}`:                       "test.yaml:2",
	} {
		assert.ErrorContains(t, run(t, "", "params: {adapter: postgres, size: 1}\nphases: {p: {cycles: '{size}', ops: {o: "+op+"}}}"), want, op)
	}
}

func testSteps(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE stepped (n serial, v text)")
	require.NoError(t, run(t, dsn, `
params: {adapter: postgres, i: shadowed}
bindings: |
  shared total := 5
phases:
  steps:
    bindings: volatile tick := counter()
    ops:
      first: {stmt: SELECT 2 AS base, capture: {base: base}}
      steps:
        isolation: Repeatable_Read
        bindings: square := i * i
        transaction:
          - {stmt: "SELECT {base} + 1 AS top, {tick} AS a, {total} + 1 AS t", capture: {top: top, a: a, total: t}, verify: top == 3 && total == 6}
          - {stmt: "INSERT INTO stepped (v) VALUES ('{i}:{square}')", for_each: "i in 1..={top}", if: i != base}
          - {stmt: "SELECT v FROM stepped ORDER BY n", capture: {all: "*.v"}, verify: count == 2}
          - for_each: text in {all}
            statements:
              - {raw: "INSERT INTO stepped (v) VALUES ('{text}/{j}')", for_each: j in 0..2}
          - {stmt: SELECT 1/0 AS base, if: top > 3, capture: {base: base}}
          - SELECT current_setting('transaction_isolation') AS [setting], {tick} AS b
          - INSERT INTO stepped (v) VALUES ('{total} {setting}')
        capture: {b: b}
        verify: a == b && count == 1
      after: INSERT INTO stepped (v) VALUES ('{base} {top} {total}')
`))
	assert.JSONEq(t, `[{"v":"1:1,3:9,1:1/0,1:1/1,3:9/0,3:9/1,6 repeatable read,2 3 6"}]`,
		query(t, dsn, "SELECT string_agg(v, ',' ORDER BY n) AS v FROM stepped"))

	query(t, dsn, "CREATE TABLE listed (n serial, x numeric, v text)")
	require.NoError(t, run(t, dsn, `ops: {o: {adapter: postgres, transaction: [
  {stmt: "SELECT unnest('{1.10,1.123456789012345678,123456789012345678901234,NULL,2}'::numeric[]) AS x", capture: {xs: "*.x"}},
  {for_each: "x in {xs}", stmt: "INSERT INTO listed (x, v) VALUES ({x}, {x})"}]}}`))
	const exact = `"{1.10,1.123456789012345678,123456789012345678901234,NULL,2}"`
	assert.JSONEq(t, `[{"x":`+exact+`,"v":`+exact+`}]`,
		query(t, dsn, "SELECT array_agg(x ORDER BY n)::text AS x, array_agg(v ORDER BY n)::text AS v FROM listed"))
}

// testRollbacks fails a transaction in each way, and then looks for its row, its capture and its shared wire.
func testRollbacks(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE undone (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
	const source = `
params: {adapter: postgres}
bindings: shared total := 0
phases:
  fail:
    ops:
      write:
        errors: "%s"
        transaction: [{stmt: "INSERT INTO undone VALUES (1) RETURNING n", capture: {n: n}}, %s]
        %s
      look: {stmt: "SELECT FROM undone UNION ALL SELECT WHERE {{default_or(n, null)}}::int IS NOT NULL OR {total} > 0", verify: count == 0}
`
	for _, c := range []struct{ statement, own, name, message string }{
		{`{stmt: SELECT 1, verify: n == 2}`, "", "VerifyFailed", "statement 2: the reply is not what 'verify' expects: n == 2 (the reply has n = 1)"},
		{`SELECT 1`, "verify: n == 2", "VerifyFailed", "n == 2"},
		{`{stmt: SELECT 1 AS a WHERE false, capture: {x: b}}`, "", "CaptureError", "no column 'b', only: a"},
		{`{stmt: DELETE FROM undone WHERE false, capture: {x: n}}`, "", "CaptureError", "RETURNING n"},
		{`SELECT 1 AS a`, "capture: {x: ':sum(b)'}", "CaptureError", "no column 'b'"},
		{`SELECT NULL AS a`, "capture: {total: a}", "CaptureError", "keeps its value"},
		{`{stmt: SELECT NULL AS a, capture: {x: a}}, "SELECT '<{x}>'"`, "", "BindError", "statement 3: a wire in the op has no value (None): {x}"},
		{`{stmt: SELECT 1 AS a WHERE false, capture: {x: a}}, "SELECT {{x + 1}}"`, "", "BindError", "'x' returned no row"},
		{`{if: n == 2, stmt: SELECT 1 AS a, capture: {x: a}}, "SELECT {x}"`, "", "BindError", "'x' was skipped"},
		{`{for_each: i in 0..2, statements: [{if: i == 0, stmt: SELECT 1 AS a, capture: {x: a}}, "SELECT {x}"]}`, "", "BindError", "'x' was skipped"},
		{`INSERT INTO undone VALUES (1)`, "result: total := total + n", "SQLState23505", "duplicate"},
		{`SELECT pg_sleep(0.2), SELECT pg_sleep(0.2)`, "params: {timeout: 300ms}", "Timeout", ""},
	} {
		assert.ErrorContains(t, run(t, dsn, fmt.Sprintf(source, "stop", c.statement, c.own)), c.message, c)
		assert.NoError(t, run(t, dsn, fmt.Sprintf(source, c.name+":ignore", c.statement, c.own)), c)
	}
	assert.ErrorContains(t, run(t, dsn, "ops: {o: {adapter: postgres, stmt: SELECT 1 AS a, capture: {x: b}}}"), "no column 'b'")
}

func testMissingCaptures(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE nulls (n int)")
	const insert = `"INSERT INTO nulls VALUES ({x})"`
	for _, put := range []string{insert, "{stmt: " + insert + ", verify: count == 1}", "{transaction: [" + insert + "]}",
		"{transaction: [{if: cycle > 5, stmt: SELECT 1 AS a, capture: {x: a}}, " + insert + "]}"} {
		for _, get := range []string{"{stmt: %s, capture: {x: a}}", "{transaction: [{stmt: %s, capture: {x: a}}]}"} {
			source := "params: {adapter: postgres}\nops: {get: " + get + ", put: " + put + "}"
			require.ErrorContains(t, run(t, dsn, fmt.Sprintf(source, "SELECT 1 AS a WHERE false")), "BindError", source)
			require.NoError(t, run(t, dsn, fmt.Sprintf(source, "SELECT NULL AS a")), source)
		}
	}
	assert.JSONEq(t, `[{"rows":8,"numbers":0}]`, query(t, dsn, "SELECT count(*) AS rows, count(n) AS numbers FROM nulls"))
}

func testCleanRetry(t *testing.T, dsn string) {
	query(t, dsn, `CREATE SEQUENCE tries; CREATE TABLE retried (try int, stale int);
		CREATE FUNCTION clash() RETURNS void LANGUAGE plpgsql AS $$ BEGIN RAISE USING errcode = '40001'; END $$`)
	require.NoError(t, run(t, dsn, `
ops:
  retry:
    adapter: postgres
    tries: 2
    transaction:
      - {stmt: "SELECT nextval('tries') AS n", capture: {try: n}}
      - {if: try == 1, stmt: SELECT 7 AS n, capture: {stale: n}}
      - {if: stale, stmt: "INSERT INTO retried VALUES (0, {stale})"}
      - INSERT INTO retried VALUES ({try})
      - {if: try == 1, stmt: SELECT clash()}
`))
	assert.JSONEq(t, `[{"try":2,"stale":null}]`, query(t, dsn, "TABLE retried"))

	require.NoError(t, run(t, dsn, `
ops:
  poll:
    adapter: postgres
    poll: {until: try == 5 && poll_count == 3, interval: 1ms}
    verify: try == 5
    transaction: [{stmt: "INSERT INTO retried VALUES (nextval('tries')) RETURNING try", capture: {try: try}}]
`))
	assert.JSONEq(t, `[{"try":2},{"try":5}]`, query(t, dsn, "SELECT try FROM retried ORDER BY try"))
}

func testSkippedCaptures(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE skipped (seen int, last int, nothing int)")
	require.NoError(t, run(t, dsn, `
params: {adapter: postgres}
bindings: |
  shared seen := 5
  shared name := "007"
  shared exact: dyn := 0
phases:
  skip:
    cycles: 3
    ops:
      write:
        transaction:
          - if: cycle == 1
            stmt: SELECT 7 AS n, '08' AS s, 12345678901234567890.10 AS e
            capture: {seen: n, name: s, exact: e}
          - {for_each: i in 0..4, if: i < 3, stmt: "SELECT {i} AS i, NULL AS z", capture: {last: i, z: z}}
          - INSERT INTO skipped VALUES ({seen}, {last}, {z})
  after:
    ops:
      look: {stmt: "SELECT WHERE {seen} = 7 AND {name} = '08' AND {exact} = 12345678901234567890.10", verify: count == 1}
`))
	assert.JSONEq(t, `[{"seen":5,"last":2,"nothing":null},{"seen":7,"last":2,"nothing":null},{"seen":7,"last":2,"nothing":null}]`,
		query(t, dsn, "TABLE skipped ORDER BY seen"))
}

// testLoneWrites also changes the columns that the prepared statement returns.
func testLoneWrites(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE lone (n int)")
	require.NoError(t, run(t, dsn, `
params: {adapter: postgres}
phases:
  lone:
    cycles: 3
    ops:
      write: {stmt: "INSERT INTO lone VALUES ({cycle}) RETURNING *, n AS [got]", verify: got != 3, errors: "VerifyFailed:ignore"}
      alter: {raw: "ALTER TABLE lone ADD c{cycle} int"}
      vacuum: {raw: VACUUM lone, verify: ok}
`))
	assert.JSONEq(t, `[{"n":0},{"n":6}]`, query(t, dsn, "SELECT n FROM lone ORDER BY n"))
}

// testTPCC relies on the example's last phase for consistency conditions 1 to 4, and shows that each of them can fail.
func testTPCC(t *testing.T, dsn string) {
	source, err := os.ReadFile("../../../testdata/examples/tpcc.yaml")
	require.NoError(t, err)
	dsn += "&deadlock_timeout=20ms"
	params := map[string]string{"dsn": dsn, "warehouses": "8", "items": "500", "customers": "30", "transactions": "400", "clients": "16", "tries": "3"}
	report, err := runWith(t, params, string(source))
	require.NoError(t, err)
	mix, done, retries := report.Phases[len(report.Phases)-2], map[string]uint64{}, uint64(0)
	for _, op := range mix.Ops {
		done[op.Name], retries = op.Count-op.Errors, retries+op.Retries
		assert.Positive(t, done[op.Name], op.Name)
	}
	assert.Equal(t, 16, mix.Concurrency)
	assert.Positive(t, retries)
	added := gjson.Parse(query(t, dsn, "SELECT (SELECT count(*) FROM tpcc_order) - 2400 AS o, (SELECT count(*) FROM tpcc_history) - 2400 AS h"))
	assert.Equal(t, done["new_order"], added.Get("0.o").Uint())
	assert.Equal(t, done["payment"], added.Get("0.h").Uint())

	// On one fiber, no conflict can end an order before it reaches the item that does not exist, which this seed draws.
	params["transactions"], params["clients"], params["scenario"], params["seed"] = "200", "1", "again", "5"
	report, err = runWith(t, params, string(source))
	require.NoError(t, err)
	orders := report.Phases[0].Ops[0]
	assert.Positive(t, orders.ErrorsByName["VerifyFailed"])
	assert.Equal(t, done["new_order"]+orders.Count-orders.Errors, gjson.Get(query(t, dsn, "SELECT count(*) - 2400 AS o FROM tpcc_order"), "0.o").Uint())

	params["transactions"] = "0"
	for _, c := range [][2]string{
		{"line_counts", "DELETE FROM tpcc_order_line WHERE o = 1 AND line = 1"},
		{"unbroken_new_orders", "INSERT INTO tpcc_new_order VALUES (1, 1, 1)"},
		{"last_orders", "UPDATE tpcc_district SET next_o = next_o + 1"},
		{"warehouse_totals", "UPDATE tpcc_warehouse SET ytd = ytd + 0.01"},
	} {
		query(t, dsn, c[1])
		_, err := runWith(t, params, string(source))
		assert.ErrorContains(t, err, "op '"+c[0]+"'")
	}
}
