package cql_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/cql"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// load reads an op from one line of YAML, whose holes may be {v} and {n}. Each setting is "name=value".
func load(t *testing.T, fields string, settings ...string) *workload.Op {
	t.Helper()
	source := "params: {adapter: cql}\nbindings: |\n  v := cycle\n  n := cycle\nops:\n  only: {" + fields + "}\n"
	w, err := workload.Load("test.yaml", []byte(source), workload.Options{Declarations: driver.Declarations(map[string]driver.Driver{"cql": cql.New()})})
	require.NoError(t, err)
	p, err := w.Plan(plan.Host{})
	require.NoError(t, err)
	op := p.Root.Children[0].Phase.Ops[0]
	for _, s := range settings {
		name, value, _ := strings.Cut(s, "=")
		op.Settings[name] = value
	}
	return op
}

func describe(t *testing.T, field, text string, v any) (string, error) {
	t.Helper()
	quoted, err := json.Marshal(text)
	require.NoError(t, err)
	op := load(t, field+": "+string(quoted))
	return cql.New().(driver.Checker).Describe(op, optest.Args(t, op, v))
}

func TestWiresAreNamesOrValuesByTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT {v}, count({v}) FROM {v}.{v} WHERE {v} = {v} ORDER BY {v} {v} LIMIT {v}":  "SELECT a, count(a) FROM a.a WHERE a = ? ORDER BY a a LIMIT ?",
		"INSERT INTO {v}_x ({v}, b) VALUES ({v}, 'x{v}') USING TTL {v} AND TIMESTAMP {v}": "INSERT INTO a_x (a, b) VALUES (?, ?) USING TTL ? AND TIMESTAMP ?",
		"UPDATE {v} SET {v} = b + {v}, m[{v}] = f({v}, {v}) WHERE k IN ({v}, {v})":        "UPDATE a SET a = b + ?, m[?] = f(?, ?) WHERE k IN (?, ?)",
		"SELECT * FROM t WHERE token({v}) > token({v}) AND ({v}, b) > ({v}, 1)":           "SELECT * FROM t WHERE token(a) > token(?) AND (a, b) > (?, 1)",
		"SELECT similarity_cosine(b, {v}) FROM t ORDER BY b ANN OF {v}":                   "SELECT similarity_cosine(b, ?) FROM t ORDER BY b ANN OF ?",
		"// {v}\nSELECT* FROM \"{v}\" /* {v} */ WHERE k = $${v}$$":                        `SELECT * FROM "a" WHERE k = ?`,
		"CREATE TABLE {v} ({v} vector<{v}, {v}>) WITH comment = {v} AND c = {'x': '{v}'}": "CREATE TABLE a (a vector<a, a>) WITH comment = 'a' AND c = {'x': 'a'}",
	} {
		got, err := describe(t, "prepared", text, "a")
		require.NoError(t, err, text)
		got, _, _ = strings.Cut(got, " -- ")
		assert.Equal(t, want, got)
	}
}

func TestACollectionWithWiresIsOneValue(t *testing.T) {
	for text, want := range map[string]string{
		"SET m = { {v}: [1, 'x{v}'] }, l = [{v}] + l": "SET m = ?, l = ? + l -- ?1 = {'a': [1, 'xa']}, ?2 = ['a']",
		"SET p = {x: {v}, y: [{v}]}, l = [1]":         "SET p = {x: ?, y: ?}, l = [1] -- ?1 = 'a', ?2 = ['a']",
		"SET l = [{v!}], s = [f({v})], m = [{v}":      "SET l = [a], s = [f(?)], m = [? -- ?1 = 'a', ?2 = 'a'",
	} {
		got, err := describe(t, "prepared", "UPDATE t "+text, "a")
		require.NoError(t, err, text)
		assert.Equal(t, "UPDATE t "+want, got)
	}
}

