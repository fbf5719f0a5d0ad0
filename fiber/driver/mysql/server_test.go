package mysql_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/mysql"
	"github.com/pdrun/pdrun/fiber/driver/mysql/mysqltest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/reply"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const awkward = "O'Neil \"q\" & 100% ? \\N \\. ; -- # \t\r\n\x00 é日本😀"

// TestServer shares one server, whose own defaults are all that a session must not inherit.
func TestServer(t *testing.T) {
	servertest.Need(t, mysqltest.Missing())
	cert, key, err := servertest.WriteCertificate(t.TempDir())
	require.NoError(t, err)
	server, err := mysqltest.Start(mysqltest.Options{TLS: true, Flags: []string{
		"--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES", "--default-time-zone=+05:00", "--autocommit=0", "--completion-type=CHAIN",
		"--ssl-ca=" + cert,
	}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	for name, test := range map[string]func(*testing.T, string){
		"values": testValues, "columns": testColumns, "lexing": testLexing, "counts": testCounts, "strict": testStrict,
		"local files": testLocalFiles, "many statements": testManyStatements, "conformance": testConformance,
		"transaction": testTransaction, "conflicts": testConflicts, "timeouts": testTimeouts, "late commits": testLateCommits,
		"breaks": testBreaks, "max body": testMaxBody, "copy": testCopy, "workload": testWorkload, "example": testExample,
		"byte captures": testByteCaptures, "json captures": testJSONCaptures,
	} {
		t.Run(name, func(t *testing.T) { test(t, server.DSN) })
	}
	t.Run("tls", func(t *testing.T) { testTLS(t, server, "ssl-cert="+cert+"&ssl-key="+key) })
}

func parsed(t *testing.T, text string, typ kernel.Type) kernel.Value {
	t.Helper()
	v, err := link.ParseValue(text, typ)
	require.NoError(t, err)
	return v
}

func testValues(t *testing.T, dsn string) {
	const id = "0190a8f2-7c3e-7000-8000-00000000002a"
	for _, c := range []struct {
		sql, want string
		arg       any
	}{
		{"{a}", "18446744073709551615", uint64(math.MaxUint64)},
		{"{a}", "-9223372036854775808", int64(math.MinInt64)},
		{"{a} + 1", "340282366920938463463374607431768211456", parsed(t, "340282366920938463463374607431768211455", kernel.U128)},
		{"1-{a}", "6", int8(-5)},
		{"12345678901234567.81 + {a}", "12345678901234567.91", 0.1},
		{"{a} + 0e0", "0.30000000000000004", 0.30000000000000004},
		{"{a} + 0.01", "1234567890121818.31", reply.Number("1234567890121818.3")},
		{"{a} + 0.001", "98765432109876.551", reply.Number("98765432109876.55")},
		{"{a} + 1000000000 = 1000000000.123456789123", "1", reply.Number("0.123456789123")},
		{"{a} = 0.000012345678901234568", "1", 1.2345678901234568e-5},
		{"{a} = 9007199254740992 + 1", "0", float64(1 << 53)},
		{"{a}", "1e+300", 1e300},
		{"{a} = CAST(0.1 AS FLOAT)", "1", float32(0.1)},
		{"{a} + 1", "123456789012346.890", parsed(t, "123456789012345.890", kernel.Decimal(18, 3))},
		{"{a} + 1", "12345678901234568.89", reply.Number("12345678901234567.89")},
		{"NOT {a}", "0", true},
		{"{a}", "null", nil},
		{"'{a}'", "null", nil},
		{"{a}", `""`, ""},
		{"{a}", `"00ff5c"`, []byte{0, 255, '\\'}},
		{"{a} = 'A'", "0", []byte("a")},
		{"{a}", `""`, []byte{}},
		{"UNHEX('{a}')", `"00ff"`, []byte{0, 255}},
		{"JSON_VALUE({a}, '$.k[0]')", `"1"`, json.RawMessage(`{"k":[1]}`)},
		{"{a}", `"[1.5,-2.5]"`, []float32{1.5, -2.5}},
		{"JSON_VALUE({a}, '$[1]')", `"b\""`, []string{"a", `b"`}},
		{"{a}", `"` + id + `"`, parsed(t, id, kernel.UUID)},
		{"{a} + INTERVAL 2 DAY", `"2024-03-01"`, parsed(t, "2024-02-28", kernel.Date)},
		{"UNIX_TIMESTAMP({a})", "1700000000.000123", time.Unix(1_700_000_000, 123_000)},
		{"UNIX_TIMESTAMP('{a}')", "1700000000.000000", time.Unix(1_700_000_000, 0)},
		{"TIMESTAMP '2024-01-0{a} 10:00:00.5'", `"2024-01-02 10:00:00.500000"`, 2},
		{"(SELECT 7 LIMIT {a})", "7", 1},
		{"1 /*!50000 + {a} */ /* + {a} */", "3", 2},
	} {
		assert.Equal(t, `[{"v":`+c.want+`}]`, query(t, dsn, "SELECT "+c.sql+" AS v", c.arg), c.sql)
	}
	got := query(t, dsn, `SELECT {a} AS bare, "<{a}>" AS quoted`, awkward)
	assert.Equal(t, awkward, gjson.Get(got, "0.bare").Str)
	assert.Equal(t, "<"+awkward+">", gjson.Get(got, "0.quoted").Str)
	s := open(t, dsn, stmt("SELECT {a}"), stmt("SELECT 1 FROM {a}"))
	assert.ErrorContains(t, fails(t, s, 0, "BindError", math.NaN()).Err, "{a} is NaN")
	assert.ErrorContains(t, fails(t, s, 0, "BindError", reply.Number(strings.Repeat("9", 66))).Err, "more digits")
	assert.ErrorContains(t, fails(t, s, 1, "SQLState42000", "t").Err, "to paste it")
}

func testColumns(t *testing.T, dsn string) {
	query(t, dsn, `CREATE TABLE kinds (u BIGINT UNSIGNED ZEROFILL, d DECIMAL(8,2) ZEROFILL, f FLOAT, g DOUBLE, b BIT(9), t TIME, e ENUM('x'), n INT, y BLOB);
		INSERT INTO kinds VALUES (10000000000000000000, 0.1, 0.1, 1e6, 257, '1:2:3', 'x', NULL, x'00ff')`)
	const want = `[{"u":10000000000000000000,"d":0.10,"f":0.1,"g":1000000,"b":257,"t":"01:02:03","e":"x","n":null,"y":"00ff"}]`
	s := open(t, dsn, stmt("SELECT * FROM kinds"), optest.SQL("raw", "SELECT * FROM kinds"))
	for op := range 2 {
		got := do(t, s, op)
		assert.Equal(t, want, string(got.Body))
		assert.Equal(t, want, string(got.Rows.AppendJSON(nil)))
		assert.Equal(t, kernel.Bytes, got.Rows.Row(0)[8].Type())
	}
	query(t, dsn, "ALTER TABLE kinds ADD z INT DEFAULT 3")
	assert.Contains(t, string(do(t, s, 0).Body), `"z":3`, "a prepared statement follows the schema")
}

// testLexing joins awkward pieces at random. With a wire bound, they must mean to the server what they do with its value
// written in.
func testLexing(t *testing.T, dsn string) {
	terms := []string{
		`'{a}'`, `"it's {a} -- ; ? #"`, `'\' {a} \\'`, `'\n\%\q{a}'''`, `"""{a}\""`, `'/* "'`, `N'{a}'`, `x'41'`, "(SELECT 'q' AS `it's ``?`)",
		`('w'LIKE'{a}'AND'x'<>'{a}')`, `1--1`, `/*! '{a}' */`,
	}
	gaps := []string{"", " ", "\n", " -- it's ?\n", " # {a} \"\n", " /* ' /* {a} ; */ "}
	random := rand.New(rand.NewPCG(1, 2))
	pasted := open(t, dsn, stmt("{a}"))
	for range 20 {
		sql := "SELECT HEX(CONCAT(''"
		for range 12 {
			sql += "," + gaps[random.IntN(len(gaps))] + terms[random.IntN(len(terms))] + gaps[random.IntN(len(gaps))]
		}
		sql += ")) AS v"
		require.Equal(t, string(do(t, pasted, 0, strings.ReplaceAll(sql, "{a}", "w")).Body), query(t, dsn, sql, "w"), sql)
	}
}

func testCounts(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE counted (n INT); CREATE PROCEDURE listed(k INT) BEGIN SELECT 1; SELECT n FROM counted LIMIT k; END")
	for _, c := range []struct {
		sql, body string
		count     uint64
	}{
		{"INSERT INTO counted VALUES ({a}), (1), (1)", "[]", 3},
		{"UPDATE counted SET n = n WHERE n < {a}", "[]", 2},
		{"CALL listed({a})", `[{"n":2},{"n":1}]`, 2},
		{"DELETE FROM counted WHERE n = {a} RETURNING n", `[{"n":2}]`, 1},
		{"SELECT 1 AS a; SELECT 2 AS b; DO 1", `[{"b":2}]`, 1},
		{"SELECT n FROM counted WHERE n = {a}", "[]", 0},
		{"CREATE TABLE recounted SELECT * FROM counted", "[]", 2},
		{"BEGIN; DELETE FROM recounted; COMMIT; DELETE FROM counted", "[]", 2},
	} {
		got := do(t, open(t, dsn, stmt(c.sql)), 0, 2)
		assert.Equal(t, c.body, string(got.Body), c.sql)
		assert.Equal(t, c.count, got.Count, c.sql)
	}
}

func testStrict(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE narrow (n TINYINT, s VARCHAR(2), d DATE)")
	s := open(t, dsn, stmt("INSERT INTO narrow VALUES ({a}, {b}, {c})"))
	fails(t, s, 0, "SQLState22003", 300, "", nil)
	fails(t, s, 0, "SQLState22007", "x", "", nil)
	fails(t, s, 0, "SQLState22001", 1, "abc", nil)
	assert.False(t, fails(t, s, 0, "SQLState22007", 1, "", "2024-00-01").Retryable)
	assert.Equal(t, "[]", query(t, dsn, "SELECT * FROM narrow"))
	query(t, dsn, "CREATE TABLE numbered (id SERIAL)")
	assert.JSONEq(t, `[{"id":0}]`, query(t, dsn, "INSERT INTO numbered VALUES ({a}) RETURNING id", 0))
}

func testLocalFiles(t *testing.T, dsn string) {
	path := filepath.Join(t.TempDir(), "rows.txt")
	require.NoError(t, os.WriteFile(path, []byte("1\n"), 0o600))
	query(t, dsn, "CREATE TABLE local_rows (n INT)")
	s := open(t, dsn, stmt("LOAD DATA LOCAL INFILE '{a!}' INTO TABLE local_rows"), stmt("SELECT * FROM local_rows"))
	assert.ErrorContains(t, fails(t, s, 0, "BindError", path).Err, "gets none")
	assert.Equal(t, "[]", string(do(t, s, 1).Body))
}

func testManyStatements(t *testing.T, dsn string) {
	s := open(t, dsn, stmt("SELECT {a!} + {a} AS v"), stmt("SHOW SESSION STATUS WHERE variable_name IN ('Com_stmt_prepare', 'Com_stmt_close')"),
		stmt("SELECT DATABASE() AS v"), stmt("USE mysql"))
	for n := range 200 {
		require.Equal(t, int64(2*n), gjson.GetBytes(do(t, s, 0, n).Body, "0.v").Int())
	}
	counts := gjson.GetBytes(do(t, s, 1).Body, "#.Value").Array()
	assert.Equal(t, int64(129), counts[1].Int()-counts[0].Int(), "those that are kept, and the one that asks")
	do(t, s, 3)
	assert.JSONEq(t, `[{"v":"mysql"}]`, string(do(t, s, 2).Body))
}

func testTLS(t *testing.T, server *mysqltest.Server, clientFiles string) {
	const cipher = "SHOW SESSION STATUS LIKE 'Ssl_cipher'"
	for options, secure := range map[string]bool{
		"": true, "?ssl-mode=disabled": false, "?tls=skip-verify": true, "?ssl-ca=" + server.CertFile: true,
		"?ssl-mode=verify_ca&ssl-ca=" + server.CertFile + "&" + clientFiles: true,
	} {
		assert.Equal(t, secure, gjson.Get(query(t, server.DSN+options, cipher), "0.Value").Str != "", options)
	}
	query(t, server.DSN, "CREATE USER certified@'127.0.0.1' REQUIRE X509")
	certified := fmt.Sprintf("certified@tcp(127.0.0.1:%d)/?", server.Port)
	query(t, certified+clientFiles, cipher)
	fails(t, open(t, certified, stmt(cipher)), 0, "SQLState28000")
	stranger, _, err := servertest.WriteCertificate(t.TempDir())
	require.NoError(t, err)
	for _, options := range []string{"?tls=true", "?ssl-ca=" + stranger, "?ssl-mode=required&ssl-ca=" + stranger} {
		assert.ErrorContains(t, fails(t, open(t, server.DSN+options, stmt(cipher)), 0, "SQLState08001").Err, "certificate", options)
	}
	wrong := open(t, strings.Replace(server.DSN, server.Password, "denied", 1), stmt(cipher))
	assert.NotContains(t, fails(t, wrong, 0, "SQLState28000").Err.Error(), "denied")
}

func testConformance(t *testing.T, dsn string) {
	query(t, dsn, `CREATE DATABASE conformance; CREATE TABLE conformance.tokens (token TEXT); CREATE TABLE conformance.slow (token TEXT);
		CREATE TRIGGER conformance.nap BEFORE INSERT ON conformance.slow FOR EACH ROW DO SLEEP(600)`)
	for name, slow := range map[string]string{"statement": `{stmt: "SELECT SLEEP(600), {token}"}`, "copy": `{copy: slow, columns: [token]}`} {
		require.NoError(t, drivertest.Check(t.Context(), drivertest.Config{
			Driver: mysql.New(), Settings: map[string]string{"dsn": strings.TrimSuffix(dsn, mysqltest.Database) + "conformance"},
			Op: `{stmt: "INSERT INTO tokens VALUES ({token}) RETURNING token", capture: {got: token}}`, Echoes: true,
			SlowOp: slow, FailingOp: `{stmt: "SELECT nothing"}`,
			Unreachable: map[string]string{"dsn": "mysql://nobody@" + optest.DownServer(t) + "/none"},
			Received: func() (tokens []string, _ error) {
				for _, token := range gjson.Get(query(t, dsn, "SELECT token FROM conformance.tokens"), "#.token").Array() {
					tokens = append(tokens, token.Str)
				}
				return tokens, nil
			},
			Connections: func() (int, error) {
				rows := query(t, dsn, "SELECT COUNT(*) AS n FROM information_schema.processlist WHERE db = 'conformance'")
				return int(gjson.Get(rows, "0.n").Int()), nil
			},
		}), name)
	}
}

func testCopy(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE loaded (id INT PRIMARY KEY, `order` VARCHAR(60), y BLOB, `a``b` DATETIME(6))")
	s := open(t, dsn, &workload.Op{Holes: make([]workload.Text, 4), Batch: 2, Fields: []workload.Field{
		optest.Text("copy", "loaded"),
		{Name: "columns", Kind: workload.Map, Fields: []workload.Field{
			optest.Text("id", "{a}"), optest.Text("order", "{b}"), optest.Text("y", "{c}"), optest.Text("`a``b`", "{d}"),
		}},
	}})
	assert.Equal(t, uint64(2), do(t, s, 0, 1, awkward, []byte{0, 255, '\t', '\\'}, time.Unix(1, 5000), 2, "NULL", nil, nil).Count)
	for _, bad := range [][]any{{1, "again", nil, nil}, {4, strings.Repeat("x", 61), nil, nil}, {"x", "", nil, nil}, {nil, "", nil, nil}} {
		_, err := s.Do(t.Context(), 0, optest.Values(t, append([]any{3, "lost with its batch", nil, nil}, bad...)...))
		require.Error(t, err, bad)
	}
	fails(t, s, 0, "MySQL1062", 1, "", nil, nil)
	fails(t, s, 0, "BindError", 5.5, "", nil, nil)
	text, err := json.Marshal(awkward)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"id":1,"order":`+string(text)+`,"y":"00ff095c","a`+"`"+`b":"1970-01-01 00:00:01.000005"},
		{"id":2,"order":"NULL","y":null,"a`+"`"+`b":null}]`, query(t, dsn, "SELECT * FROM loaded ORDER BY id"))
}
