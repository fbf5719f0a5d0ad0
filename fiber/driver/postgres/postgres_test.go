package postgres_test

import (
	"context"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var text, newOp, transaction, values = optest.Text, optest.NewOp, optest.Transaction, optest.Values

func stmt(sql string) *workload.Op { return optest.SQL("stmt", sql) }

func open(t *testing.T, dsn, timeout string, ops ...*workload.Op) driver.Session {
	t.Helper()
	for _, op := range ops {
		op.Settings = map[string]string{"dsn": dsn, "timeout": timeout}
	}
	s, err := postgres.New().Open(t.Context(), ops)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func body(t *testing.T, s driver.Session, op int, args ...any) string {
	t.Helper()
	reply, err := s.Do(t.Context(), op, values(t, args...))
	require.NoError(t, err)
	return string(reply.Body)
}

func query(t *testing.T, dsn, sql string, args ...any) string {
	t.Helper()
	s := open(t, dsn, "10s", stmt(sql))
	defer s.Close()
	return body(t, s, 0, args...)
}

func fails(t *testing.T, s driver.Session, op int, name string, retryable bool, args ...any) (message string) {
	t.Helper()
	_, err := s.Do(t.Context(), op, values(t, args...))
	var e *driver.Error
	require.ErrorAs(t, err, &e)
	assert.Equal(t, name, e.Name, e.Error())
	assert.Equal(t, retryable, e.Retryable, e.Error())
	return e.Error()
}

func TestDescribe(t *testing.T) {
	for sql, want := range map[string]string{
		"-- the date\n'{b}'":               "-- the date\n$1 -- $1 = '7'",
		"'{b}'AND {b!}'{b}'":               "$1 AND 7 $2 -- $1 = '7', $2 = '7'",
		"ORDER BY {b} - n":                 "ORDER BY $1 - n -- $1 = '7'",
		"SELECT {a}, {b}":                  "SELECT $1, $2 -- $1 = 'it''s', $2 = '7'",
		"x LIKE'%{a}''{b!}'":               "x LIKE $1 -- $1 = '%it''s''7'",
		`E'\'\x41\101\u00e9\t{b}' || {b}`:  "$1 || $2 -- $1 = '''AAé\t7', $2 = '7'",
		"$q$ $$ ' {b}$q$, $$ $1; $$":       "$1, $$ $1; $$ -- $1 = ' $$ '' 7'",
		"/* ' /* {a} */ ' */ {b} -- '\n;;": "/* ' /* {a} */ ' */ $1 -- '\n;; -- $1 = '7'",
		`"a'b", t_{b!}, '{b!}', a$1`:       `"a'b", t_7, '7', a$1`,
		"now() - INTERVAL '{b} days'":      "now() - CAST($1 AS INTERVAL) -- $1 = '7 days'",
		"{a}":                              "it's",
	} {
		got, err := postgres.New().(driver.Checker).Describe(stmt(sql), values(t, "it's", 7))
		assert.NoError(t, err, sql)
		assert.Equal(t, want, got)
	}
}

func TestCheck(t *testing.T) {
	for op, want := range map[*workload.Op]string{
		stmt("SELECT * FROM t_{a}"):                      "{a!}",
		stmt(`SELECT "{b}"`):                             "{b!}",
		stmt("SELECT * FROM {a}.t"):                      "{a!}",
		stmt("SELECT {a}; SELECT 2"):                     "transaction",
		stmt("SELECT {a}, $1"):                           "nothing gives $1",
		stmt("/* function */ SELECT 'prepare', {a}, $1"): "nothing gives $1",
		stmt("PREPARE p AS SELECT $1, {a}"):              "$1 of its own",
		stmt("SELECT ${a}"):                              "{a!}",
		stmt("TABLE t ORDER BY {a} DESC"):                "sorts and groups nothing",
		stmt("SELECT n FROM t GROUP BY {b}"):             "{b!}",
		stmt(`SELECT E'\0{a}'`):                          "NUL",
		stmt("SELECT '{a}"):                              "never closed",
		newOp():                                          "needs one of",
		newOp(text("uri", "/")):                          "field 'uri'; there are: stmt",
		newOp(text("copy", "orders")):                    "needs 'columns'",
	} {
		err := postgres.New().(driver.Checker).Check(op)
		assert.ErrorAs(t, err, new(*driver.FieldError))
		assert.ErrorContains(t, err, want)
	}
}

func TestTooManyParameters(t *testing.T) {
	err := postgres.New().(driver.Checker).Check(stmt("SELECT " + strings.Repeat("{a},", 1<<16)))
	assert.ErrorContains(t, err, "at most 65535")
}

func TestSettings(t *testing.T) {
	for want, settings := range map[string]map[string]string{
		"needs the setting 'dsn'": nil,
		"'dsn' is not valid":      {"dsn": "password=hunter2 port='"},
		"'max_body' must be":      {"max_body": "lots"},
		"'timeout' must be":       {"timeout": "soon"},
	} {
		op := stmt("SELECT 1")
		op.Settings = settings
		_, err := postgres.New().Open(t.Context(), []*workload.Op{op})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestFiles(t *testing.T) {
	t.Setenv("PGSSLKEY", "client.key")
	t.Setenv("PGSSLROOTCERT", "other.pem")
	files := driver.DeclarationOf(postgres.New()).Files(with(stmt("SELECT 1"), "postgres://db?sslrootcert=root.pem", ""))
	assert.Subset(t, files, []string{"root.pem", "client.key"})
	assert.NotContains(t, files, "other.pem")
}

func TestDeadServer(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dsn := "postgres://u:hunter2@" + l.Addr().String() + "/db"
	fails(t, open(t, dsn, "50", stmt("SELECT 1")), 0, "Timeout", true)
	require.NoError(t, l.Close())
	s := open(t, dsn, "10s", stmt("SELECT 1"))
	assert.NotContains(t, fails(t, s, 0, "SQLState08001", true), "hunter2")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = s.Do(ctx, 0, nil)
	assert.True(t, strings.HasPrefix(err.Error(), "Cancelled"), err)
}
