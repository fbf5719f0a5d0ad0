package mysql_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors" //nolint:depguard // Only this external test looks upward, to run whole workloads.
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/mysql"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// run runs a workload under the default policy, so that any op's final error is returned.
func run(t *testing.T, overrides map[string]string, source string) error {
	t.Helper()
	drivers := map[string]driver.Driver{"mysql": mysql.New()}
	w, err := workload.Load("test.yaml", []byte(source), workload.Options{Overrides: overrides, Declarations: driver.Declarations(drivers)})
	if err != nil {
		return err
	}
	r, err := actors.Start(nil)
	require.NoError(t, err)
	defer r.Close()
	_, err = r.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: drivers})
	return err
}

func testExample(t *testing.T, dsn string) {
	source, err := os.ReadFile("../../../testdata/examples/wallets.yaml")
	require.NoError(t, err)
	require.NoError(t, run(t, map[string]string{"dsn": dsn, "wallets": "30"}, string(source)))
	assert.JSONEq(t, `[{"n":30,"total":300000,"moved":1}]`,
		query(t, dsn, "SELECT COUNT(*) AS n, SUM(cents) AS total, MAX(cents) > 10000 AS moved FROM wallets WHERE owner LIKE 'O''Neil & Söhne %'"))
}

func testWorkload(t *testing.T, dsn string) {
	settings := map[string]string{"dsn": dsn}
	query(t, dsn, `CREATE TABLE echoed (k BINARY(2), d DECIMAL(30,2), u BIGINT UNSIGNED, at DATETIME(6), s TEXT);
		INSERT INTO echoed VALUES (x'00ff', 1234567890123456789.10, 18446744073709551615, '2024-01-02 03:04:05.000006', '007')`)
	require.NoError(t, run(t, settings, `
params: {adapter: mysql}
ops:
  echo:
    isolation: serializable
    transaction:
      - {stmt: SELECT * FROM echoed, capture: {k: k, d: d, u: u, at: at, s: s}}
      - INSERT INTO echoed VALUES ({k}, {d} + 0, {u}, {at}, {s})
      - {stmt: "SELECT 1 FROM echoed WHERE k = {k} AND d = {d} AND u = {u} AND at = {at} AND s = {s}", verify: count == 2}
`))
	assert.ErrorContains(t, run(t, settings, "params: {adapter: mysql}\nops: {lone: {stmt: DELETE FROM echoed, verify: count == 1}}"), "verify")
	assert.JSONEq(t, `[{"n":2}]`, query(t, dsn, "SELECT COUNT(*) AS n FROM echoed"), "a write whose verify fails is rolled back")
	assert.ErrorContains(t, run(t, settings, "params: {adapter: mysql}\nops: {a: {transaction: [TRUNCATE echoed]}}"), "TRUNCATE cannot stand within")
}

func testByteCaptures(t *testing.T, dsn string) {
	query(t, dsn, `CREATE TABLE keyed (k VARBINARY(2), s TEXT, seen INT DEFAULT 0); INSERT INTO keyed (k, s) VALUES (x'00ff', '00ff'), (x'10', '10'), ('', '')`)
	require.NoError(t, run(t, map[string]string{"dsn": dsn}, `
params: {adapter: mysql}
ops:
  take:
    capture: {first: k, all: "*.k"}
    transaction:
      - {stmt: "SELECT k, s FROM keyed ORDER BY k DESC", capture: {keys: "*.k", texts: "*.s"}}
      - for_each: k in {keys}, s in {texts}
        stmt: UPDATE keyed SET seen = seen + 1 WHERE k = {k} AND s = {s}
  one: UPDATE keyed SET seen = seen + 10 WHERE k = {first}
  each: {transaction: [{for_each: "k in {all}", stmt: "UPDATE keyed SET seen = seen + 100 WHERE k = {k}"}]}
`))
	assert.JSONEq(t, `[{"seen":101},{"seen":101},{"seen":111}]`, query(t, dsn, "SELECT seen FROM keyed ORDER BY k"))
}

func testJSONCaptures(t *testing.T, dsn string) {
	query(t, dsn, `CREATE TABLE carts (doc JSON, items JSON, note TEXT, k BLOB); INSERT INTO carts VALUES ('{"a": {"b": 7}}', '[{"n": 1.10}, {"n": 2}]', '[1]', '')`)
	for _, action := range []string{`stmt: "SELECT doc, items, note FROM carts"`, `transaction: ["SELECT * FROM carts"]`} {
		require.NoError(t, run(t, map[string]string{"dsn": dsn}, `
params: {adapter: mysql}
ops:
  read:
    `+action+`
    capture: {b: /doc/a/b, n: "/items:count", total: "/items:sum(n)", note: note}
    verify: b == 7 && n == 2 && total == 3.1 && json_to_str(to_json(note)) == "\"[1]\""
`), action)
	}
}