func TestRawKeepsTextAsText(t *testing.T) {
	const replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}"
	for _, c := range []struct {
		text string
		v    any
		want string
	}{
		{"DELETE FROM t WHERE k = {v} AND c = 'x{v}'", "o'k", "DELETE FROM t WHERE k = 'o''k' AND c = 'xo''k'"},
		{"DELETE FROM t WHERE k = $${v}$$", "$$", "DELETE FROM t WHERE k = '$$'"},
		{`DROP TABLE "{v}"`, `a"b`, `DROP TABLE "a""b"`},
		{"DROP TABLE {v}", `shop."Users"`, `DROP TABLE shop."Users"`},
		{"UPDATE t SET c = c -{v}", int64(-1), "UPDATE t SET c = c - -1"},
		{"UPDATE t SET c = {v}", nil, "UPDATE t SET c = null"},
		{"UPDATE t SET c = {v}", []byte{1, 255}, "UPDATE t SET c = 0x01ff"},
		{"UPDATE t SET c = {v}", []float32{1.5, -2}, "UPDATE t SET c = [1.5, -2.0]"},
		{"UPDATE t SET c = {v}", time.UnixMilli(1), "UPDATE t SET c = '1970-01-01T00:00:00.001Z'"},
		{"UPDATE t SET c = '{v!}'", "a''b", "UPDATE t SET c = 'a''b'"},
		{"SELECT * FROM t WHERE k = {v} LIMIT {v}", "10", "SELECT * FROM t WHERE k = '10' LIMIT 10"},
		{"UPDATE t SET {v!}", "c = 1", "UPDATE t SET c = 1"},
		{"ALTER KEYSPACE k WITH replication = {v}", replication, "ALTER KEYSPACE k WITH replication = " + replication},
		{"ALTER KEYSPACE k WITH replication = {v}", "{} AND a = {}", "ALTER KEYSPACE k WITH replication = '{} AND a = {}'"},
		{"ALTER ROLE r WITH PASSWORD = {v}", "{}", "ALTER ROLE r WITH PASSWORD = '{}'"},
	} {
		got, err := describe(t, "raw", c.text, c.v)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, got)
	}
}

func TestNameMustBeAName(t *testing.T) {
	for _, text := range []string{"TRUNCATE {v}", "SELECT * FROM k.{v}", "DROP INDEX {v}_idx"} {
		for _, v := range []string{"a b", "a;", "a--", `"a`, "a'"} {
			_, err := describe(t, "raw", text, v)
			assert.ErrorContains(t, optest.Failure(t, err, "BindError"), "{v} stands where a name belongs")
		}
	}
}

func TestCheckNamesTheFault(t *testing.T) {
	const insert = `prepared: "INSERT INTO t (k) VALUES ({v})"`
	for _, c := range []struct{ fields, setting, want string }{
		{`raw: a, prepared: b`, "", "'raw' or 'prepared', not both"},
		{`consistency: ONE`, "", "needs 'prepared' or 'raw'"},
		{`raw: "-- a"`, "", "is empty"},
		{`raw: use k`, "", "the setting 'keyspace'"},
		{`prepared: "SELECT 'a"`, "", "never closed"},
		{`prepared: "SELECT * FROM t WHERE k = ?"`, "", "write a wire"},
		{insert + `, consistency: QUORUN`, "", "QUORUM"},
		{insert + `, serial_consistency: ONE`, "", "LOCAL_SERIAL"},
		{insert + `, timeout: 60`, "", "with a unit"},
		{insert + `, batchtype: logged`, "", "goes only with 'batch'"},
		{insert + `, batch: 2, batchtype: fast`, "", "unlogged, logged or counter"},
		{insert + `, batch: 70000`, "", "at most 65535"},
		{insert + `, max_batch_size: big`, "", "such as 40KiB"},
		{`raw: "INSERT INTO t (k) VALUES ({v})", batch: 2`, "", "needs a 'prepared'"},
		{insert, "port=70000", "'port' must be"},
		{insert, "hosts=http://db", "'hosts' must be"},
		{insert, "keyspace=a b", "'keyspace' must be"},
		{insert, "password=x", "needs 'username'"},
		{insert, "ca_file=absent.pem", "ca_file"},
		{insert, "trace_rate=0.5", "does not support nmbrs's setting 'trace_rate'"},
	} {
		assert.ErrorContains(t, driver.Check(cql.New(), load(t, c.fields, cmp.Or(c.setting, "port=9042"))), c.want)
	}
}
