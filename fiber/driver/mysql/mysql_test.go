package mysql_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/mysql"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func stmt(sql string) *workload.Op { return optest.SQL("stmt", sql) }

func open(t *testing.T, dsn string, ops ...*workload.Op) driver.Session {
	t.Helper()
	for _, op := range ops {
		if op.Settings == nil {
			op.Settings = map[string]string{}
		}
		op.Settings["dsn"] = dsn
	}
	return optest.Open(t, mysql.New(), ops...)
}

func with(op *workload.Op, setting, value string) *workload.Op {
	op.Settings = map[string]string{setting: value}
	return op
}

func do(t *testing.T, s driver.Session, op int, args ...any) driver.Reply {
	t.Helper()
	reply, err := s.Do(t.Context(), op, optest.Values(t, args...))
	require.NoError(t, err)
	return reply
}

func query(t *testing.T, dsn, sql string, args ...any) string {
	t.Helper()
	s := open(t, dsn, stmt(sql))
	defer s.Close()
	return string(do(t, s, 0, args...).Body)
}

func fails(t *testing.T, s driver.Session, op int, name string, args ...any) driver.Error {
	t.Helper()
	_, err := s.Do(t.Context(), op, optest.Values(t, args...))
	return *optest.Failure(t, err, name)
}

func TestDescribe(t *testing.T) {
	got, err := mysql.New().(driver.Checker).Describe(stmt("SELECT {a}, \"<{b}>\", {c}, DATE'{b}', '?' FROM `t{d!}` # {a}"), optest.Values(t, 1.25, "it's", []byte{1}, 7))
	require.NoError(t, err)
	assert.Equal(t, "SELECT CAST(? AS DECIMAL(65,2)), ?, CAST(? AS BINARY), CAST(? AS DATE), '?' FROM `t7` # {a}"+
		` -- ?1 = '1.25', ?2 = '<it''s>', ?3 = '\x01', ?4 = 'it''s'`, got)
}

func TestCheck(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT ?":              "nothing gives ? a value",
		"SELECT `{a}`":          "write {a!}",
		"SELECT 1 ORDER BY {a}": "sorts and groups nothing",
		"SELECT '{a}' 'b'":      "side by side",
		"DO 1; DO {a}":          "several statements",
		`SELECT 'a\'`:           "never closed",
	} {
		assert.ErrorContains(t, mysql.New().(driver.Checker).Check(stmt(sql)), want, sql)
	}
}

func TestDeadServer(t *testing.T) {
	e := fails(t, open(t, "mysql://u:hunter2@"+optest.DownServer(t)+"/d", stmt("DO 1")), 0, "SQLState08001")
	assert.True(t, e.Retryable)
	assert.NotContains(t, fmt.Sprintf("%+v", &e), "hunter2")
}
