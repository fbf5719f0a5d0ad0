package sqlop_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/cql"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/mysql"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
	"github.com/pdrun/pdrun/kernel/link/fuzztest"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// FuzzSQL holds, in each dialect, that the tokens cover the text exactly, and that a wire that is not raw never reaches the
// code of a statement. Describing an op needs no server.
func FuzzSQL(f *testing.F) {
	for _, sql := range []string{
		`select a, "b""c", 'it''s {a}' from t{b!} where x = {c} -- {d}` + "\n" + `and y like'{a}%'and z = -{b!} order by 1, {c!} limit {d};`,
		`select E'\x41\u00e9\n{a}', 'a'` + "\n" + `'{b}', $t${c}$t$, U&'x', X'1F', date '{d}', interval '{a}' day /* /* {a} */ */`,
		"insert into `t` values (\"{a}\\%\", N'{b}', _utf8'x', {c}) /*!50000 on */ # {d}",
		`insert into k.{a} (a, "{b}") values ({c}, [{a}, 1, '{b}'], {'k': {d}}, $${a}$$) if not exists using ttl {d} // x`,
		`begin; set local a = 1; create function f() begin atomic select $1; end; commit and chain`,
		`create keyspace {a} with r = {'n': {b}} and c = {c}`, `with x as (delete from t) select ? into y; use z`, `insert into t json '{"a": "{a}"}'`, `{a}`,
	} {
		f.Add(sql, "it's \\ \"x\" */ $$ --\n")
	}
	databases := []struct {
		dialect *sqllex.Dialect
		driver  driver.Driver
	}{{sqllex.Postgres(), postgres.New()}, {sqllex.MySQL(), mysql.New()}, {sqllex.CQL(), cql.New()}}
	f.Fuzz(func(t *testing.T, sql, value string) {
		fuzztest.Frugally(t, len(sql)*(1+len(value)/100), func() {
			for _, db := range databases {
				checkTokens(t, db.dialect, sql)
				if db.dialect.WritesRows(sql) {
					require.Empty(t, db.dialect.Control(sql).Bound)
				}
				db.dialect.LeavesSetting(sql)
				checkWires(t, db.dialect, db.driver.(driver.Checker), sql, value)
			}
		})
	})
}

func TestLongStatementsCostInProportion(t *testing.T) {
	for _, values := range []string{
		strings.Repeat("{a},", 20_000), strings.Repeat("1, 'a', ", 20_000), strings.Repeat("[", 20_000),
	} {
		for _, d := range []driver.Driver{postgres.New(), mysql.New(), cql.New()} {
			fuzztest.Frugally(t, 0, func() {
				text, err := d.(driver.Checker).Describe(optest.SQL("stmt", "insert into t values ("+values+"x)"), optest.Values(t, 1, 2, 3, 4))
				require.NoError(t, err)
				require.Greater(t, len(text), len(values))
			})
		}
	}
}

func checkTokens(t *testing.T, dialect *sqllex.Dialect, sql string) {
	t.Helper()
	for sql != "" {
		token, err := dialect.Scan(sql)
		if token.Text == "" || !strings.HasPrefix(sql, token.Text) {
			t.Fatalf("%q does not start %q", token.Text, sql)
		}
		if sql = sql[len(token.Text):]; err == nil && token.Kind != sqllex.Symbol {
			if alone, _ := dialect.Scan(token.Text); alone != token {
				t.Fatalf("%+v is %+v by itself", token, alone)
			}
		}
	}
}

func checkWires(t *testing.T, dialect *sqllex.Dialect, d driver.Checker, sql, value string) {
	t.Helper()
	const mark = "MARK MARK"
	value = mark + strings.ToValidUTF8(value, "é") + mark
	text, err := d.Describe(optest.SQL("stmt", sql), optest.Values(t, value, value, value, value))
	pasted := strings.Contains(sql, "!}") || len(strings.TrimSpace(sql)) == len("{a}")
	if err != nil || pasted || strings.Contains(sql, "MARK") {
		return
	}
	code, _, _ := strings.Cut(text, " -- "+map[bool]string{true: "$", false: "?"}[dialect.Dollars]+"1 = ")
	for code != "" {
		token, _ := dialect.Scan(code)
		if code = code[len(token.Text):]; token.Kind != sqllex.String && token.Kind != sqllex.Name && strings.Contains(token.Text, "MARK") {
			t.Fatalf("a value is code in %q", text)
		}
	}
}
